package formula

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A reduction says what a question leaves out of a design.
type reduction struct {
	dropsGroup func(groupTerm) bool
	perTrial   bool
}

// reduced returns a copy of the design, and which of its group terms the copy lacks.
func (d *Design) reduced(r reduction) (_ *Design, dropped []bool) {
	f := *d.formula
	without := func(groups []groupTerm) []groupTerm {
		return slices.DeleteFunc(slices.Clone(groups), func(g groupTerm) bool {
			dropped = append(dropped, r.dropsGroup(g))
			return r.dropsGroup(g)
		})
	}
	f.groups = without(f.groups)
	f.others = slices.Clone(f.others)
	for i := range f.others {
		f.others[i].groups = without(f.others[i].groups)
	}
	if r.perTrial && d.family == binomial {
		f.trials = &node{token: token{kind: number, text: "1", value: 1}}
		f.failures = nil
	}
	copied := *d
	copied.formula = &f
	return &copied, dropped
}

// inputs returns the columns that a prediction for the rows of t reads.
func (d *Design) inputs(t *table.Table) []string { return namesIn(d.needed(t, false)...) }

// join returns the draws with the model of a reduced design, which reads them only once.
func (q *Questions) join(m *model.Model, dropped []bool) (*predict.Fit, error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	key := fmt.Sprint(dropped)
	if fit := q.joined[key]; fit != nil {
		return fit, nil
	}
	draws := q.draws
	if draws != nil && slices.Contains(dropped, true) {
		draws = spareDraws{draws}
	}
	fit, err := predict.NewFitWithoutData(m, draws)
	q.joined[key] = fit
	return fit, err
}

// spareDraws may hold more parameters than a model has.
type spareDraws struct{ trace.Draws }

func (s spareDraws) Priors() []trace.Prior { return nil }

func (s spareDraws) Variables() []trace.Variable {
	variables := slices.Clone(s.Draws.Variables())
	for i := range variables {
		variables[i].Role = trace.Derived
	}
	return variables
}
