package autodiff

import (
	"errors"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/lower"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// IfHuge returns plain, a fast formula whose terms grow with size and cancel, but
// stable(args...) in the elements where size is over 1e7.
//
// If size is not constant, stable is called and compiled only once a program
// meets such a size, so it costs other evaluations nothing. It must use no
// non-constant expression but args, and a mistake in it makes the result NaN.
func IfHuge(size, plain Expr, stable func(args ...Expr) Expr, args ...Expr) Expr {
	return fallback{
		op: ir.IfHuge, stable: stable,
		fails:   func(size Expr) Expr { return size.Greater(Const(lower.Huge)) },
		failsAt: func(size float64) bool { return size > lower.Huge },
	}.of(size, plain, args)
}

// IfNotFinite returns plain, a fast formula that overflows on rare inputs, but
// stable(args...) in the elements where plain is infinite or NaN. The rules for
// stable are those of [IfHuge]. A program looks only at its own results, so plain
// must not go where that would be lost, as −Inf is in a LogAddExp.
func IfNotFinite(plain Expr, stable func(args ...Expr) Expr, args ...Expr) Expr {
	return fallback{
		op: ir.IfNotFinite, stable: stable, failsAt: vec.NotFinite,
		fails: func(plain Expr) Expr { return plain.Abs().Less(Const(math.Inf(1))).Eq(Const(0)) },
	}.of(plain, plain, args)
}

// A fallback replaces a plain formula where some measure of size shows that it fails.
type fallback struct {
	op      ir.Op
	stable  func(args ...Expr) Expr
	fails   func(size Expr) Expr
	failsAt func(size float64) bool
}

// of chooses a formula at once if it can, and otherwise leaves that to the program.
func (f fallback) of(size, plain Expr, args []Expr) Expr {
	name := f.op.String()
	if f.stable == nil {
		return failed(name, errors.New("the stable formula is nil"))
	}
	attrs := expanding(name, f.either)
	choose := func(args ...Expr) (Expr, error) {
		deferred, size := build(f.op, attrs, nil, ir.Nodes(args...)), args[1]
		at, _ := size.Find(f.failsAt)
		switch {
		case deferred.Err() != nil:
		case at >= 0 || size.node().InStep():
			return f.either(args...)
		case size.IsConst():
			return args[0], nil
		}
		return deferred, nil
	}
	return build(ir.Compose, expanding(name, choose), nil, ir.Nodes(slices.Concat([]Expr{plain, size}, args)...))
}

// either takes the plain formula, the size, and the arguments of the stable formula.
func (f fallback) either(args ...Expr) (Expr, error) {
	return Where(f.fails(args[1]), f.stable(args[2:]...), args[0]), nil
}

// needsFallback reports whether a result of the fast program may be wrong.
// The excess is NaN if a size is, perhaps in a row that is masked.
func (p *Program) needsFallback(result []float64, excess float64) bool {
	if excess == 0 && vec.Finite(total(result)) {
		return false
	}
	if p.overflows && !vec.AllFinite(result) {
		return true
	}
	if !p.gradient {
		return excess != 0
	}
	value := result[p.dim]
	if vec.Finite(value) && math.IsNaN(vec.Sum(result[:p.dim])) { // see graph.Gradient
		return true
	}
	// Far from a density's peak, where samplers often stray, the value is as
	// huge as the terms, and little has cancelled.
	return excess != 0 && !(excess < 1e3*math.Abs(value)) && (excess > 0 || !math.IsNaN(value))
}

// total adds a few numbers one by one, since a vector load must wait for the scalar
// stores that wrote them.
func total(values []float64) (sum float64) {
	const few = 32
	if len(values) > few {
		return vec.Sum(values)
	}
	for _, v := range values {
		sum += v
	}
	return sum
}

// refine returns the result of the run just made, or that of the stable fallback.
func (e *Evaluator) refine() []float64 {
	result, excess := e.tape.Result, 0.0
	if e.program.hasExcess {
		result, excess = result[:len(result)-1], result[len(result)-1]
	}
	if !e.program.needsFallback(result, excess) {
		return result
	}
	if e.stable == nil {
		program, err := e.program.stable()
		if err != nil {
			return slices.Repeat([]float64{math.NaN()}, len(result))
		}
		e.stable = program.tape.NewEvaluator()
	}
	copy(e.stable.Inputs, e.tape.Inputs)
	e.stable.Run()
	return e.stable.Result
}
