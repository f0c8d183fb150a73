package autodiff

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/graph"
)

// Scan runs a recursion. Starting from initial, a scalar or vector, it computes
//
//	state = step(state, inputs[0][t], inputs[1][t], …)
//
// for each element of the input vectors, or row of the input matrices. It
// returns the state after each step: a vector, or a matrix with a row per step.
//
// step is called once, to build an expression, so compile time does not depend
// on the number of steps. It may use expressions from outside. Keep several
// quantities in one state with [Concat] and [Expr.At]. The step is compiled
// element by element, and cannot contain [Func], [VectorFunc] or [Expr.LogDet].
func Scan(step func(state Expr, inputs ...Expr) Expr, initial Expr, inputs ...Expr) Expr {
	if step == nil || len(inputs) == 0 {
		return failed("Scan", errors.New("needs a step and at least one input, whose length is the number of steps"))
	}
	scan := scans.Add(1)
	state, rows := placeholder(scan, initial, 0), make([]Expr, len(inputs))
	for i, input := range inputs {
		rows[i] = placeholder(scan, input, 1)
	}
	next := step(state, slices.Clone(rows)...)
	// The placeholders come before the step, so that they are lowered first.
	return derive("Scan", func(args []Expr) (form, error) { return scanRule(scan, args) },
		slices.Concat([]Expr{initial, state}, inputs, rows, []Expr{next})...)
}

// scans numbers the calls of Scan, so that an outer one comes before those in its step.
var scans atomic.Uint64

func outermost(a, b uint64) uint64 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// placeholder stands for a scalar or vector: like without its first dimensions.
func placeholder(scan uint64, like Expr, dropped int) Expr {
	return derive("Scan", func(args []Expr) (form, error) {
		if err := needRank(args[0], dropped, dropped+1); err != nil {
			return form{}, err
		}
		shape := args[0].shape()[dropped:]
		return form{dims: shape, opens: scan, lower: func(c *compiler, _ []*graph.Node) *graph.Node { return c.NewHole(shape.Size()) }}, nil
	}, like)
}

func scanRule(scan uint64, args []Expr) (form, error) {
	count := (len(args) - 3) / 2
	state, inputs, next := args[0].shape(), args[2:2+count], args[len(args)-1].shape()
	steps := inputs[0].shape()[0]
	for _, input := range inputs {
		if input.shape()[0] != steps {
			return form{}, fmt.Errorf("the inputs differ in length: %v and %v", inputs[0].shape(), input.shape())
		}
	}
	if !next.Equal(state) {
		return form{}, fmt.Errorf("the step returns %v, but the state is %v", next, state)
	}
	return form{dims: append(Shape{steps}, state...), closes: scan, lower: func(c *compiler, args []*graph.Node) *graph.Node {
		result, err := c.Scan(steps, args[0], args[1], args[len(args)-1], args[2:2+count], args[2+count:2+2*count])
		if err != nil {
			return c.fail(err)
		}
		return result
	}}, nil
}
