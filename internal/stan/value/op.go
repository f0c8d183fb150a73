package value

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/caller"
)

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

// Machine does a program's arithmetic: at once, or by recording it.
type Machine interface {
	// Apply returns the result of an operation. It keeps none of the arguments' slices.
	// Only an [Elementwise] operation may have an argument without cells.
	Apply(op *Op, args ...Value) Value
	// Number returns the number in a cell, for a decision such as a size or an order. Asking
	// for one that depends on parameters makes the block run in the interpreter at every point.
	Number(c Cell) float64
}

// Closure is a user's function that is passed to a built-in one.
type Closure interface {
	// Call runs it on the machine of the caller.
	Call(args ...Value) Value
	// Lower returns its result as an expression. Arguments that are constants are known to it.
	// The zero Expr stands for a container without cells.
	Lower(args ...Expr) Expr
}

// Batching says how the many uses of an operation in a loop, its lanes, become one expression.
type Batching uint8

const (
	// OneByOne lowers each lane by itself.
	OneByOne Batching = iota
	// Elementwise operations take scalars and containers of one size, whose shape the result has.
	// Each element is a lane, and Lower gets scalars and vectors.
	Elementwise
	// Rows gives every argument a first axis of lanes, if there are several. Lower works on the last axes.
	Rows
	// Mixed gives that axis only to the arguments that differ by lane, and the result must have it.
	// Lower may return the zero Expr, to be called for each lane instead.
	Mixed
)

// Arg is an argument of an operation, in the shape of its [Value].
type Arg struct {
	Expr
	// Stacked says that it has a first axis of lanes besides.
	Stacked bool
}

// Op is an operation on cells. It is known by its address, so make it once and not at each call.
type Op struct {
	Name     string
	Batching Batching
	// Lower builds the result. A mistake that the expression keeps fails the program.
	Lower func(args []Arg) Expr
	// Known has bit i set if Lower needs argument i to be a constant, as an index is.
	Known uint64
	// Exact, if set, computes an [Elementwise] operation on numbers, in place of its compiled expression.
	Exact func(x []float64) float64
	// Distribution is set if the operation is the log density of its first argument, given the
	// others, which it gets. That is how priors and likelihoods are recovered. See [Density].
	Distribution func(params []Arg) (d dist.Distribution, ok bool)
	// Random says that Lower gets one more argument at the end: a scalar that seeds its draws,
	// a whole number below 2⁵³. Each lane must get draws of its own, so all other arguments
	// are stacked, unless the operation is [OneByOne].
	Random bool
}

// Density returns the operation that gives the log density of one observation. It is [Elementwise]
// if that is a number. A [Mixed] one may refuse arguments that are stacked.
func Density(name string, batching Batching, distribution func(params []Arg) (dist.Distribution, bool)) *Op {
	lower := func(args []Arg) Expr {
		d, ok := distribution(args[1:])
		if !ok {
			return Expr{}
		}
		return d.LogDensity(args[0].Expr)
	}
	return &Op{Name: name, Batching: batching, Lower: lower, Distribution: distribution}
}

// Knows reports whether argument i must be a constant.
func (op *Op) Knows(i int) bool { return op.Known>>i&1 != 0 }

// Check fails the program if there was a mistake in lowering the operation.
func (op *Op) Check(err error) {
	if err != nil {
		Fail("%s: %v", op.Name, caller.Unplaced(err))
	}
}

// Broadcast returns zeros in the shape of an [Elementwise] operation's result.
func Broadcast(op *Op, args []Value) Value {
	var result Value
	size := 1
	for _, arg := range args {
		switch {
		case len(arg.Shape) == 0:
		case result.Shape == nil:
			result.Shape = arg.Shape
			size = len(arg.Cells)
		case len(arg.Cells) != size:
			Fail("%s: the sizes of the arguments must match, but are %v and %v", op.Name, result.Shape, arg.Shape)
		}
	}
	result.Cells = make([]Cell, size)
	return result
}

// PerhapsNotFinite returns an input that may be infinite or NaN, which the compiler otherwise takes it not to be.
func PerhapsNotFinite(input Expr) Expr {
	return input.Map("identity", func(x float64) float64 { return x }, func(float64) float64 { return 1 })
}
