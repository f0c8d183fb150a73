package trace

import "slices"

// Select returns a trace of only these variables, in this order. The draws are not copied.
func (t *Trace) Select(variables ...string) (*Trace, error) {
	if t == nil {
		return nil, errNoTrace
	}
	type place struct{ variable, first int }
	places, first := make(map[string]place, len(t.variables)), 0
	for k, v := range t.variables {
		places[v.Name] = place{k, first}
		first += v.Size()
	}
	var kept []Variable
	var columns []int
	taken := map[string]bool{}
	for _, name := range variables {
		at, found := places[name]
		if !found {
			return nil, unknownVariable(t.variables, name)
		}
		if taken[name] {
			continue
		}
		taken[name] = true
		kept = append(kept, t.variables[at.variable])
		for element := range t.variables[at.variable].Size() {
			columns = append(columns, at.first+element)
		}
	}
	narrowed := map[*packing]*packing{}
	selected, err := t.view(func(c *chain) {
		c.blocks = slices.Clone(c.blocks)
		for k := range c.blocks {
			whole := c.blocks[k].packing
			if narrowed[whole] == nil {
				narrowed[whole] = whole.of(columns)
			}
			c.blocks[k].packing = narrowed[whole]
		}
	})
	selected.variables, selected.width = kept, len(columns)
	return selected, err
}
