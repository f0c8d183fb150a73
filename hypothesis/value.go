package hypothesis

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A value is a scalar or an array, whose draws are computed an element at a time.
type value struct {
	dims []trace.Dim
	// at returns the draws of an element, which must not be changed, and last until it is called again.
	at func(element int) ([]float64, error)
	// isTruth says that the draws are 1 or 0. Those of one comparison come with its sides' difference.
	isTruth    bool
	difference *value
}

func (v value) size() int { return trace.Variable{Dims: v.dims}.Size() }

func (v value) elementName(expression string, i int) string {
	if len(v.dims) == 0 {
		return expression
	}
	return trace.Variable{Name: expression + " ", Dims: v.dims}.ElementName(i)
}

// scalar makes a value that is computed once, however many elements it is combined with.
func scalar(compute func() ([]float64, error)) value {
	once := sync.OnceValues(compute)
	return value{at: func(int) ([]float64, error) { return once() }}
}

func constant(number float64, count int) value {
	return scalar(func() ([]float64, error) { return slices.Repeat([]float64{number}, count), nil })
}

// blockValues bounds the draws of an array that are read at a time (16 MiB).
const blockValues = 1 << 21

// read returns a variable that starts at the given column.
func read(from trace.Draws, v trace.Variable, first int) value {
	var block [][]float64
	start, perBlock := 0, max(1, blockValues/from.Len())
	return value{dims: v.Dims, at: func(i int) ([]float64, error) {
		if i >= start && i < start+len(block) {
			return block[i-start], nil
		}
		start = i
		block = make([][]float64, min(perBlock, v.Size()-i))
		for j := range block {
			block[j] = make([]float64, from.Len())
		}
		err := from.ReadColumns(block, first+i)
		for j := 0; v.Angle && j < len(block); j++ {
			draws.Unwrap(block[j])
		}
		return block[0], err
	}}
}

func apply(f func(float64) float64, x value) value {
	return pairwise(func(a, _ float64) float64 { return f(a) }, x, value{})
}

// pairwise combines the elements of x and y, of which either may be a scalar. The zero y is none.
func pairwise(f func(a, b float64) float64, x, y value) value {
	dims := x.dims
	if len(dims) == 0 {
		dims = y.dims
	}
	var result []float64
	held := -1
	return value{dims: dims, at: func(i int) ([]float64, error) {
		if len(dims) == 0 {
			i = 0
		}
		if i == held {
			return result, nil
		}
		left, err := x.element(i)
		right := left
		if err == nil && y.at != nil {
			right, err = y.element(i)
		}
		if err != nil {
			return nil, err
		}
		result, held = result[:0], i
		for draw, a := range left {
			result = append(result, f(a, right[draw]))
		}
		return result, nil
	}}
}

// element repeats a scalar.
func (v value) element(i int) ([]float64, error) {
	if len(v.dims) == 0 {
		i = 0
	}
	return v.at(i)
}

// checkPaired refuses arrays whose elements do not stand for the same things.
func checkPaired(x, y value) error {
	same := func(a, b trace.Dim) bool {
		return a.Size == b.Size && (len(a.Labels) == 0 || len(b.Labels) == 0 || slices.Equal(a.Labels, b.Labels))
	}
	if len(x.dims) == 0 || len(y.dims) == 0 || slices.EqualFunc(x.dims, y.dims, same) {
		return nil
	}
	return fmt.Errorf("the arrays, of %d and %d elements, differ in shape or labels", x.size(), y.size())
}

// A tally is what the reductions need of some numbers.
type tally struct{ count, sum, mean, squares, least, most float64 }

// add updates the squares about the mean by Welford's rule.
func (t *tally) add(v float64) {
	if t.count == 0 {
		t.least, t.most = v, v
	}
	t.count++
	t.sum += v
	step := v - t.mean
	t.mean += step / t.count
	t.squares += step * (v - t.mean)
	t.least = math.Min(t.least, v)
	t.most = math.Max(t.most, v)
}

// reduce takes, at each draw, one figure of all the elements of the arguments.
func reduce(figure func(tally) float64, args []value, count int) value {
	return scalar(func() ([]float64, error) {
		tallies := make([]tally, count)
		for _, arg := range args {
			for i := range arg.size() {
				values, err := arg.at(i)
				if err != nil {
					return nil, err
				}
				for draw, v := range values {
					tallies[draw].add(v)
				}
			}
		}
		result := make([]float64, count)
		for draw, t := range tallies {
			result[draw] = figure(t)
		}
		return result, nil
	})
}
