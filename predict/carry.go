package predict

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A carry says which elements of a site on new data keep a fitted value. It has
// an axis for each dimension.
type carry []axis

type axis struct {
	size, fitted int
	from         []int // the fitted position of each, or fresh; nil if they are the leading ones
}

// fresh marks a position that the fit did not have.
const fresh = -1

// match pairs positions by label where there are labels, and otherwise in order.
func match(fitted, next []trace.Dim) (carry, error) {
	if len(fitted) != len(next) {
		return nil, fmt.Errorf("it was fitted as %v, but the new data make it %v", shapeOf(fitted), shapeOf(next))
	}
	c := make(carry, len(next))
	for k, dim := range next {
		old := fitted[k].Labels
		c[k] = axis{size: dim.Size, fitted: fitted[k].Size}
		if len(old) == 0 || len(dim.Labels) == 0 || len(dim.Labels) >= len(old) && slices.Equal(dim.Labels[:len(old)], old) {
			continue
		}
		c[k].from = matchLabels(old, dim.Labels)
	}
	return c, nil
}

// matchLabels returns the fitted position of each label, or fresh.
func matchLabels(fitted, next []string) (from []int) {
	positions := make(map[string]int, len(fitted))
	for i, label := range fitted {
		positions[label] = i + 1
	}
	for _, label := range next {
		from = append(from, positions[label]-1)
	}
	return from
}

func (a axis) source(i int) int {
	switch {
	case a.from != nil:
		return a.from[i]
	case i < a.fitted:
		return i
	}
	return fresh
}

func (a axis) unchanged() bool { return a.from == nil && a.size == a.fitted }

// grew reports whether the axis has the fitted positions in order, and then more.
func (a axis) grew() bool { return a.from == nil && a.size > a.fitted }

func (a axis) hasFresh() bool { return a.grew() || slices.Contains(a.from, fresh) }

func (c carry) unchanged() bool {
	return !slices.ContainsFunc(c, func(a axis) bool { return !a.unchanged() })
}

func (c carry) hasFresh() bool { return slices.ContainsFunc(c, axis.hasFresh) }

// pairs lists the elements that are kept, and the fitted elements that they are.
func (c carry) pairs() (to, from []int) {
	to, from = []int{0}, []int{0}
	for _, a := range c {
		var nextTo, nextFrom []int
		for j := range to {
			for i := range a.size {
				if source := a.source(i); source != fresh {
					nextTo = append(nextTo, to[j]*a.size+i)
					nextFrom = append(nextFrom, from[j]*a.fitted+source)
				}
			}
		}
		to, from = nextTo, nextFrom
	}
	return to, from
}

// future returns the elements that were added along the last axis that grew, and
// their dimensions. If none grew, it returns nil for all of them.
func (c carry) future(dims []trace.Dim) (picks []int, kept []trace.Dim) {
	for k, a := range slices.Backward(c) {
		if !a.grew() {
			continue
		}
		kept = slices.Clone(dims)
		kept[k] = trace.Dim{Size: a.size - a.fitted}
		if labels := dims[k].Labels; len(labels) > 0 {
			kept[k].Name, kept[k].Labels = "future_"+dims[k].Name, labels[a.fitted:]
		}
		stride := shapeOf(dims[k+1:]).Size()
		for i := range shapeOf(dims).Size() {
			if i/stride%a.size >= a.fitted {
				picks = append(picks, i)
			}
		}
		return picks, kept
	}
	return nil, dims
}

// rowSize returns the number of elements that share a position on the first axis.
func rowSize(shape autodiff.Shape) int { return shape[min(1, len(shape)):].Size() }

func shapeOf(dims []trace.Dim) autodiff.Shape {
	shape := make(autodiff.Shape, len(dims))
	for k, dim := range dims {
		shape[k] = dim.Size
	}
	return shape
}
