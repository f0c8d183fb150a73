package formula

import (
	"strconv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// LogLikelihood scores the fitted rows, for [diagnostics.LOO]. Each point is named by its row's
// place in the file, as in "line 12", so that a finding leads to it.
func (q *Questions) LogLikelihood() (diagnostics.Pointwise, error) {
	if err := q.check(Query{}); err != nil {
		return nil, err
	}
	fitted, err := q.fitted()
	if err != nil {
		return nil, err
	}
	fit, err := predict.NewFit(fitted.Model, q.draws)
	if err != nil {
		return nil, err
	}
	points, err := fit.LogLikelihood()
	if err != nil {
		return nil, err
	}
	scored := points.Variables()[0].Dims[0]
	rows := make([]trace.Variable, scored.Size)
	for i := range rows {
		row := i
		if scored.Labels != nil { // Rows of weight 0 are left out.
			row, _ = strconv.Atoi(scored.Labels[i])
		}
		rows[i] = trace.Variable{Name: fitted.Table.Where(row), Role: trace.Derived}
	}
	return namedPoints{points, rows}, nil
}

type namedPoints struct {
	diagnostics.Pointwise
	rows []trace.Variable
}

func (p namedPoints) Variables() []trace.Variable { return p.rows }
