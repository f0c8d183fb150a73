package formula

import (
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// An Outline has the fitted rows and the shape of the formula, which a picture of the fit needs.
// Each slice of numbers has one for each row of Table, or is nil.
type Outline struct {
	Table *table.Table
	// Responses are on the scale of the left of the formula. Categories count into [Design.ResponseLevels].
	Responses           []float64
	Trials, Weights, SE []float64
	// Censoring has brms's codes: −1 left, 0 none, 1 right and 2 interval.
	Censoring []float64
	// Predictors are the columns of the population's terms, and Groupings those that make groups by themselves.
	Predictors, Groupings []Input
	// Slopes names the coefficients of each linear predictor, but for intercepts and smooths.
	Slopes [][]string
}

// An Input is a column that the formula reads. It has levels if it is a factor, or an indicator such as 0 or 1.
type Input struct {
	check.Predictor
	IsDate bool
	// IsLogged says that a term takes its logarithm.
	IsLogged bool
	// Partners are the columns with which it interacts.
	Partners []string

	isPercentage bool
}

// Cell writes a value as the fitted column would, for [Query.At].
func (in Input) Cell(value float64) string {
	switch {
	case in.Levels != nil:
		return in.Levels[int(value)]
	case in.IsDate:
		return table.Days(in.Name, []float64{value}).Text(0)
	case in.isPercentage:
		return percentage(value)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

// Outline describes the fitted rows.
func (q *Questions) Outline() (*Outline, error) {
	predictors, err := q.Predictors()
	if err != nil {
		return nil, err
	}
	fitted, err := q.fitted()
	if err != nil {
		return nil, err
	}
	r, err := fitted.rows()
	if err != nil {
		return nil, err
	}
	o := &Outline{Table: fitted.Table, Responses: r.responses, Trials: r.trials, Weights: r.weights, SE: r.se, Censoring: r.censoring}
	for _, l := range append(q.design.means(r), r.others...) {
		o.Slopes = append(o.Slopes, l.slopes())
	}
	var groupings []*node
	for _, g := range r.allGroups() {
		if len(g.by) == 1 {
			groupings = append(groupings, g.by[0].node)
		}
	}
	if o.Predictors, err = q.outlineInputs(predictors); err != nil {
		return nil, err
	}
	o.Groupings, err = q.outlineInputs(namesIn(groupings...))
	return o, err
}

func (l linearRows) slopes() (names []string) {
	for _, c := range l.fixed {
		if c.values != nil && !strings.HasPrefix(c.term, l.prefix+"s(") {
			names = append(names, c.name)
		}
	}
	return names
}

func (q *Questions) outlineInputs(names []string) (inputs []Input, err error) {
	for _, name := range names {
		x, err := q.input(name)
		if err != nil {
			return nil, err
		}
		in := Input{Predictor: check.Predictor{Name: name, Values: x.numbers}, IsDate: x.IsDate(), Partners: q.design.formula.partners(name)}
		in.isPercentage = x.isPercentage()
		if x.levels != nil || x.discrete() != nil && floats.Max(x.numbers)-floats.Min(x.numbers) <= 1 {
			in.Levels, in.Values = x.codes()
		}
		in.IsLogged = slices.ContainsFunc(q.design.formula.predictorNodes(), func(n *node) bool {
			return n.kind == call && logBases[n.text] > 0 && slices.Contains(namesIn(n), name)
		})
		inputs = append(inputs, in)
	}
	return inputs, nil
}

// codes returns the levels, with the baseline first, and each row's place among them.
func (x input) codes() (levels []string, values []float64) {
	found, codes := x.Categories()
	if x.levels == nil {
		return found, model.Floats(codes)
	}
	places := make(map[string]float64, len(x.levels))
	for place, level := range x.levels {
		places[level] = float64(place)
	}
	for _, code := range codes {
		values = append(values, places[found[code]])
	}
	return x.levels, values
}

// partners returns the other columns of the population's terms that use one.
func (f *formula) partners(name string) (partners []string) {
	for _, l := range f.linears() {
		for _, t := range l.fixed.terms {
			var nodes []*node
			for _, v := range t {
				nodes = append(nodes, v.node)
			}
			if names := namesIn(nodes...); slices.Contains(names, name) {
				partners = append(partners, names...)
			}
		}
	}
	slices.Sort(partners)
	return slices.DeleteFunc(slices.Compact(partners), func(other string) bool { return other == name })
}

// IsPopulation reports whether a variable of the fit is shared by all rows. The others are
// the effects of groups, the weights of smooths and the scales of horseshoes.
func (d *Design) IsPopulation(v trace.Variable) bool {
	return len(v.Dims) == 0 && !d.isHorseshoeScale(v.Name) || d.hasPrior(v.Name)
}

func (d *Design) hasPrior(name string) bool {
	return slices.ContainsFunc(d.record().Priors, func(p Prior) bool { return p.Name == name })
}
