package library

import (
	"runtime"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// loweredFunction is a user's function as an expression of a solver's own arguments and of those that it passes on.
type loweredFunction func(passed []value.Expr, first ...value.Expr) value.Expr

// solverSite compiles a solver at one place, together with the user's function that it is given.
// Not every function is an expression: one may loop until a result settles, or take a tuple.
// The solver then runs on the machine, and calls it there.
type solverSite struct {
	site
	// own is the number of arguments before those that are passed on, and known marks those among them that must be constants.
	own   int
	known uint64
	// lower is that of a [value.Mixed] operation.
	lower func(own, passed []value.Arg, f loweredFunction) value.Expr

	mutex sync.Mutex
	ops   map[argumentMasks]*value.Op // nil where the function cannot be compiled
}

// argumentMasks have a bit for each passed argument without cells, and for each other one that is a constant.
type argumentMasks struct{ empty, known uint64 }

// apply returns the result of the compiled solver, if there is one.
func (s *solverSite) apply(m value.Machine, args []value.Value) (result value.Value, ok bool) {
	if len(args) > 64 || slices.ContainsFunc(args, lacksExpression) {
		return result, false
	}
	params := s.sig.Params[len(s.sig.Params)-len(args):]
	present := slices.Clone(args[:s.own])
	// Constants are part of what is compiled, so reals count as such only if the function needs them to.
	var least argumentMasks
	var reals uint64
	for i, arg := range args[s.own:] {
		switch {
		case len(arg.Cells) == 0:
			least.empty |= 1 << i
			continue
		case !value.AllKnown(arg.Cells):
		case params[s.own+i].Kind == types.Int:
			least.known |= 1 << len(present)
		case params[s.own+i].DataOnly:
			reals |= 1 << len(present)
		}
		present = append(present, arg)
	}
	for _, masks := range []argumentMasks{least, {least.empty, least.known | reals}} {
		if op := s.opFor(m, masks, len(args)-s.own, present); op != nil {
			return m.Apply(op, present...), true
		}
	}
	return result, false
}

// lacksExpression reports whether a value is a tuple, or has sizes but no cells to carry them, as a 3×0 matrix has.
func lacksExpression(v value.Value) bool {
	return v.Fields != nil || len(v.Cells) == 0 && slices.Max(v.Shape) > 0
}

func (s *solverSite) opFor(m value.Machine, masks argumentMasks, passed int, present []value.Value) *value.Op {
	s.mutex.Lock()
	op, tried := s.ops[masks]
	s.mutex.Unlock()
	if tried {
		return op
	}
	f := func(rest []value.Expr, first ...value.Expr) value.Expr {
		all := slices.Clone(first)
		for i := range passed {
			if masks.empty>>i&1 != 0 {
				all = append(all, value.Expr{})
			} else {
				all, rest = append(all, rest[0]), rest[1:]
			}
		}
		return s.function.Lower(all...)
	}
	known := s.known | masks.known
	op = &value.Op{Name: s.name, Batching: value.Mixed, Known: known, Lower: func(args []value.Arg) value.Expr {
		if stacksKnown(known, args) {
			return value.Expr{}
		}
		return s.lower(args[:s.own], args[s.own:], f)
	}}
	for k, arg := range present {
		if op.Knows(k) {
			numbersOf(m, arg) // so that a machine which cannot tell says so before anything is kept
		}
	}
	if !compiles(m, op, present) {
		op = nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ops == nil {
		s.ops = map[argumentMasks]*value.Op{}
	}
	s.ops[masks] = op
	return op
}

// compiles tries an operation. If the user's function has a mistake, calling it on the machine will say which.
func compiles(m value.Machine, op *value.Op, args []value.Value) (ok bool) {
	defer func() {
		if bug, isBug := recover().(runtime.Error); isBug {
			panic(bug)
		}
	}()
	var inputs []value.Expr
	lowered := make([]value.Arg, len(args))
	for k, arg := range args {
		if op.Knows(k) {
			lowered[k].Expr = autodiff.ConstArray(numbersOf(m, arg).Cells, arg.Shape...)
			continue
		}
		lowered[k].Expr = autodiff.Input(op.Name, arg.Shape...)
		inputs = append(inputs, lowered[k].Expr)
	}
	_, err := autodiff.CompileValues([]value.Expr{op.Lower(lowered)}, inputs...)
	return err == nil
}

// numbersOf returns a value with numbers in place of references, and so without a gradient.
func numbersOf(m value.Machine, v value.Value) value.Value {
	return eachField(v, func(v value.Value) value.Value {
		numbers := make([]float64, len(v.Cells))
		for i, c := range v.Cells {
			numbers[i] = m.Number(c)
		}
		return value.Value{Shape: v.Shape, Cells: numbers}
	})
}

// allNumbersOf is [numbersOf] for a list of arguments.
func allNumbersOf(m value.Machine, args []value.Value) []value.Value {
	return numbersOf(m, value.Value{Fields: args}).Fields
}

// called returns the user's function of some first arguments and those that are passed on.
func (s site) called(passed []value.Value, first ...value.Value) value.Value {
	return s.function.Call(append(first, passed...)...)
}

// detached replaces each argument that is not a constant by an input, for a program of its own.
// It also returns the inputs, and what each stands for as a vector.
func detached(args []value.Expr) (replaced, inputs, flat []value.Expr) {
	replaced = slices.Clone(args)
	for k, arg := range args {
		if !arg.IsConst() {
			input := autodiff.Input("argument", arg.Shape()...)
			replaced[k] = value.PerhapsNotFinite(input)
			inputs = append(inputs, input)
			flat = append(flat, arg.Reshape(-1))
		}
	}
	return replaced, inputs, flat
}

// mistake returns an expression that keeps an error.
func mistake(name string, err error) value.Expr {
	return autodiff.Compose(name, func(...value.Expr) (value.Expr, error) { return value.Expr{}, err })
}
