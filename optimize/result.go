package optimize

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kurumi-mcmc/kurumi/trace"
)

var errNoResult = errors.New("optimize: there is no result")

// A Result is the point that MAP found.
type Result struct {
	// LogDensity is the log of prior times likelihood, without any Jacobian.
	LogDensity float64
	// Converged reports whether the point is a mode. If not, MAP returned an error too.
	Converged bool
	// Iterations is the number of steps taken.
	Iterations int
	// AtEdge names the parameters whose mode is at the edge of their range, such as a scale at 0.
	AtEdge []string
	// Unconstrained is the point in the coordinates that the search moves: the parameters in the
	// order of their declaration, with a scale as its log, and so on. An edge is infinitely far away
	// there, so such a coordinate is only large.
	Unconstrained []float64

	variables []trace.Variable
	values    []float64
}

// Value returns a scalar ("sigma") or one element ("beta[2]", "level[Kyoto]") of a parameter or a
// derived value.
func (r *Result) Value(name string) (float64, error) {
	if r == nil {
		return math.NaN(), errNoResult
	}
	column, err := trace.Column(r.variables, name)
	if err != nil {
		return math.NaN(), err
	}
	return r.values[column], nil
}

// Values returns all elements of a parameter or a derived value, in row-major order.
func (r *Result) Values(name string) ([]float64, error) {
	if r == nil {
		return nil, errNoResult
	}
	v, first, err := trace.Locate(r.variables, name)
	if err != nil {
		return nil, err
	}
	return slices.Clone(r.values[first : first+v.Size()]), nil
}

// Parameters returns every parameter by name, in the form that a start takes.
func (r *Result) Parameters() map[string][]float64 {
	if r == nil {
		return nil
	}
	parameters, values := map[string][]float64{}, r.values
	for _, v := range r.variables {
		if v.Role == trace.Parameter {
			parameters[v.Name] = slices.Clone(values[:v.Size()])
		}
		values = values[v.Size():]
	}
	return parameters
}

// String returns a table of the values, with at most 20 elements of each variable.
func (r *Result) String() string {
	const maxElements = 20
	if r == nil {
		return "no result"
	}
	var text strings.Builder
	table, values := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), r.values
	for _, v := range r.variables {
		for i := range min(v.Size(), maxElements) {
			fmt.Fprintf(table, "%s\t%.6g\n", v.ElementName(i), values[i])
		}
		if v.Size() > maxElements {
			fmt.Fprintf(table, "%s\t(%d more)\n", v.Name, v.Size()-maxElements)
		}
		values = values[v.Size():]
	}
	table.Flush()
	fmt.Fprintf(&text, "log density %.6g", r.LogDensity)
	if len(r.AtEdge) > 0 {
		fmt.Fprintf(&text, "; at an edge: %s", strings.Join(r.AtEdge[:min(len(r.AtEdge), maxElements)], ", "))
	}
	if !r.Converged {
		text.WriteString("; not converged")
	}
	return text.String()
}
