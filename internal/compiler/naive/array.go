package naive

import "slices"

// array holds its elements row by row.
type array struct {
	shape    []int
	elements []Dual
}

func scalar(x Dual) array       { return array{nil, []Dual{x}} }
func vector(items []Dual) array { return array{[]int{len(items)}, items} }

func size(shape []int) int {
	count := 1
	for _, length := range shape {
		count *= length
	}
	return count
}

// tabulate calls element for each index in turn, row by row.
func tabulate(shape []int, element func(index []int) Dual) array {
	a := array{shape, make([]Dual, size(shape))}
	index := make([]int, len(shape))
	for i := range a.elements {
		rest := i
		for k, length := range slices.Backward(shape) {
			index[k] = rest % length
			rest /= length
		}
		a.elements[i] = element(index)
	}
	return a
}

// at returns one element. A scalar is the same at any index.
func (a array) at(index ...int) Dual {
	i := 0
	for k, length := range a.shape {
		i = i*length + index[k]
	}
	return a.elements[i]
}

// spliced returns list with count items from the given one on replaced by others.
func spliced(list []int, from, count int, others ...int) []int {
	return slices.Concat(list[:from], others, list[from+count:])
}

func fromStart(position, length int) int {
	if position < 0 {
		return position + length
	}
	return position
}

// line returns the elements along an axis, at an index of the other axes.
func (a array) line(axis int, others []int) []Dual {
	line := make([]Dual, a.shape[axis])
	for i := range line {
		line[i] = a.at(spliced(others, axis, 0, i)...)
	}
	return line
}

// part fixes the positions along the axes from the given one on.
func (a array) part(axis int, positions ...int) array {
	positions = a.resolve(axis, positions)
	return tabulate(spliced(a.shape, axis, len(positions)), func(index []int) Dual {
		return a.at(spliced(index, axis, 0, positions...)...)
	})
}

func (a array) resolve(axis int, positions []int) []int {
	resolved := make([]int, len(positions))
	for k, position := range positions {
		resolved[k] = fromStart(position, a.shape[axis+k])
	}
	return resolved
}

func (a array) values() []float64 {
	values := make([]float64, len(a.elements))
	for i, x := range a.elements {
		values[i] = x.Value
	}
	return values
}
