package formula

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/table"
)

// gridPoints span the range of the first predictor.
const gridPoints = 100

// Conditional predicts along a grid of one or two predictors, as brms's conditional_effects does.
// The first takes its levels, or 100 points over its range, and varies fastest. The second takes its
// levels, or its mean and one sd either side. A quantity with only two values takes those. Other
// quantities are held at their means and other factors at their baselines. [Query.At] replaces any of these.
//
// Group effects are 0, except those whose groups are named by a predictor or by At. A binomial
// response has one trial.
func (q *Questions) Conditional(ctx context.Context, query Query, predictors ...string) (*Answer, error) {
	if err := q.check(query); err != nil {
		return nil, err
	}
	if len(predictors) < 1 || len(predictors) > 2 {
		return nil, fmt.Errorf("conditional effects take one or two predictors, not %d", len(predictors))
	}
	if query.Rows != nil || len(query.By) > 0 || query.Weights != "" {
		return nil, errors.New("conditional effects make their own rows, and take no average")
	}
	varied, err := q.gridAxes(predictors, maps.Clone(query.At))
	if err != nil {
		return nil, err
	}
	var names, labelled []string
	for _, column := range varied {
		names = append(names, column.Name())
		if x, _ := q.input(column.Name()); x.levels != nil { // The points along year in year + (1 | year) are not groups.
			labelled = append(labelled, column.Name())
		}
	}
	r := reduction{perTrial: true, dropsGroup: func(g groupTerm) bool {
		return query.WithoutGroups || slices.ContainsFunc(g.by, func(v *variable) bool {
			return slices.ContainsFunc(namesIn(v.node), func(name string) bool { return !isAmong(name, labelled) })
		})
	}}
	var held []string
	query.At = nil
	query.Rows, held, err = q.grid(r, varied, names)
	if err != nil {
		return nil, err
	}
	in, err := q.inquire(query, r)
	if err != nil {
		return nil, err
	}
	in.answer.Held = held
	in.answer.Columns, _ = columnsNamed(in.rows, names) // The grid has them.
	in.answer.Rows, err = table.New(in.answer.Columns...)
	if err != nil {
		return nil, err
	}
	return in.eachRow(ctx)
}

func isAmong(name string, names []string) bool {
	_, err := findName(name, names, "")
	return err == nil
}

// gridAxes returns the values of each predictor, and then those of the other columns in at.
func (q *Questions) gridAxes(predictors []string, at map[string][]string) (axes []*table.Column, err error) {
	for i := 0; i < len(predictors) || len(at) > 0; i++ {
		name := ""
		if i < len(predictors) {
			name = predictors[i]
		} else {
			name = slices.Min(slices.Collect(maps.Keys(at)))
		}
		x, err := q.input(name)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(axes, func(c *table.Column) bool { return c.Name() == x.Name() }) {
			return nil, fmt.Errorf("%s is named twice", x.Name())
		}
		values, err := x.takeValues(at)
		if err != nil {
			return nil, err
		}
		if values == nil {
			values = x.axis(i == 0)
		}
		axes = append(axes, values)
	}
	return axes, nil
}

func (x input) axis(first bool) *table.Column {
	if values := x.discrete(); values != nil {
		return values
	}
	low, high := floats.Min(x.numbers), floats.Max(x.numbers)
	if first {
		points := floats.Span(make([]float64, gridPoints), low, high)
		points[gridPoints-1] = high // whatever the rounding
		return x.with(points...)
	}
	// Beyond the data, a term such as log(x) may have no value.
	mean, sd := stat.MeanStdDev(x.numbers, nil)
	return x.with(max(low, x.round(mean-sd)), x.round(mean), min(high, x.round(mean+sd)))
}

// grid crosses the varied columns with one row in which the other inputs are typical.
func (q *Questions) grid(r reduction, varied []*table.Column, names []string) (t *table.Table, held []string, err error) {
	design, _ := q.design.reduced(r)
	fitted, _ := q.fitted() // The varied columns came from it.
	columns := slices.Clone(varied)
	for _, name := range design.inputs(fitted.Table) {
		if isAmong(name, names) {
			continue
		}
		x, err := q.input(name)
		if err != nil {
			return nil, nil, err
		}
		column, text := x.typical()
		columns = append(columns, column)
		held = append(held, text)
	}
	t, err = table.New(columns[0])
	for i := 1; i < len(columns) && err == nil; i++ {
		t, err = crossed(t, columns[i])
	}
	return t, held, err
}
