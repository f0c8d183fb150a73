package library

import (
	"math"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/root"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// A root y* is found without a gradient, as is the Jacobian J there. One more of Newton's
// steps, y* − J⁻¹·f(y*, θ), then has the gradient by θ that the implicit function theorem gives.

func init() { section(defineEquationSolvers) }

func defineEquationSolvers() {
	const older = "function, vector, vector, data real[], data int[]"
	defineAt("solve_newton solve_powell", "function, vector => vector", bindEquations(200, func(rest []value.Value) (_, _ []value.Value) {
		return nil, rest
	}))
	defineAt("solve_newton_tol solve_powell_tol", "function, vector, data real, data real, data int => vector",
		bindEquations(200, func(rest []value.Value) (_, _ []value.Value) { return rest[:3], rest[3:] }))
	bindOlder := bindEquations(1000, func(rest []value.Value) (_, _ []value.Value) { return rest[3:], rest[:3] })
	defineAt("algebra_solver algebra_solver_newton", older+" => vector;"+older+", data real, data real, data real => vector",
		func(s site) Call {
			s.sig.Params = s.sig.Params[:5] // without the controls, which come last
			return bindOlder(s)
		})
}

// bindEquations takes the function that parts the arguments after the guess. The first of the
// three controls lets Stan stop early, and is not needed, since every root is refined to rounding.
func bindEquations(defaultSteps float64, split func(rest []value.Value) (controls, passed []value.Value)) func(s site) Call {
	return func(s site) Call {
		solver := &solverSite{site: s, own: 2, known: 1 << 1, lower: func(own, passed []value.Arg, f loweredFunction) value.Expr {
			return overLanes(slices.Concat(own, passed), func(args []value.Expr) value.Expr {
				return lowerRoot(s.name, args[0], args[1], args[2:], f)
			})
		}}
		return func(m value.Machine, args []value.Value) value.Value {
			guess, tolerance, steps := args[0], 1e-6, defaultSteps
			controls, passed := split(args[1:])
			if len(controls) > 0 {
				tolerance, steps = m.Number(controls[1].Cells[0]), m.Number(controls[2].Cells[0])
			}
			if len(guess.Cells) == 0 {
				value.Fail("%s: the guess has no elements", s.name)
			}
			requireFinite(s.name, "the guess", guess.Cells...)
			requirePositive(s.name, "the limit of steps", steps)
			steps = min(steps, math.MaxInt32)
			y, ok := solver.apply(m, slices.Concat([]value.Value{guess, value.Vector([]float64{tolerance, steps})}, passed))
			if !ok {
				y = rootOnMachine(m, s, guess, passed, tolerance, int(steps))
			}
			if hasKnownNaN(y) {
				value.Reject("%s: no solution with a residual under %v was found in %v steps", s.name, tolerance, steps)
			}
			return y
		}
	}
}

// storeRoot stores y* and then J⁻¹. A root is NaN if there is none, and has no gradient if J is singular.
func storeRoot(result []float64, system root.System, guess []float64, tolerance float64, steps int) {
	y, inverse := system.Find(guess, tolerance, steps)
	if y == nil {
		y = slices.Repeat([]float64{math.NaN()}, len(guess))
	}
	copy(result, y)
	copy(result[len(y):], inverse)
}

func rootOnMachine(m value.Machine, s site, guess value.Value, passed []value.Value, tolerance float64, steps int) value.Value {
	n, numbers := len(guess.Cells), allNumbersOf(m, passed)
	system := root.System{Residual: func(y []float64) []float64 {
		residual := s.called(numbers, value.Vector(slices.Clone(y)))
		matchSizes(s.name, "the number of equations", len(residual.Cells), "that of the unknowns", n)
		return numbersOf(m, residual).Cells
	}}
	found := value.New(n+1, n)
	storeRoot(found.Cells, system, numbersOf(m, guess).Cells, tolerance, steps)
	y := found.At(0)
	if hasKnownNaN(y) {
		return y
	}
	return m.Apply(value.Sub, y, productOf(m, s.name, segmentOf(s.name, found, 2, n), s.called(passed, y)))
}

func lowerRoot(name string, guess, controls value.Expr, passed []value.Expr, f loweredFunction) value.Expr {
	limits, err := controls.Eval()
	if err != nil {
		return mistake(name, err)
	}
	n := lastLength(guess)
	y, weights := autodiff.Input("unknowns", n), autodiff.Input("weights", n)
	replaced, inputs, flat := detached(passed)
	residual := f(replaced, y)
	if residual.Err() != nil {
		return residual
	}
	matchSizes(name, "the number of equations", lastLength(residual), "that of the unknowns", n)
	inputs = slices.Concat([]value.Expr{y}, inputs, []value.Expr{weights})
	values, err := autodiff.CompileValues([]value.Expr{residual}, inputs...)
	if err != nil {
		return mistake(name, err)
	}
	rows, err := autodiff.Compile(weights.Dot(residual), inputs...)
	if err != nil {
		return mistake(name, err)
	}
	workers := sync.Pool{New: func() any { return newEquations(values, rows, n) }}
	find := func(result, x []float64) {
		e := workers.Get().(*equations)
		defer workers.Put(e)
		copy(e.point, x)
		storeRoot(result, root.System{Residual: e.residual, Jacobian: e.jacobian}, x[:n], limits[0], int(limits[1]))
	}
	found := autodiff.VectorFunc(name, (n+1)*n, find, noPullback, autodiff.Concat(slices.Insert(flat, 0, guess)...)).Reshape(n+1, n)
	return found.At(0).Sub(found.Slice(1, autodiff.End).MatMul(f(passed, found.At(0))))
}

// noPullback is the pullback of a Go function whose result counts as a constant.
func noPullback(_, _, _ []float64) {}

// equations evaluates a compiled system for one goroutine.
type equations struct {
	values, rows *autodiff.Evaluator
	// point holds the unknowns, the other arguments, and a weight for each equation.
	point, gradient, matrix []float64
}

func newEquations(values, rows *autodiff.Program, n int) *equations {
	return &equations{
		values:   values.NewEvaluator(),
		rows:     rows.NewEvaluator(),
		point:    make([]float64, rows.Dim()),
		gradient: make([]float64, rows.Dim()),
		matrix:   make([]float64, n*n),
	}
}

func (e *equations) residual(y []float64) []float64 {
	copy(e.point, y)
	return e.values.Values(e.point)
}

func (e *equations) jacobian(y []float64) []float64 {
	n := copy(e.point, y)
	weights := e.point[len(e.point)-n:]
	for i := range weights {
		weights[i] = 1
		e.rows.Gradient(e.point, e.gradient)
		copy(e.matrix[i*n:], e.gradient[:n])
		weights[i] = 0
	}
	return e.matrix
}
