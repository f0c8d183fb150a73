package diagnostics

import (
	"errors"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// LowestESS returns the element with the smallest bulk or tail effective sample
// size, and that size, for a trace in memory or on disk. It uses up to so many
// cores. Constant elements and simulated data do not count; any other element
// without a size counts as 0, unless [trace.Variable.MayBeNaN]. If none counts, the size is infinite.
func LowestESS(from trace.Draws, workers int) (name string, ess float64, err error) {
	if err := mixing.CheckReadable(from); err != nil {
		return "", 0, err
	}
	index, p := draws.NewColumns(from.Variables()), mixing.NewPlan(from.Lengths())
	sizes := make([]float64, index.Width())
	err = from.ScanColumns(workers, func() trace.Visitor {
		a := mixing.NewAnalyser(p)
		return func(column int, values []float64) {
			if index.IsAngle(column) {
				draws.Unwrap(values)
			}
			switch row := a.Describe(values); {
			case index.Role(column) == trace.Simulated || errors.Is(row.Undefined, ErrConstant):
				sizes[column] = math.Inf(1)
			case row.BulkESS > 0 && row.TailESS > 0:
				sizes[column] = min(row.BulkESS, row.TailESS)
			case index.MayBeNaN(column):
				sizes[column] = math.Inf(1)
			}
		}
	})
	ess = math.Inf(1)
	for column, size := range sizes {
		if size < ess {
			name, ess = index.Name(column), size
		}
	}
	return name, ess, err
}
