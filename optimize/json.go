package optimize

import (
	"encoding/json"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// MarshalJSON writes the fields but Unconstrained, and under "values" each element by its name.
// A figure that is not finite is null.
func (r Result) MarshalJSON() ([]byte, error) {
	values, rest := map[string]display.NullableFloat{}, r.values
	for _, v := range r.variables {
		for i := range v.Size() {
			values[v.ElementName(i)] = display.NullableFloat(rest[i])
		}
		rest = rest[v.Size():]
	}
	return json.Marshal(map[string]any{
		"values":      values,
		"log_density": display.NullableFloat(r.LogDensity),
		"converged":   r.Converged,
		"iterations":  r.Iterations,
		"at_edge":     append([]string{}, r.AtEdge...),
	})
}

// MarshalJSON writes null for a Pareto k that is infinite.
func (a Approximation) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"pareto_k": display.NullableFloat(a.ParetoK), "draws": a.Draws})
}
