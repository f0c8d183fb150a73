package hmc

import "fmt"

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
