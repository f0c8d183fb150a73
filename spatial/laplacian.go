package spatial

import (
	"math"
	"math/rand/v2"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/sparse"
)

// A laplacian holds the sparse factor of a graph's Laplacian Q, with 1 added to the diagonal for the
// first node of each piece. A field with that precision has the ICAR's differences, so it is the ICAR
// once each piece's mean is taken away.
type laplacian struct {
	*graph
	plan *sparse.Plan
	// logDet is of Q on the differences: the product of its eigenvalues other than 0.
	logDet    float64
	variances []float64 // of the ICAR

	mu     sync.Mutex // a factor's solves use its scratch space
	factor *sparse.Factor
}

func newLaplacian(g *graph) *laplacian {
	from, to := make([]int32, len(g.from)), make([]int32, len(g.to))
	for e := range from {
		from[e], to[e] = int32(g.from[e]), int32(g.to[e])
	}
	plan := sparse.Analyse(len(g.pieceOf), from, to, nil, math.Inf(1))
	l := &laplacian{graph: g, plan: plan, factor: plan.NewFactor()}
	q := l.factor.Matrix()
	for e, i := range g.from {
		j := g.to[e]
		q[plan.Slot(i, i)]++
		q[plan.Slot(j, j)]++
		q[plan.Slot(i, j)]--
	}
	for _, piece := range g.pieces {
		q[plan.Slot(piece[0], piece[0])]++
		l.logDet += math.Log(float64(len(piece))) // by the matrix-tree theorem
	}
	halfLogDet, _ := l.factor.Factorise()
	l.logDet += 2 * halfLogDet
	l.findVariances()
	return l
}

// draw stores an ICAR field, plus a Normal(0, 1/√n) level for each piece of n nodes.
func (l *laplacian) draw(r *rand.Rand, x []float64) {
	field := make([]float64, len(x))
	for i := range field {
		field[i] = r.NormFloat64()
	}
	l.mu.Lock()
	l.factor.SolveUpper(field)
	l.mu.Unlock()
	for _, piece := range l.pieces {
		level := r.NormFloat64()/math.Sqrt(float64(len(piece))) - l.mean(field, piece)
		for _, i := range piece {
			x[i] = field[l.plan.Place(i)] + level
		}
	}
}

// mean takes a vector in the factor's order.
func (l *laplacian) mean(v []float64, piece []int) (mean float64) {
	for _, i := range piece {
		mean += v[l.plan.Place(i)]
	}
	return mean / float64(len(piece))
}

// findVariances uses the factored matrix's inverse S. With means over a node's piece, its variance is
//
//	S[i,i] − 2·mean(S[i,·]) + mean(S)
func (l *laplacian) findVariances() {
	rowMeans := make([]float64, len(l.pieceOf))
	for i, piece := range l.pieceOf {
		rowMeans[l.plan.Place(i)] = 1 / float64(len(l.pieces[piece]))
	}
	l.factor.SolveLower(rowMeans)
	l.factor.SolveUpper(rowMeans)
	inverse := l.factor.Pullback(2, nil, nil) // the derivative of log det
	l.variances = make([]float64, len(l.pieceOf))
	for _, piece := range l.pieces {
		mean := l.mean(rowMeans, piece)
		for _, i := range piece {
			l.variances[i] = inverse[l.plan.Slot(i, i)] - 2*rowMeans[l.plan.Place(i)] + mean
		}
	}
}

// typicalSDs returns, for each node, the geometric mean of the sds in its piece, or 1 if it is alone.
func (l *laplacian) typicalSDs() []float64 {
	sds := make([]float64, len(l.pieceOf))
	for _, piece := range l.pieces {
		meanLog := 0.0
		for k := 0; k < len(piece) && len(piece) > 1; k++ {
			meanLog += math.Log(l.variances[piece[k]]) / float64(len(piece))
		}
		for _, i := range piece {
			sds[i] = math.Exp(meanLog / 2)
		}
	}
	return sds
}
