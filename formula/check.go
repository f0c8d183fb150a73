package formula

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Check compares the fit with its data, as [check.Run] does, and looks for separation. Its
// findings give the table's lines, and a formula or a family to try. The result has one
// observation, whose rows are those of [Regression.Table].
func (f *Fit) Check(ctx context.Context, draws trace.Source) (*check.Result, error) {
	r, err := f.Regression()
	if err != nil {
		return nil, err
	}
	var in *inspection
	var separation []diagnostics.Finding
	var tableErr error
	var reading sync.WaitGroup
	reading.Go(func() {
		defer failure.Catch(&tableErr)
		if in, tableErr = newInspection(r); tableErr == nil {
			separation = in.separation()
		}
	})
	joined, err := predict.NewFit(r.Model, fewEnough(draws))
	reading.Wait()
	if err := cmp.Or(err, tableErr); err != nil {
		return nil, err
	}
	result, err := check.Run(ctx, joined, check.Options{Predictors: in.predictors, Where: in.where, Advice: in.advise})
	if err != nil {
		return nil, err
	}
	if in.canSeparate() {
		result.AlsoChecked = []string{"separation"}
		result.Findings = append(separation, result.Findings...)
	}
	if f.store != nil && !r.Table.HasLines() {
		for i := range result.Findings {
			result.Findings[i].Message += " The store has no line numbers, so rows count from 0 among those fitted."
		}
	}
	return result, nil
}

// An inspection is a regression with the numbers that its checks need.
type inspection struct {
	*Regression
	rows rows
	// predictors are the variables of the formula, as they are before any basis expands them.
	predictors []check.Predictor
	nodes      map[string]*node // by the predictors' names
}

func newInspection(r *Regression) (in *inspection, err error) {
	in = &inspection{Regression: r, predictors: []check.Predictor{}, nodes: map[string]*node{}}
	f := frame{Table: r.Table, memory: &r.Design.stored.memory}
	if r.Design.family.isDiscrete() {
		in.rows, err = r.rows()
	} else { // Only separation needs the columns.
		in.rows.responses, err = f.numbers(r.Design.formula.response)
	}
	if err != nil {
		return nil, err
	}
	for _, n := range r.Design.formula.predictorNodes() {
		p := check.Predictor{Name: labelOf(n)}
		if in.nodes[p.Name] != nil {
			continue
		}
		if f.isCategorical(n) && !n.isLogical() {
			var levels factor
			levels, err = f.factor(n)
			p.Levels, p.Values = levels.levels, model.Floats(levels.codes)
		} else {
			p.Values, err = f.numbers(n)
			p.Format = dateFormat(r.Table, n)
		}
		if err != nil {
			return nil, err
		}
		in.predictors = append(in.predictors, p)
		in.nodes[p.Name] = n
	}
	return in, nil
}

// dateFormat returns nil unless n is a column of dates.
func dateFormat(t *table.Table, n *node) func(float64) string {
	if n.kind != name {
		return nil
	}
	column, err := n.column(t)
	if err != nil || !column.IsDate() {
		return nil
	}
	return func(day float64) string { return table.Days("", []float64{day}).Text(0) }
}

// predictorNodes returns the variables of every linear predictor, but not the groupings.
func (f *formula) predictorNodes() (nodes []*node) {
	for _, l := range f.linears() {
		terms := slices.Clone(l.fixed.terms)
		for _, g := range l.groups {
			terms = append(terms, g.terms...)
		}
		for _, v := range slices.Concat(terms...) {
			nodes = append(nodes, v.unexpanded())
		}
	}
	return nodes
}

// unexpanded returns what a basis or a smooth is a function of, and any other node as it is.
func (n *node) unexpanded() *node {
	if (n.isBasis() || n.calls("s")) && len(n.args) > 0 {
		return n.args[0]
	}
	return n
}

func (in *inspection) predictor(name string) check.Predictor {
	return in.predictors[slices.IndexFunc(in.predictors, func(p check.Predictor) bool { return p.Name == name })]
}

// where gives "line 4" or "lines 4, 9, 12 and 3 more", or the same of rows if the lines are not known.
func (in *inspection) where(rows []int) string {
	const mostListed = 5
	if len(rows) == 1 {
		return in.Table.Where(rows[0])
	}
	var numbers []string
	for _, row := range rows[:min(len(rows), mostListed)] {
		numbers = append(numbers, strconv.Itoa(in.Table.Line(row)))
	}
	if len(rows) > mostListed {
		numbers = append(numbers, phrase.Grouped(len(rows)-mostListed)+" more")
	}
	unit, _, _ := strings.Cut(in.Table.Where(0), " ")
	return fmt.Sprintf("%ss %s", unit, phrase.Joined(numbers, "and"))
}
