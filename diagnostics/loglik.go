package diagnostics

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// LogLik returns the variable named log_lik, in which a Stan program records the log
// likelihood of each point, for [LOO] and [WAIC]. It reads the draws as it is read.
func LogLik(from trace.Draws) (Pointwise, error) {
	from = draws.OrEmpty(from)
	v, first, err := trace.Locate(from.Variables(), "log_lik")
	if err != nil {
		return nil, failure.Errorf("diagnostics", "the draws have no variable log_lik, with the log likelihood of each point")
	}
	return oneVariable{from, v, first}, nil
}

type oneVariable struct {
	from     trace.Draws
	variable trace.Variable
	first    int
}

func (o oneVariable) Variables() []trace.Variable {
	v := o.variable
	v.Dims = slices.Clone(v.Dims)
	return []trace.Variable{v}
}

func (o oneVariable) Len() int { return o.from.Len() }

func (o oneVariable) ReadColumns(dst [][]float64, first int) error {
	if first < 0 || first > o.variable.Size()-len(dst) {
		return failure.Errorf("diagnostics", "the columns to fill are not among the %d of log_lik", o.variable.Size())
	}
	return o.from.ReadColumns(dst, o.first+first)
}
