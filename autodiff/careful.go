package autodiff

import (
	"errors"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/graph"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// A sum of log-gammas of size k is off by about 1e-16·k·log k.
const huge = 1e7

// IfHuge returns plain, a fast formula whose terms grow with size and cancel, but
// careful(args...) in the elements where size is over 1e7.
//
// If size is not constant, careful is called and compiled only once a program
// meets such a size, so it costs other evaluations nothing. It must use no
// non-constant expression but args, and a mistake in it makes the result NaN.
func IfHuge(size, plain Expr, careful func(args ...Expr) Expr, args ...Expr) Expr {
	return fallback{
		name: "IfHuge", careful: careful, doubt: (*compiler).doubtSize,
		fails:   func(size Expr) Expr { return size.Greater(Const(huge)) },
		failsAt: func(size float64) bool { return size > huge },
	}.of(size, plain, args)
}

// IfNotFinite returns plain, a fast formula that overflows on rare inputs, but
// careful(args...) in the elements where plain is infinite or NaN. The rules for
// careful are those of [IfHuge].
func IfNotFinite(plain Expr, careful func(args ...Expr) Expr, args ...Expr) Expr {
	return fallback{
		name: "IfNotFinite", careful: careful, failsAt: vec.NotFinite,
		fails: func(plain Expr) Expr { return plain.Abs().Less(Const(math.Inf(1))).Eq(Const(0)) },
		doubt: func(c *compiler, _, _ *graph.Node) { c.overflows = true },
	}.of(plain, plain, args)
}

// A fallback replaces a plain formula where some measure of size shows that it fails.
type fallback struct {
	name    string
	careful func(args ...Expr) Expr
	fails   func(size Expr) Expr
	failsAt func(size float64) bool
	doubt   func(c *compiler, size, plain *graph.Node) // makes a fast program watch for failure
}

func (f fallback) of(size, plain Expr, args []Expr) Expr {
	return derive(f.name, func(args []Expr) (form, error) {
		plain, size := args[0], args[1]
		shape, err := Common(size, plain)
		switch {
		case err != nil:
			return form{}, err
		case f.careful == nil:
			return form{}, errors.New("the careful formula is nil")
		case !shape.Equal(plain.shape()):
			return form{}, errors.New("the size must be a scalar, or have the shape of the formula")
		}
		either := func() Expr { return Where(f.fails(size), f.careful(slices.Clone(args[2:])...), plain) }
		if at, _ := size.Find(f.failsAt); at >= 0 || size.node.inside > 0 {
			return form{same: either()}, nil
		} else if size.IsConst() {
			return form{same: plain}, nil
		}
		return form{dims: shape, lower: func(c *compiler, args []*graph.Node) *graph.Node {
			if !c.Careful {
				f.doubt(c, args[1], args[0])
				return args[0]
			}
			result := either()
			if result.Err() == nil && !result.shape().Equal(shape) {
				return c.fail(errors.New("the careful formula has another shape than the plain one"))
			}
			return c.lower(result)
		}}, nil
	}, slices.Concat([]Expr{plain, size}, args)...)
}

// doubtSize adds to the program's doubt how far a formula's sizes are over
// huge. Sums of whole numbers are exact, so that is 0 if none is.
func (c *compiler) doubtSize(size, plain *graph.Node) {
	if factor, rest := size.Scaled(); factor != nil && rest.Magnitude() < 10 { // a precision times shares needs no loop
		size = c.Scale(rest.Magnitude(), c.Apply(graph.Abs, factor))
	}
	if size.Magnitude() > huge {
		floored := c.Sum(c.Broadcast(c.Apply(graph.Max, size, c.Scalar(huge)), plain.Len))
		c.doubt = c.Add(c.doubt, c.Sub(floored, c.Scalar(huge*float64(plain.Len))))
	}
}

// needsCare reports whether a result of the fast program may be wrong.
// The doubt is NaN if a size is, perhaps in a row that is masked.
func (p *Program) needsCare(result []float64, doubt float64) bool {
	if p.overflows && !vec.AllFinite(result) {
		return true
	}
	if !p.gradient {
		return doubt != 0
	}
	value := result[p.dim]
	if vec.Finite(value) && math.IsNaN(vec.Sum(result[:p.dim])) { // see graph.Gradient
		return true
	}
	// Far from a density's peak, where samplers often stray, the value is as
	// huge as the terms, and little has cancelled.
	return doubt != 0 && !(doubt < 1e3*math.Abs(value)) && (doubt > 0 || !math.IsNaN(value))
}

// refine returns the result of the run just made, or that of the careful program.
func (e *Evaluator) refine() []float64 {
	result, doubt := e.tape.Result, 0.0
	if e.program.doubts {
		result, doubt = result[:len(result)-1], result[len(result)-1]
	}
	if !e.program.needsCare(result, doubt) {
		return result
	}
	if e.careful == nil {
		program, err := e.program.careful()
		if err != nil {
			return slices.Repeat([]float64{math.NaN()}, len(result))
		}
		e.careful = program.tape.NewEvaluator()
	}
	copy(e.careful.Inputs, e.tape.Inputs)
	e.careful.Run()
	return e.careful.Result
}
