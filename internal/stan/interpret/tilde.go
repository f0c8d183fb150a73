package interpret

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func (in *Interpreter) tilde(s *syntax.Tilde) code {
	e := s.Density
	args := in.arguments(e.Args, e.Callee.Function == nil && s.Truncation == nil)
	density, p, masked := in.callee(e.At, e.Callee, nil), in.newPlace(e.At), in.newPlace(e.At)
	truncate, add := in.truncation(s), in.addDensity
	if e.Callee.Function != nil { // Stan drops nothing of what a program's own function returns
		add = func(f *frame, p *place, c cell) { in.add(f, p, &in.effects.Target, c) }
	}
	return func(f *frame) flow {
		values := args(f)
		in.visit(f, p)
		add(f, masked, density(values).Cells[0])
		if truncate != nil {
			truncate(f, values)
		}
		return onward
	}
}

// addDensity adds a term to the target. Stan drops one that is the same at all points, so that may be infinite.
func (in *Interpreter) addDensity(f *frame, p *place, c cell) {
	if in.recorder == nil || !value.IsKnown(in.active) || !math.IsInf(c, 0) {
		in.add(f, p, &in.effects.Target, c)
	}
}

// step is a function that is called at a place of its own.
type step = func(f *frame, args ...value.Value) value.Value

func (in *Interpreter) step(at syntax.Pos, c *syntax.Callee) step {
	if c == nil {
		return nil
	}
	run, p := in.callee(at, *c, nil), in.newPlace(at)
	return func(f *frame, args ...value.Value) value.Value {
		in.visit(f, p)
		return run(args)
	}
}

// ofTwoReals is the step of a built-in function.
func (in *Interpreter) ofTwoReals(at syntax.Pos, name string) step {
	scalar := types.Type{Kind: types.Real}
	return in.step(at, &syntax.Callee{Name: name, Signature: types.Signature{Params: []types.Param{{Type: scalar}, {Type: scalar}}, Result: scalar}})
}

// truncation compiles the check of the bounds, and the division by the mass between them.
func (in *Interpreter) truncation(s *syntax.Tilde) func(f *frame, args []value.Value) {
	t := s.Truncation
	if t == nil || t.Lower == nil && t.Upper == nil {
		return nil
	}
	var lower, upper valueCode
	if t.Lower != nil {
		lower = in.value(t.Lower)
	}
	if t.Upper != nil {
		upper = in.value(t.Upper)
	}
	checkLower, checkUpper := in.boundCheck(s, "logical_lt", "below"), in.boundCheck(s, "logical_gt", "above")
	logMass, scale, masked := in.logMass(t), in.ofTwoReals(t.At, "multiply"), in.newPlace(t.At)
	// A program's own distribution is not vectorised, so its containers belong to one observation.
	vectorised := s.Density.Callee.Function == nil
	return func(f *frame, args []value.Value) {
		var from, to value.Value
		if lower != nil {
			from = lower(f)
			checkLower(f, args[0], from)
		}
		if upper != nil {
			to = upper(f)
			checkUpper(f, args[0], to)
		}
		params, distinct, copies := args[1:], 1, len(args[0].Cells)
		if at := slices.IndexFunc(params, func(v value.Value) bool { return len(v.Shape) > 0 }); at >= 0 && vectorised {
			distinct, copies = len(params[at].Cells), 1
		}
		for i := range min(distinct, distinct*copies) {
			own := slices.Clone(params)
			for k, param := range own {
				if vectorised && len(param.Shape) > 0 {
					own[k] = param.At(i)
				}
			}
			in.addDensity(f, masked, scale(f, value.Scalar(-float64(copies)), logMass(f, from, to, own)).Cells[0])
		}
	}
}

// logMass compiles the log probability from one bound to the other, both included. A bound without cells is absent.
func (in *Interpreter) logMass(t *syntax.Truncation) func(f *frame, from, to value.Value, params []value.Value) value.Value {
	upTo, below, above, atLower := in.step(t.At, t.LCDF), in.step(t.At, t.LCDF), in.step(t.At, t.LCCDF), in.step(t.At, t.Mass)
	difference, sum := in.ofTwoReals(t.At, "log_diff_exp"), in.ofTwoReals(t.At, "log_sum_exp")
	return func(f *frame, from, to value.Value, params []value.Value) (mass value.Value) {
		at := func(function step, bound value.Value) value.Value {
			return function(f, append([]value.Value{bound}, params...)...)
		}
		switch {
		case from.Cells == nil:
			return at(upTo, to)
		case to.Cells == nil:
			mass = at(above, from)
		default:
			mass = difference(f, at(upTo, to), at(below, from))
		}
		if atLower != nil {
			return sum(f, at(atLower, from), mass)
		}
		return mass
	}
}

// boundCheck compiles the rejection of a variate that is beyond a bound.
func (in *Interpreter) boundCheck(s *syntax.Tilde, comparison, side string) func(f *frame, y, bound value.Value) {
	at := s.Truncation.At
	beyond, p := in.ofTwoReals(at, comparison), in.newPlace(at)
	message := fmt.Sprintf("%s is %s the bound of its truncation", nameOf(s.Density.Args[0]), side)
	return func(f *frame, y, bound value.Value) {
		for i, c := range y.Cells {
			outside := beyond(f, value.Scalar(c), bound).Cells[0]
			switch number, ok := in.decided(outside); {
			case !ok:
				in.noteRejection(in.chooseCell(f, p, outside, in.active, 0))
			case number != 0 && len(y.Shape) > 0:
				value.Reject("element %d of %s", i+1, message)
			case number != 0:
				value.Reject("%s", message)
			}
		}
	}
}
