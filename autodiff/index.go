package autodiff

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/graph"
)

// End stands for the length, as the upper limit of a slice.
const End = math.MaxInt

// resolve checks a position from 0 to last. A negative one counts from the end.
func resolve(position, length, last int) (int, error) {
	at := position
	if position < 0 {
		at += length
	}
	if at < 0 || at > last {
		return 0, fmt.Errorf("index %d is out of range for length %d", position, length)
	}
	return at, nil
}

// part completes the form of a selection from x, whose element i, by columns, is
// at(i) in x. A small part of a constant is copied out at once.
func (f form) part(x Expr, at func(i int) int) form {
	if !x.IsConst() || 8*f.dims.Size() > x.shape().Size() {
		return f
	}
	whole, err := x.distinct()
	if err != nil {
		return f
	}
	x.node.known.Store(&whole)
	data := graph.Buffer(f.dims.Size())
	for i := range data {
		data[i] = whole[at(i)%len(whole)]
	}
	return form{same: leaf(constLeaf, "Const", f.dims, data)}
}

// At returns an element of a vector, a row of a matrix or, given two indexes,
// an element of a matrix. Negative indexes count from the end.
func (x Expr) At(index ...int) Expr {
	index = slices.Clone(index)
	return derive("At", func(args []Expr) (form, error) {
		s := args[0].shape()
		if len(index) == 0 || len(index) > len(s) {
			return form{}, fmt.Errorf("%d indexes were given for %v", len(index), s)
		}
		var at [2]int
		for k, position := range index {
			var err error
			if at[k], err = resolve(position, s[k], s[k]-1); err != nil {
				return form{}, err
			}
		}
		return form{dims: s[len(index):], lower: func(c *compiler, args []*graph.Node) *graph.Node {
			if len(index) == len(s) {
				return c.Slice(args[0], at[1]*s.rows()+at[0], 1)
			}
			return c.Pick(args[0], s.cols(), func(j int) int { return j*s.rows() + at[0] })
		}}.part(args[0], func(j int) int { return (at[1]+j)*s.rows() + at[0] }), nil
	}, x)
}

// Col returns a column of a matrix. A negative index counts from the end.
func (x Expr) Col(j int) Expr {
	return derive("Col", func(args []Expr) (form, error) {
		if err := needRank(args[0], 2, 2); err != nil {
			return form{}, err
		}
		s := args[0].shape()
		at, err := resolve(j, s[1], s[1]-1)
		return form{dims: s[:1], lower: func(c *compiler, args []*graph.Node) *graph.Node { return c.column(args[0], s[0], at) }}, err
	}, x)
}

// Slice returns the elements of a vector, or the rows of a matrix, in
// [from, to). Negative limits count from the end, and to may be [End].
func (x Expr) Slice(from, to int) Expr { return x.slice("Slice", 0, from, to) }

// SliceCols is like [Expr.Slice] for the columns of a matrix.
func (x Expr) SliceCols(from, to int) Expr { return x.slice("SliceCols", 1, from, to) }

func (x Expr) slice(name string, axis, from, to int) Expr {
	return derive(name, func(args []Expr) (form, error) {
		if err := needRank(args[0], axis+1, 2); err != nil {
			return form{}, err
		}
		s, end := args[0].shape(), to
		if to == End {
			end = s[axis]
		}
		lo, errLo := resolve(from, s[axis], s[axis])
		hi, errHi := resolve(end, s[axis], s[axis])
		if errLo != nil || errHi != nil || lo > hi {
			return form{}, fmt.Errorf("[%d, %d) is out of range for length %d", from, end, s[axis])
		}
		shape := slices.Clone(s)
		shape[axis] = hi - lo
		if axis == 1 {
			return form{dims: shape, lower: func(c *compiler, args []*graph.Node) *graph.Node { return c.Slice(args[0], lo*s[0], shape.Size()) }}, nil
		}
		return form{dims: shape, lower: func(c *compiler, args []*graph.Node) *graph.Node {
			return c.eachColumn(args[0], s, func(column *graph.Node) *graph.Node { return c.Slice(column, lo, hi-lo) })
		}}.part(args[0], func(i int) int { return i/shape[0]*s[0] + lo + i%shape[0] }), nil
	}, x)
}

// positions returns a constant index whose elements are whole numbers below bound.
func positions(index Expr, bound int) ([]int32, error) {
	if index.node.inside > 0 {
		return nil, errors.New("the index cannot change from step to step of a scan; gather first, and make the result an input")
	}
	if !index.IsConst() {
		return nil, errors.New("the index must be data, not something that varies")
	}
	if err := needRank(index, 0, 1); err != nil {
		return nil, fmt.Errorf("the index %w", err)
	}
	values, err := index.columns()
	at := make([]int32, len(values))
	for i, v := range values {
		if !(v >= 0 && v < float64(bound)) || v != math.Floor(v) {
			return nil, fmt.Errorf("%s of the index is %v, but there are %d to choose from, counted from 0", index.shape().Place(i), v, bound)
		}
		at[i] = int32(v)
	}
	return at, err
}

// Gather returns, for each element of a constant index, that element of a
// vector or that row of a matrix. It gives each row of data its group's value.
func (x Expr) Gather(index Expr) Expr {
	return derive("Gather", func(args []Expr) (form, error) {
		if err := needRank(args[0], 1, 2); err != nil {
			return form{}, err
		}
		s := args[0].shape()
		at, err := positions(args[1], s[0])
		return form{dims: slices.Concat(args[1].shape(), s[1:]), lower: func(c *compiler, args []*graph.Node) *graph.Node {
			rows := c.NewIndex(at, s[0])
			return c.eachColumn(args[0], s, func(column *graph.Node) *graph.Node { return c.Gather(column, rows) })
		}}, err
	}, x, index)
}

// Choose returns one element from each row of a matrix: x[i, index[i]].
func (x Expr) Choose(index Expr) Expr {
	return derive("Choose", func(args []Expr) (form, error) {
		s := args[0].shape()
		if len(s) != 2 || !args[1].shape().Equal(s[:1]) {
			return form{}, fmt.Errorf("needs a matrix and an index for each row, not %v and %v", s, args[1].shape())
		}
		at, err := positions(args[1], s[1])
		return form{dims: s[:1], lower: func(c *compiler, args []*graph.Node) *graph.Node {
			return c.Pick(args[0], s[0], func(i int) int { return int(at[i])*s[0] + i })
		}}, err
	}, x, index)
}
