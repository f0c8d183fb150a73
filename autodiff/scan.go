package autodiff

import (
	"errors"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Scan runs a recursion. Starting from initial, of any shape, it computes
//
//	state = step(state, inputs[0][t], inputs[1][t], …)
//
// for each position t along the first axis of the inputs. It returns the state after
// each step, along a new first axis.
//
// step is called once, to build an expression, so compile time does not depend
// on the number of steps. It may use expressions from outside. Keep several
// quantities in one state with [Concat] and [Expr.At]. The step is compiled
// element by element, and cannot contain [Func], [VectorFunc] or [Expr.LogDet].
func Scan(step func(state Expr, inputs ...Expr) Expr, initial Expr, inputs ...Expr) Expr {
	if step == nil || len(inputs) == 0 {
		return failed("Scan", errors.New("needs a step and at least one input, whose length is the number of steps"))
	}
	if err := needOneClock(inputs); err != nil {
		return failed("Scan", err)
	}
	scan := &ir.Attrs{Name: "Scan", Scan: ir.NextScan()}
	state, rows := apply(ir.State, scan, initial), make([]Expr, len(inputs))
	for i, input := range inputs {
		rows[i] = apply(ir.Row, scan, input)
	}
	next := step(state, slices.Clone(rows)...)
	if anyStrict(state, next) {
		next = next.fitted("Scan", state.axes(), ir.NeedPaired)
	}
	return apply(ir.Scan, scan, slices.Concat([]Expr{initial, state}, inputs, rows, []Expr{next})...)
}

// needOneClock returns an error if strict names say that the inputs step along different dimensions.
func needOneClock(inputs []Expr) error {
	if !anyStrict(inputs...) {
		return nil
	}
	var clock ir.Axes
	for _, input := range inputs {
		first := input.axes()[:min(1, len(input.axes()))]
		if err := ir.NeedPaired(clock, first); err != nil {
			return err
		}
		if first.HasNames() {
			clock = first
		}
	}
	return nil
}
