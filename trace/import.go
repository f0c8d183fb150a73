package trace

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// FromChains makes a trace of scalar parameters from draws[name][chain][draw].
// The variables are sorted by name. Chains may differ in length, but every
// variable must have the same lengths. For vectors, matrices or sampler
// statistics, use a [Recorder].
func FromChains(draws map[string][][]float64) (*Trace, error) {
	names := slices.Sorted(maps.Keys(draws))
	if len(names) == 0 {
		return nil, errors.New("trace: no variables were given")
	}
	first := draws[names[0]]
	layout := Layout{Chains: len(first)}
	columns := make([][][]float64, len(names))
	for j, name := range names {
		columns[j] = draws[name]
		if len(columns[j]) != len(first) {
			return nil, fmt.Errorf("trace: %q has %d chains but %q has %d", name, len(columns[j]), names[0], len(first))
		}
		for c, values := range columns[j] {
			if len(values) != len(first[c]) {
				return nil, fmt.Errorf("trace: in chain %d, %q has %d draws but %q has %d",
					c, name, len(values), names[0], len(first[c]))
			}
			layout.Draws = max(layout.Draws, len(values))
		}
		layout.Variables = append(layout.Variables, Variable{Name: name})
	}
	rec, err := NewRecorder(layout)
	if err != nil {
		return nil, err
	}
	row := make([]float64, len(names))
	for c := range first {
		for i := range first[c] {
			for j := range row {
				row[j] = columns[j][c][i]
			}
			if err := rec.Chain(c).Append(row, nil, Stats{}); err != nil {
				return nil, err
			}
		}
	}
	t := rec.Trace()
	t.incomplete = false // a shorter chain is the caller's choice
	return t, nil
}
