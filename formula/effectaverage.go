package formula

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/table"
)

// Marginal gives the average effect over the rows of each named predictor, or of all of them, on the
// expected response. A quantity has its slope. A factor has the change from its baseline to each
// other level, as if every row had them, and so has a quantity with only two values. One with no
// slope, as in I(x > 0), or sqrt(x) at 0, has the change from its lower to its upper quartile.
//
// For a named predictor, several values in [Query.At] are compared with the first of them. A binomial
// response has one trial.
func (q *Questions) Marginal(ctx context.Context, query Query, predictors ...string) (*Answer, error) {
	if err := q.check(query); err != nil {
		return nil, err
	}
	query.At = maps.Clone(query.At)
	effects, err := q.effects(predictors, query.At)
	if err != nil {
		return nil, err
	}
	in, err := q.inquire(query, reduction{dropsGroup: query.dropsGroup, perTrial: true})
	if err != nil {
		return nil, err
	}
	averages, err := in.averages()
	if err != nil {
		return nil, err
	}
	for _, e := range effects {
		if !isAmong(e.Name(), in.design.inputs(in.rows)) {
			return nil, fmt.Errorf("%s is not among the predictors of this question", e.Name())
		}
		if e.compared == nil && !in.hasSlope(ctx, e.input, averages) {
			e.compared = e.quartiles()
		}
		if err := in.addEffect(ctx, e, averages); err != nil {
			return nil, err
		}
	}
	in.answer.warnOfTails(in.mass())
	return in.answer, nil
}

// An effect compares values of an input with the first of them, or is its slope if they are nil.
type effect struct {
	input
	compared *table.Column
}

// effects leaves in at the first of the values that are compared, so that the rows need no such column.
func (q *Questions) effects(predictors []string, at map[string][]string) (effects []effect, err error) {
	named := len(predictors) > 0
	if !named {
		predictors, _ = q.Predictors() // The design has been checked.
	}
	for _, name := range predictors {
		x, err := q.input(name)
		if err != nil {
			return nil, err
		}
		given, err := x.takeValues(maps.Clone(at))
		if err != nil {
			return nil, err
		}
		switch {
		case given == nil || given.Len() == 1:
			effects = append(effects, effect{x, x.discrete()})
		case named && len(predictors) > 1:
			return nil, fmt.Errorf("to compare values of %s, ask about it alone; to hold it at each of them, leave it out of the predictors", x.Name())
		case named:
			effects = append(effects, effect{x, given})
			_, _ = x.takeValues(at) // as above
			at[x.Name()] = []string{given.Text(0)}
		}
	}
	if len(effects) == 0 {
		return nil, errors.New("the model has no predictor to vary")
	}
	return effects, nil
}

func (x input) quartiles() *table.Column {
	sorted := slices.Sorted(slices.Values(x.numbers))
	low, high := stat.Quantile(0.25, stat.Empirical, sorted, nil), stat.Quantile(0.75, stat.Empirical, sorted, nil)
	if low == high {
		return x.with(sorted[0], sorted[len(sorted)-1])
	}
	return x.with(low, high)
}

func (in *inquiry) addEffect(ctx context.Context, e effect, averages []rowSum) error {
	add := func(contrast string, estimates []Estimate) {
		for _, estimate := range estimates {
			estimate.Predictor = e.Name()
			estimate.Contrast = contrast
			in.answer.Estimates = append(in.answer.Estimates, estimate)
		}
	}
	if e.compared == nil {
		estimates, err := in.slopes(ctx, e.input, averages, slopeStep)
		add("slope", estimates)
		return err
	}
	for k := 1; k < e.compared.Len(); k++ {
		pair, err := selected([]int{0, k}, e.compared)
		if err != nil {
			return err
		}
		both, err := crossed(in.rows, pair.Columns()[0])
		if err != nil {
			return err
		}
		estimates, err := in.estimate(ctx, both, differences(averages, slices.Repeat([]float64{1}, in.rows.Len())))
		if err != nil {
			return whileSet(map[string][]string{e.Name(): {e.compared.Text(k)}}, err)
		}
		add(e.compared.Text(k)+" vs "+e.compared.Text(0), estimates)
	}
	return nil
}

// differences turns averages into those of (after − before)/step, on a table that has all
// the rows before and then all the rows after.
func differences(averages []rowSum, steps []float64) []rowSum {
	sums := make([]rowSum, len(averages))
	for i, average := range averages {
		for _, term := range average {
			weight := term.weight / steps[term.row]
			sums[i] = append(sums[i], weighted{term.row, -weight}, weighted{len(steps) + term.row, weight})
		}
	}
	return sums
}

// slopeStep is that of a forward difference, in sds of the predictor. It is up to a thousand
// times smaller near 0, where a logarithm bends fast.
const slopeStep = 1e-5

func (in *inquiry) slopes(ctx context.Context, x input, averages []rowSum, step float64) ([]Estimate, error) {
	column, err := in.rows.Column(x.Name())
	if err != nil {
		return nil, err
	}
	before, err := column.Numbers()
	if err != nil {
		return nil, err
	}
	sd := stat.StdDev(x.numbers, nil)
	after, steps := make([]float64, len(before)), make([]float64, len(before))
	for row, v := range before {
		after[row] = max(v+step*min(sd, max(math.Abs(v), sd/1000)), math.Nextafter(v, math.Inf(1)))
		steps[row] = after[row] - v
	}
	both, err := crossed(in.rows, x.with(0, 0))
	if err != nil {
		return nil, err
	}
	both, err = withColumn(both, table.Numbers(x.Name(), slices.Concat(before, after)))
	if err != nil {
		return nil, err
	}
	return in.estimate(ctx, both, differences(averages, steps))
}

// hasSlope reports whether the input is in no comparison, and a few draws give it the same slope at two steps.
func (in *inquiry) hasSlope(ctx context.Context, x input, averages []rowSum) bool {
	if slices.ContainsFunc(in.design.formula.variables(), func(n *node) bool { return compares(n, x.Name()) }) {
		return false
	}
	probe := *in
	probe.Draws = 16
	probe.KeepDraws = false
	probe.answer = &Answer{}
	near, errNear := probe.slopes(ctx, x, averages, slopeStep)
	far, errFar := probe.slopes(ctx, x, averages, 4*slopeStep)
	if errNear != nil || errFar != nil { // A comparison meets again any error that is not the step's.
		return false
	}
	return slices.EqualFunc(near, far, func(a, b Estimate) bool {
		return math.Abs(a.Mean-b.Mean) <= 0.01*(math.Abs(a.Mean)+a.SD)
	})
}

func compares(n *node, column string) bool {
	if n.isLogical() || n.isFactor() || n.calls("ifelse") && isAmong(column, namesIn(n.args[0])) {
		return isAmong(column, namesIn(n))
	}
	return slices.ContainsFunc(n.args, func(arg *node) bool { return compares(arg, column) })
}
