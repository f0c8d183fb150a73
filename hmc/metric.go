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
	kind    MetricKind
	dim     int
	scale   []float64
	columns matrix    // L if dense, C if low rank
	rows    matrix    // L' if dense
	excess  []float64 // Stretch - 1
	along   []float64 // scratch, one value for each column
}

func (w *whitening) set(m Metric) {
	w.kind, w.dim = m.Kind, len(m.Scale)
	if w.scale == nil {
		w.scale = vec.Aligned(padded(w.dim))
	}
	copy(w.scale, m.Scale)
	w.columns.reset(w.dim, len(m.Columns))
	for j, column := range m.Columns {
		copy(w.columns.column(j), column)
	}
	switch m.Kind {
	case LowRank:
		w.excess, w.along = vec.Aligned(len(m.Stretch)), vec.Aligned(len(m.Stretch))
		vec.Affine(w.excess, 1, m.Stretch, -1)
	case Dense:
		for j := range w.dim {
			vec.Mul(w.columns.column(j), w.columns.column(j), w.scale)
		}
		w.rows.transpose(&w.columns)
	}
}

// place sets p's position to origin + L·offset.
func (w *whitening) place(p *point, origin []float64) {
	switch w.kind {
	case Dense:
		w.columns.mulVec(p.position, p.offset)
		vec.Add(p.position, p.position, origin)
	case LowRank:
		copy(p.position, p.offset)
		w.stretch(p.position)
		vec.MulAdd(p.position, w.scale, p.position, origin)
	default:
		vec.MulAdd(p.position, w.scale, p.offset, origin)
	}
}

// force sets p's force to L'·gradient.
func (w *whitening) force(p *point) {
	if w.kind == Dense {
		w.rows.mulVec(p.force, p.gradient)
		return
	}
	vec.Mul(p.force, w.scale, p.gradient)
	if w.kind == LowRank {
		w.stretch(p.force)
	}
}

func (w *whitening) stretch(v []float64) {
	w.columns.project(w.along, v)
	vec.Mul(w.along, w.along, w.excess)
	vec.MatVecAdd(v, w.columns.data, w.columns.stride, w.along)
}
