package hypothesis

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Result is the posterior of an expression, or of one of its elements.
type Result struct {
	// Name is the expression, and then the element's labels if it is an array.
	Name string
	// Mean, Median, SD and the highest-density interval are those of the value, or for a comparison of its
	// left side less its right. They are NaN for comparisons that are joined or negated.
	Mean, Median, SD, Low, High float64
	// Probability is that a comparison holds, or that any other value is above 0.
	Probability float64
}

// Test describes an expression of the draws. mass is the share of them in an interval, such
// as 0.94. Memory does not grow with the size of an array, beside a result for each element.
func Test(from trace.Draws, expression string, mass float64) ([]Result, error) {
	v, err := parse(from, expression)
	if err != nil {
		return nil, err
	}
	results := make([]Result, v.size())
	for i := range results {
		name := v.elementName(expression, i)
		results[i], err = v.describe(name, i, mass)
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Values returns a scalar expression at each draw, chain after chain. A comparison is 1 or 0.
func Values(from trace.Draws, expression string) ([]float64, error) {
	v, err := parse(from, expression)
	if err != nil {
		return nil, err
	}
	if v.size() != 1 {
		return nil, failure.Errorf("hypothesis", "%s has %d elements; name one", expression, v.size())
	}
	values, err := v.at(0)
	return slices.Clone(values), err
}

const fewestDraws = 4

// Describe returns the result for draws of one quantity, which must be finite.
func Describe(name string, values []float64, mass float64) (r Result, err error) {
	if err := checkFinite(name, values); err != nil {
		return r, err
	}
	if !(mass > 0 && mass < 1) || len(values) < fewestDraws {
		return r, failure.Errorf("hypothesis", "an interval of %v of %d draws; it needs a share between 0 and 1, and %d draws", mass, len(values), fewestDraws)
	}
	sorted := new(mixing.Sorter).Sort(values)
	r = Result{Name: name, Median: (sorted[(len(sorted)-1)/2].Value + sorted[len(sorted)/2].Value) / 2, Probability: shareAboveZero(values)}
	r.Mean, r.SD = stat.MeanStdDev(values, nil)
	r.Low, r.High = mixing.Narrowest(sorted, mass)
	return r, nil
}

func (v value) describe(name string, i int, mass float64) (Result, error) {
	values, err := v.at(i)
	if err != nil {
		return Result{}, err
	}
	if !v.isTruth {
		return Describe(name, values, mass)
	}
	if err := checkFinite(name, values); err != nil {
		return Result{}, err
	}
	nan := math.NaN()
	r := Result{name, nan, nan, nan, nan, nan, shareAboveZero(values)}
	if v.difference == nil {
		return r, nil
	}
	difference, err := v.difference.describe(name, i, mass)
	difference.Probability = r.Probability
	return difference, err
}

func checkFinite(name string, values []float64) error {
	if vec.AllFinite(values) {
		return nil
	}
	finite := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !vec.Finite(v) })
	return failure.Errorf("hypothesis", "%s is not a finite number in %d of %d draws", name, len(values)-len(finite), len(values))
}

func shareAboveZero(values []float64) float64 {
	above := 0
	for _, v := range values {
		if v > 0 {
			above++
		}
	}
	return float64(above) / float64(len(values))
}

func parse(from trace.Draws, expression string) (value, error) {
	if draws.OrEmpty(from).Len() == 0 {
		return value{}, failure.Errorf("hypothesis", "there are no draws")
	}
	if len(expression) > maxLength {
		return value{}, failure.Errorf("hypothesis", "the expression is longer than %d bytes", maxLength)
	}
	p := parser{text: expression, draws: from, variables: from.Variables()}
	v, err := p.hypothesis()
	return v, failure.In("hypothesis", err)
}

// String gives the figures in one line.
func (r Result) String() string {
	if math.IsNaN(r.Mean) {
		return fmt.Sprintf("%s: probability %.3f", r.Name, r.Probability)
	}
	cells := diagnostics.Row{Mean: r.Mean, SD: r.SD, HDILow: r.Low, HDIHigh: r.High}.Cells()
	return fmt.Sprintf("%s: %s (%s to %s), probability %.3f", r.Name, cells[0], cells[2], cells[3], r.Probability)
}

// MarshalJSON has the keys that the command prints, with null for a figure that has no value.
func (r Result) MarshalJSON() ([]byte, error) {
	type figure = display.NullableFloat
	return json.Marshal(struct {
		Name        string `json:"name"`
		Mean        figure `json:"mean"`
		Median      figure `json:"median"`
		SD          figure `json:"sd"`
		Low         figure `json:"hdi_low"`
		High        figure `json:"hdi_high"`
		Probability figure `json:"probability"`
	}{r.Name, figure(r.Mean), figure(r.Median), figure(r.SD), figure(r.Low), figure(r.High), figure(r.Probability)})
}
