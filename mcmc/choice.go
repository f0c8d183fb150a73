package mcmc

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// A choice is the columns of a draw that the trace keeps, ascending. Nil keeps all.
type choice []int

// choose returns the named variables, in the model's order, and their columns.
func choose(all []trace.Variable, names []string) (kept []trace.Variable, columns choice, err error) {
	if len(names) == 0 {
		return all, nil, nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(all, func(v trace.Variable) bool { return v.Name == name }) {
			return nil, nil, fmt.Errorf("the name %q in Record is not that of a whole parameter or derived value", name)
		}
	}
	columns = choice{}
	first := 0
	for _, v := range all {
		if slices.Contains(names, v.Name) {
			kept = append(kept, v)
			for i := range v.Size() {
				columns = append(columns, first+i)
			}
		}
		first += v.Size()
	}
	return kept, columns, nil
}

func (c choice) keeps(column int) bool {
	_, found := slices.BinarySearch(c, column)
	return found || c == nil
}

// pick returns the kept values of a draw, in the memory of dst or of the draw itself.
func (c choice) pick(dst, draw []float64) []float64 {
	if c == nil {
		return draw
	}
	dst = dst[:0]
	for _, column := range c {
		dst = append(dst, draw[column])
	}
	return dst
}
