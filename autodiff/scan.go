package autodiff

import (
	"errors"
	"fmt"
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
// on the number of steps. It may use expressions from outside. For several
// states, or for outputs that are not states, use [ScanMany].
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

// ScanMany is [Scan] with several states, each of its own shape. step returns the new
// states and then any outputs, which are recorded but not carried. The results are
// those values after each step, each along a new first axis.
//
// step is called twice, first to learn the shapes of its outputs.
func ScanMany(step func(states, inputs []Expr) []Expr, initial []Expr, inputs ...Expr) ([]Expr, error) {
	if step == nil || len(initial) == 0 || len(inputs) == 0 {
		return nil, failed("ScanMany", errors.New("needs a step, a state and at least one input, whose length is the number of steps")).Err()
	}
	rows := make([]Expr, len(inputs))
	for i, input := range inputs {
		rows[i] = input.SumOver(Axis(0))
	}
	trial := step(slices.Clone(initial), rows)
	if len(trial) < len(initial) {
		return nil, failed("ScanMany", fmt.Errorf("the step returns %d values for %d states", len(trial), len(initial))).Err()
	}
	// All are packed in one state, in which the outputs start as zeros.
	first := slices.Clone(initial)
	for i, value := range trial {
		switch {
		case value.Err() != nil:
			return nil, value.Err()
		case i >= len(initial):
			first = append(first, Compose("ScanMany", zerosLike, value))
		case !value.Shape().Equal(initial[i].Shape()):
			return nil, failed("ScanMany", fmt.Errorf("the step returns %v for state %d, which is %v", value.Shape(), i, initial[i].Shape())).Err()
		}
	}
	packed := Scan(func(state Expr, rows ...Expr) Expr {
		next := step(unpack(state, first)[:len(initial):len(initial)], rows)
		for i := range min(len(next), len(initial)) {
			if anyStrict(initial[i], next[i]) {
				next[i] = next[i].fitted("ScanMany", initial[i].axes(), ir.NeedPaired)
			}
		}
		return pack(next)
	}, pack(first), inputs...)
	if packed.Err() != nil {
		return nil, packed.Err()
	}
	return unpack(packed, first), nil
}

func zerosLike(args ...Expr) (Expr, error) {
	return ir.As[Expr](Const(0).Broadcast(args[0].Shape()...).node().NamedLike(args[0].node())), nil
}

// pack joins values by columns, which is how they lie in memory, so that no element moves.
func pack(values []Expr) Expr {
	flat := make([]Expr, len(values))
	for i, value := range values {
		flat[i] = value.Transpose().Reshape(-1)
	}
	return Concat(flat...)
}

// unpack cuts the last axis of packed into values that have the axes of those in like.
func unpack(packed Expr, like []Expr) []Expr {
	values := make([]Expr, len(like))
	for i := range values {
		values[i] = Compose("ScanMany", func(args ...Expr) (Expr, error) {
			packed, like := args[0], args[1:]
			from := 0
			for _, earlier := range like[:i] {
				from += earlier.Shape().Size()
			}
			lead, shape := packed.axes()[:len(packed.axes())-1], like[i].Shape()
			slices.Reverse(shape)
			var order []Dim
			for k := range lead {
				order = append(order, Axis(k))
			}
			for k := range shape {
				order = append(order, Axis(-1-k))
			}
			value := packed.SliceAlong(Axis(-1), from, from+shape.Size()).Reshape(append(lead.Lens(), shape...)...).Transpose(order...)
			if value.Err() != nil {
				return value, nil
			}
			naming := max(packed.node().Naming(), like[i].node().Naming())
			return ir.As[Expr](value.node().Renamed(slices.Concat(lead, like[i].axes()), naming)), nil
		}, append([]Expr{packed}, like...)...)
	}
	return values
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
