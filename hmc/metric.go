package hmc

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// MetricKind is the form of a [Metric].
type MetricKind int

const (
	// AutoMetric lets warm-up choose among the other three.
	AutoMetric MetricKind = iota
	// Diagonal gives each coordinate a scale.
	Diagonal
	// LowRank also stretches or shrinks a few directions.
	LowRank
	// Dense allows for every correlation.
	Dense
)

func (k MetricKind) String() string {
	if k < AutoMetric || k > Dense {
		return fmt.Sprintf("MetricKind(%d)", int(k))
	}
	return [...]string{"automatic", "diagonal", "low rank", "dense"}[k]
}

// A Metric is a linear map L from whitened coordinates, in which the posterior
// should look like a standard normal, to the density's own. L·L' is the inverse
// mass matrix. With S = diag(Scale) and C the matrix of Columns,
//
//	Diagonal: L = S
//	LowRank:  L = S·(I + C·diag(Stretch-1)·C'), with orthonormal columns
//	Dense:    L = S·C
type Metric struct {
	Kind    MetricKind
	Scale   []float64
	Columns [][]float64
	Stretch []float64
}

// variance returns the i-th diagonal element of L·L', over Scale[i]².
func (m *Metric) variance(i int) float64 {
	sum := 1.0
	if m.Kind == Dense {
		sum = 0
	}
	for j, column := range m.Columns {
		weight := 1.0
		if m.Kind == LowRank {
			weight = m.Stretch[j]*m.Stretch[j] - 1
		}
		sum += weight * column[i] * column[i]
	}
	return sum
}

// whitening is a Metric laid out for the kernels.
type whitening struct {
	kind  MetricKind
	dim   int
	scale []float64

	factor, transposed []float64 // L and L' in tiles, if dense

	// If low rank, L = S + weighted·plain'.
	plain, weighted matrix
	along           []float64 // scratch, one value for each column
}

func (w *whitening) set(m Metric) {
	w.kind, w.dim = m.Kind, len(m.Scale)
	if w.scale == nil {
		w.scale = vec.Aligned(vec.Padded(w.dim))
	}
	copy(w.scale, m.Scale)
	w.plain.reset(w.dim, len(m.Columns))
	w.weighted.reset(w.dim, len(m.Columns))
	for j, column := range m.Columns {
		copy(w.plain.column(j), column)
		weight := 1.0
		if m.Kind == LowRank {
			weight = m.Stretch[j] - 1
		}
		vec.ScaledMul(w.weighted.column(j), weight, w.scale, w.plain.column(j))
	}
	switch m.Kind {
	case LowRank:
		w.along = vec.Aligned(len(m.Columns))
	case Dense:
		w.plain.transpose(&w.weighted)
		w.factor = vec.Tile(w.factor, w.weighted.data, w.weighted.stride, w.dim)
		w.transposed = vec.Tile(w.transposed, w.plain.data, w.plain.stride, w.dim)
	}
}

// drift is the first half of a step. It moves the momentum and the offset, and
// sets the position to origin + L·offset. Next may be last.
func (w *whitening) drift(next, last *point, origin []float64, kick, drift float64) {
	if w.kind == Dense {
		vec.DriftDense(next.phase, last.phase, origin, w.factor, w.dim, kick, drift)
		return
	}
	vec.Drift(next.phase, last.phase, origin, w.scale, w.dim, kick, drift)
	if w.kind == LowRank {
		w.plain.project(w.along, next.offset)
		vec.MatVecAdd(next.position, w.weighted.data, w.weighted.stride, w.along)
	}
}

// kick is the second half of a step. It sets the force to L'·gradient, moves the
// momentum, and returns its squared length.
func (w *whitening) kick(p *point, kick float64) float64 {
	switch w.kind {
	case Dense:
		return vec.KickDense(p.phase, w.transposed, w.dim, kick)
	case LowRank:
		w.weighted.project(w.along, p.gradient)
		w.plain.mulVec(p.force, w.along)
		return vec.KickAdding(p.phase, w.scale, w.dim, kick)
	}
	return vec.Kick(p.phase, w.scale, w.dim, kick)
}
