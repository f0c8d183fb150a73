package evidence

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// A covariance is dense if it has up to mostDense coordinates, and drawsEach draws for each.
	mostDense, drawsEach = 1000, 4
	// leastCurvature keeps a proposal within twice the draws' sd where the density is flat.
	leastCurvature = 1.0 / 16
)

// normal is the distribution of mean + scale·(factor·z), for a standard normal z.
type normal struct {
	mean, scale     []float64
	factor, inverse *mat.Dense // nil for independent coordinates
	logDet          float64

	z, mixed *mat.VecDense
}

// fitNormal minimises the Fisher divergence from draws x with gradients g:
//
//	Σ·cov(g)·Σ = cov(x),   μ = mean(x) + Σ·mean(g)
//
// That is exact for a normal posterior, where the draws' own moments would add an error
// that grows with the square of the dimension.
func fitNormal(positions, gradients [][]float64, name func(coordinate int) string) (*normal, error) {
	count, dim := len(positions), len(positions[0])
	n := &normal{
		mean: make([]float64, dim), scale: make([]float64, dim),
		z: mat.NewVecDense(dim, nil), mixed: mat.NewVecDense(dim, nil),
	}
	dense := dim <= mostDense && drawsEach*dim <= count
	var x, g *mat.Dense // in units of scale
	if dense {
		x, g = mat.NewDense(count, dim, nil), mat.NewDense(count, dim, nil)
	}
	pull := make([]float64, dim) // the mean gradient, in those units
	xs, gs := make([]float64, count), make([]float64, count)
	for j := range dim {
		for i := range count {
			xs[i] = positions[i][j]
			gs[i] = gradients[i][j]
		}
		mean, sd := stat.MeanStdDev(xs, nil)
		if vec.AllEqual(xs) || !vec.Finite(sd) {
			return nil, fmt.Errorf("the draws of %s do not vary, or overflow", name(j))
		}
		n.mean[j] = mean
		n.scale[j] = sd / math.Pow(max(sd*sd*stat.Variance(gs, nil), leastCurvature), 0.25)
		n.logDet += math.Log(n.scale[j])
		vec.Scale(xs, 1/n.scale[j], xs)
		vec.Scale(gs, n.scale[j], gs)
		pull[j] = stat.Mean(gs, nil)
		if dense {
			x.SetCol(j, xs)
			g.SetCol(j, gs)
		}
	}
	if dense && n.correlate(x, g) {
		v := mat.NewVecDense(dim, pull)
		n.z.MulVec(n.factor.T(), v)
		v.MulVec(n.factor, n.z)
	}
	vec.MulAdd(n.mean, n.scale, pull, n.mean)
	return n, nil
}

// correlate sets factor to L·V·Λ^(−1/4), where L·L' = cov(x) and V·Λ·V' = L'·cov(g)·L.
func (n *normal) correlate(x, g *mat.Dense) bool {
	var spread, curvature mat.SymDense
	var cholesky mat.Cholesky
	stat.CovarianceMatrix(&spread, x, nil)
	if !cholesky.Factorize(&spread) {
		return false
	}
	var lower mat.TriDense
	var whitened, vectors, factor, inverse mat.Dense
	var eigen mat.EigenSym
	cholesky.LTo(&lower)
	whitened.Mul(g, &lower)
	stat.CovarianceMatrix(&curvature, &whitened, nil)
	if !eigen.Factorize(&curvature, true) {
		return false
	}
	eigen.VectorsTo(&vectors)
	logDet := cholesky.LogDet() / 2
	widths := eigen.Values(nil)
	for j, value := range widths {
		widths[j] = math.Pow(max(value, leastCurvature), -0.25)
		logDet += math.Log(widths[j])
	}
	factor.Product(&lower, &vectors, mat.NewDiagDense(len(widths), widths))
	if inverse.Inverse(&factor) != nil {
		return false
	}
	n.factor, n.inverse = &factor, &inverse
	n.logDet += logDet
	return true
}

func (n *normal) draw(position []float64, random *stream.Stream) {
	random.Normals(n.z.RawVector().Data)
	vec.MulAdd(position, n.scale, n.mix(n.factor), n.mean)
}

func (n *normal) logDensity(position []float64) float64 {
	for j, x := range position {
		n.z.SetVec(j, (x-n.mean[j])/n.scale[j])
	}
	z := n.mix(n.inverse)
	return -(vec.Dot(z, z)+float64(len(z))*math.Log(2*math.Pi))/2 - n.logDet
}

// mix returns by·z.
func (n *normal) mix(by *mat.Dense) []float64 {
	if by == nil {
		return n.z.RawVector().Data
	}
	n.mixed.MulVec(by, n.z)
	return n.mixed.RawVector().Data
}
