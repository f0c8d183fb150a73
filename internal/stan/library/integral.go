package library

import (
	"math"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/quadrature"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(func() {
		const params = "function, real, real, real[], data real[], data int[]"
		defineAt("integrate_1d", params+" => real;"+params+", data real => real", bindIntegral)
	})
}

func bindIntegral(s site) Call {
	s.sig.Params = s.sig.Params[:6] // without the tolerance, which comes last
	solver := &solverSite{site: s, own: 3, known: 1 << 2, lower: func(own, passed []value.Arg, f loweredFunction) value.Expr {
		return overLanes(slices.Concat(own, passed), func(args []value.Expr) value.Expr {
			return lowerIntegral(s.name, args[0], args[1], args[2], args[3:], f)
		})
	}}
	return func(m value.Machine, args []value.Value) value.Value {
		a, b, passed, tolerance := args[0], args[1], args[2:5], 0x1p-26
		if len(args) > 5 {
			tolerance = m.Number(args[5].Cells[0])
		}
		if a.Cells[0] > b.Cells[0] {
			value.Reject("%s: the lower limit is %v, but must be at most the upper one, %v", s.name, a.Cells[0], b.Cells[0])
		}
		integral, ok := solver.apply(m, slices.Concat([]value.Value{a, b, value.Scalar(tolerance)}, passed))
		if !ok {
			integral = integralOnMachine(m, s, a, b, passed, tolerance)
		}
		if hasKnownNaN(integral) {
			value.Reject("%s: the integral does not settle to within %v", s.name, tolerance)
		}
		return integral
	}
}

// integralsOf returns so many integrals, which are NaN if they cannot be found.
func integralsOf(f quadrature.Integrand, count int, a, b, tolerance float64) (integrals []float64, rule []quadrature.Node) {
	switch {
	case a == b && !math.IsInf(a, 0):
		return make([]float64, count), nil
	case a < b:
		integrals, rule = quadrature.Integrate(f, a, b, tolerance)
	}
	if integrals == nil {
		return slices.Repeat([]float64{math.NaN()}, count), nil
	}
	return integrals, rule
}

func integralOnMachine(m value.Machine, s site, a, b value.Value, passed []value.Value, tolerance float64) value.Value {
	numbers := allNumbersOf(m, passed)
	integrand := func(x, toLimit float64) []float64 {
		return numbersOf(m, s.called(numbers, value.Scalar(x), value.Scalar(toLimit))).Cells
	}
	integrals, rule := integralsOf(integrand, 1, m.Number(a.Cells[0]), m.Number(b.Cells[0]), tolerance)
	terms := integrals
	if rule != nil && slices.ContainsFunc(passed, func(v value.Value) bool { return !value.AllKnown(v.Cells) }) {
		terms = nil
		for _, node := range rule {
			height := s.called(passed, value.Scalar(node.X), value.Scalar(node.ToLimit))
			if m.Number(height.Cells[0]) != 0 { // far in a tail the slope may be 0·∞
				terms = append(terms, m.Apply(value.Mul, value.Scalar(node.Weight), height).Cells[0])
			}
		}
	}
	// Leibniz's rule: terms that are 0, and have the slopes by the limits.
	for k, limit := range []value.Value{a, b} {
		if at := m.Number(limit.Cells[0]); !value.AllKnown(limit.Cells) && !math.IsInf(at, 0) {
			slope := value.Scalar(float64(2*k-1) * integrand(at, 0)[0])
			terms = append(terms, m.Apply(value.Mul, slope, m.Apply(value.Sub, limit, value.Scalar(at))).Cells[0])
		}
	}
	return value.Total(m, value.Vector(terms))
}

// compiledIntegrand evaluates an integrand and its gradient for one goroutine.
type compiledIntegrand struct {
	evaluator *autodiff.Evaluator
	// point holds x, its distance to a limit, and the other arguments.
	point, gradient []float64
}

// at returns the value, and then its derivatives by the other arguments.
func (f *compiledIntegrand) at(x, toLimit float64) []float64 {
	f.point[0], f.point[1] = x, toLimit
	height := f.evaluator.Gradient(f.point, f.gradient)
	results := f.gradient[1:]
	results[0] = height
	for k, slope := range results {
		if height == 0 && math.IsNaN(slope) { // 0·∞, far in a tail
			results[k] = 0
		}
	}
	return results
}

func lowerIntegral(name string, a, b, tolerance value.Expr, passed []value.Expr, f loweredFunction) value.Expr {
	within, err := tolerance.Eval()
	if err != nil {
		return mistake(name, err)
	}
	first := []value.Expr{autodiff.Input("x"), autodiff.Input("xc")}
	replaced, inputs, flat := detached(passed)
	program, err := autodiff.Compile(f(replaced, first[0], value.PerhapsNotFinite(first[1])), append(first, inputs...)...)
	if err != nil {
		return mistake(name, err)
	}
	workers := sync.Pool{New: func() any {
		return &compiledIntegrand{program.NewEvaluator(), make([]float64, program.Dim()), make([]float64, program.Dim())}
	}}
	return autodiff.Func(name, func(x, gradient []float64) float64 {
		integrand := workers.Get().(*compiledIntegrand)
		defer workers.Put(integrand)
		copy(integrand.point, x)
		integrals, _ := integralsOf(integrand.at, len(x)-1, x[0], x[1], within[0])
		if math.IsNaN(integrals[0]) { // perhaps only a derivative is at fault
			height := func(x, toLimit float64) []float64 { return integrand.at(x, toLimit)[:1] }
			alone, _ := integralsOf(height, 1, x[0], x[1], within[0])
			integrals[0] = alone[0]
		}
		copy(gradient[2:], integrals[1:])
		for k, limit := range x[:2] {
			if !math.IsInf(limit, 0) {
				gradient[k] = float64(2*k-1) * integrand.at(limit, 0)[0]
			}
		}
		return integrals[0]
	}, autodiff.Concat(slices.Insert(flat, 0, a, b)...))
}
