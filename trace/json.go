package trace

import (
	"encoding/json"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// MarshalJSON writes an object with the draws of each element, by chain: {"beta[0]": [[…], […]]}.
// That is the form that [FromChains] takes. A draw that is not finite is null.
func (t *Trace) MarshalJSON() ([]byte, error) {
	elements := map[string][][]display.NullableFloat{}
	column, lengths := 0, t.Lengths()
	values := [][]float64{make([]float64, t.Len())}
	for _, v := range t.Variables() {
		for i := range v.Size() {
			if err := t.ReadColumns(values, column); err != nil {
				return nil, err
			}
			column++
			chains, rest := make([][]display.NullableFloat, len(lengths)), display.NullableFloats(values[0])
			for c, length := range lengths {
				chains[c], rest = rest[:length], rest[length:]
			}
			elements[v.ElementName(i)] = chains
		}
	}
	return json.Marshal(elements)
}
