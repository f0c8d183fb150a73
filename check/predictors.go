package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

func (p Predictor) check() error {
	if p.Levels == nil && vec.AllFinite(p.Values) {
		return nil
	}
	for row, v := range p.Values {
		if !vec.Finite(v) {
			return fmt.Errorf("value %d is %v", row, v)
		}
		if p.Levels != nil && (v < 0 || v >= float64(len(p.Levels)) || v != math.Floor(v)) {
			return fmt.Errorf("value %d is %v, which is not the position of one of %d levels", row, v, len(p.Levels))
		}
	}
	return nil
}

// text writes a value to so many significant digits.
func (p Predictor) text(v float64, digits int) string {
	if p.Format != nil {
		return p.Format(v)
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}

// predictorsOf returns those that suit a subject and are not constant.
func (o Options) predictorsOf(s *subject, d target.Definition) []Predictor {
	predictors := slices.Clone(o.Predictors)
	if predictors == nil {
		predictors = s.dataColumns(d)
	}
	return slices.DeleteFunc(predictors, func(p Predictor) bool {
		return len(p.Values) != len(s.responses) || vec.AllEqual(p.Values)
	})
}

// dataColumns returns the data that reach the likelihood together with a parameter. That
// leaves out marks of censoring, which depend on the responses.
func (s *subject) dataColumns(d target.Definition) (columns []Predictor) {
	varying := slices.DeleteFunc(s.dist.Args(), autodiff.Expr.IsConst)
	used := ir.SetOf(ir.All(nil, ir.Nodes(varying...)...)...)
	for _, n := range ir.All(nil, ir.Of(s.sites[0].Responses)) {
		delete(used, n)
	}
	for _, in := range d.Inputs {
		if in.IsDim || !used[ir.Of(in.Value)] {
			continue
		}
		values, _ := in.Value.Eval() // an input is a constant
		shape := in.Value.Shape()
		switch {
		case len(values) == len(s.responses) && in.IsIndex:
			columns = append(columns, Predictor{Name: in.Name, Values: values, Levels: levelsOf(in, d, values)})
		case len(values) == len(s.responses):
			columns = append(columns, Predictor{Name: in.Name, Values: values})
		case len(shape) == 2 && shape[0] == len(s.responses) && !in.IsIndex:
			columns = append(columns, matrixColumns(in.Name, values, shape[1])...)
		}
	}
	return columns
}

func levelsOf(index target.Input, d target.Definition, codes []float64) []string {
	if at := slices.IndexFunc(d.Inputs, func(in target.Input) bool { return in.IsDim && in.Name == index.IndexOf }); at >= 0 {
		return d.Inputs[at].Labels
	}
	levels := make([]string, int(slices.Max(codes))+1)
	for code := range levels {
		levels[code] = strconv.Itoa(code)
	}
	return levels
}

func matrixColumns(name string, values []float64, width int) []Predictor {
	columns := make([]Predictor, width)
	for j := range columns {
		columns[j] = Predictor{Name: fmt.Sprintf("column %d of %s", j, name), Values: make([]float64, len(values)/width)}
		for row := range columns[j].Values {
			columns[j].Values[row] = values[row*width+j]
		}
	}
	return columns
}
