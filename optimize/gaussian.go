package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A gaussian is the normal distribution with covariance LL', for a lower triangular L.
type gaussian struct {
	mean, diagonal []float64
	// below has the rows of L before its diagonal. It is empty for a mean field.
	below [][]float64
}

// gaussianOf returns one with about the same sds as n, or with its whole covariance.
func gaussianOf(n *normal, fullRank bool, random *stream.Stream) *gaussian {
	dim := len(n.mean)
	q := &gaussian{mean: slices.Clone(n.mean), diagonal: make([]float64, dim)}
	for range elboDraws {
		n.draw(random)
		for i, x := range n.position {
			q.diagonal[i] = math.Hypot(q.diagonal[i], (x-n.mean[i])/math.Sqrt(elboDraws))
		}
	}
	if !fullRank {
		return q
	}
	transposed := mat.NewDense(dim, dim, nil)
	for i := range dim {
		clear(n.z)
		n.z[i] = 1
		n.root.Mul(transposed.RawRowView(i), n.z)
	}
	var (
		covariance mat.SymDense
		cholesky   mat.Cholesky
	)
	covariance.SymOuterK(1, transposed.T())
	definite := cholesky.Factorize(&covariance) // Rounding can spoil that.
	q.below = make([][]float64, dim)
	for i := range dim {
		q.below[i] = make([]float64, i)
		if definite {
			column := mat.Col(nil, i, cholesky.RawU())
			q.below[i], q.diagonal[i] = column[:i], column[i]
		}
	}
	return q
}

func (q *gaussian) clone() *gaussian {
	other := &gaussian{mean: slices.Clone(q.mean), diagonal: slices.Clone(q.diagonal)}
	for _, row := range q.below {
		other.below = append(other.below, slices.Clone(row))
	}
	return other
}

// Mul sets dst to L·z.
func (q *gaussian) Mul(dst, z []float64) {
	vec.Mul(dst, q.diagonal, z)
	for i, row := range q.below {
		dst[i] += vec.Dot(row, z[:i])
	}
}

// mulTransposed sets dst to L'·g.
func (q *gaussian) mulTransposed(dst, g []float64) {
	vec.Mul(dst, q.diagonal, g)
	for i, row := range q.below {
		vec.Axpy(dst[:i], g[i], row, dst[:i])
	}
}

func (q *gaussian) logDet() (sum float64) {
	for _, scale := range q.diagonal {
		sum += math.Log(scale)
	}
	return sum
}

// stretch multiplies L by about I + step·(the lower triangle of g·z'), and keeps its diagonal positive.
func (q *gaussian) stretch(step float64, g, z []float64) {
	across := min(step, 1/float64(len(g))) // The noise of a row's elements adds up.
	for i, row := range q.below {
		sum := q.diagonal[i] * g[i] // of L[i][k]·g[k] over k > j
		for j, element := range slices.Backward(row) {
			row[j] += across * sum * z[j]
			sum += element * g[j]
		}
	}
	factors := make([]float64, len(g))
	for j := range factors {
		factors[j] = math.Exp(max(-1, min(1, step*g[j]*z[j])))
	}
	vec.Mul(q.diagonal, q.diagonal, factors)
	for i, row := range q.below {
		vec.Mul(row, row, factors[:i])
	}
}

// approach moves a share of the way to another.
func (q *gaussian) approach(other *gaussian, share float64) {
	vec.Axpby(q.mean, 1-share, q.mean, share, other.mean)
	vec.Axpby(q.diagonal, 1-share, q.diagonal, share, other.diagonal)
	for i, row := range q.below {
		vec.Axpby(row, 1-share, row, share, other.below[i])
	}
}

// distance is the symmetric Kullback-Leibler divergence of two margins that are close, averaged over the coordinates.
func (q *gaussian) distance(other *gaussian) (sum float64) {
	for i := range q.mean {
		ours, theirs := q.sd(i), other.sd(i)
		shift, growth := q.mean[i]-other.mean[i], math.Log(ours/theirs)
		sum += shift*shift/(ours*theirs) + 2*growth*growth
	}
	return sum / float64(len(q.mean))
}

func (q *gaussian) sd(i int) float64 {
	if q.below == nil {
		return q.diagonal[i]
	}
	return math.Hypot(q.diagonal[i], math.Sqrt(vec.Dot(q.below[i], q.below[i])))
}
