package hmc

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// MetricKind is the form of the metric (the inverse mass matrix).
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

// A linearMetric is a linear map L from whitened coordinates, in which the posterior
// should look like a standard normal, to the density's own. L·L' is the inverse
// mass matrix. With S = diag(Scale) and C the matrix of Columns,
//
//	Diagonal: L = S
//	LowRank:  L = S·(I + C·diag(Stretch-1)·C'), with orthonormal columns
//	Dense:    L = S·C
type linearMetric struct {
	Kind    MetricKind
	Scale   []float64
	Columns [][]float64
	Stretch []float64
}

// variance returns the i-th diagonal element of L·L', over Scale[i]².
func (m *linearMetric) variance(i int) float64 {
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

func unitMetric(dim int) linearMetric {
	return linearMetric{Kind: Diagonal, Scale: slices.Repeat([]float64{1}, dim)}
}

// metricOf returns the metric with a given inverse mass matrix, or diagonal of one.
func metricOf(inverse []float64, dim int) (linearMetric, error) {
	m := unitMetric(dim)
	stride := 1
	if len(inverse) == dim*dim && dim <= maxDenseDim {
		stride = dim + 1
	} else if len(inverse) != dim {
		return m, fmt.Errorf("hmc: InverseMetric has %d elements; give %d for a diagonal or %d for a matrix", len(inverse), dim, dim*dim)
	}
	for i := range dim {
		m.Scale[i] = math.Sqrt(inverse[i*stride])
		if !(m.Scale[i] > 0 && vec.Finite(m.Scale[i])) {
			return m, fmt.Errorf("hmc: the inverse metric has the variance %v for coordinate %d; it must be finite and positive", inverse[i*stride], i)
		}
	}
	if len(inverse) == dim {
		return m, nil
	}
	correlation := mat.NewDense(dim, dim, nil)
	correlation.Apply(func(i, j int, _ float64) float64 { return inverse[i*dim+j] / m.Scale[i] / m.Scale[j] }, correlation)
	var factor mat.Cholesky
	if !mat.EqualApprox(correlation, correlation.T(), 1e-6) || !factor.Factorize(mat.NewSymDense(dim, correlation.RawMatrix().Data)) {
		return m, errors.New("hmc: the inverse metric is not symmetric and positive definite")
	}
	m.Kind = Dense
	for j := range dim {
		m.Columns = append(m.Columns, mat.Row(nil, j, factor.RawU()))
	}
	return m, nil
}

// transposedColumns returns C' for a dense metric.
func (m *linearMetric) transposedColumns() *mat.Dense {
	return mat.NewDense(len(m.Scale), len(m.Scale), slices.Concat(m.Columns...))
}

// logVolume returns log |det L|.
func (m *linearMetric) logVolume() float64 {
	volume := vec.SumLog(m.Scale)
	switch m.Kind {
	case LowRank:
		volume += vec.SumLog(m.Stretch)
	case Dense:
		logDet, _ := mat.LogDet(m.transposedColumns())
		volume += logDet
	}
	return volume
}

// apply returns L·z. Like the two below, it is for warm-up, not for every step.
func (m *linearMetric) apply(z []float64) []float64 {
	x := m.stretch(z, 1)
	if m.Kind == Dense {
		clear(x)
		for j, column := range m.Columns {
			vec.Axpy(x, z[j], column, x)
		}
	}
	vec.Mul(x, x, m.Scale)
	return x
}

// applyTransposed returns L'·g.
func (m *linearMetric) applyTransposed(g []float64) []float64 {
	scaled := make([]float64, len(g))
	vec.Mul(scaled, g, m.Scale)
	z := m.stretch(scaled, 1)
	if m.Kind == Dense {
		for j, column := range m.Columns {
			z[j] = vec.Dot(column, scaled)
		}
	}
	return z
}

// dual returns the w for which L'·w = z, so that w·x reads x's whitened part along z.
func (m *linearMetric) dual(z []float64) []float64 {
	w := m.stretch(z, -1)
	if m.Kind == Dense {
		// An ill-conditioned factor still gives its best solution.
		_ = mat.NewVecDense(len(w), w).SolveVec(m.transposedColumns(), mat.NewVecDense(len(z), z))
	}
	vec.Div(w, w, m.Scale)
	return w
}

// stretch returns a copy of v, times a power of a low-rank metric's correction.
func (m *linearMetric) stretch(v []float64, power float64) []float64 {
	result := slices.Clone(v)
	for j := 0; m.Kind == LowRank && j < len(m.Columns); j++ {
		vec.Axpy(result, (math.Pow(m.Stretch[j], power)-1)*vec.Dot(m.Columns[j], v), m.Columns[j], result)
	}
	return result
}

func (m *linearMetric) fits(dim int) bool {
	if len(m.Scale) != dim || slices.ContainsFunc(m.Columns, func(c []float64) bool { return len(c) != dim }) {
		return false
	}
	return m.Kind == Diagonal && len(m.Columns) == 0 ||
		m.Kind == LowRank && len(m.Stretch) == len(m.Columns) ||
		m.Kind == Dense && len(m.Columns) == dim
}
