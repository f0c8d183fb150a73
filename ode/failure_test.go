package ode_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/ode"
)

// explosive has the solution 1/(1/y₀ − k·t).
func explosive(_, y expr, k ...expr) expr { return k[0].Mul(y.Square()) }

func TestAFailedSolveIsNaNAndHasACause(t *testing.T) {
	x := ad.Input("x")
	root := func(t, _ expr, _ ...expr) expr { return x.Sub(t).Sqrt() }
	fast := func(t, y expr, _ ...expr) expr { return t.Cos().Sub(y).Mul(x) }
	shaking := func(t, _ expr, _ ...expr) expr { return t.Mul(x).Cos().Mul(x) }
	for _, c := range []struct {
		system    ode.System
		bad, good float64
		cause     string
	}{
		{ode.System{Rate: explosive, Args: []expr{x}}, 1, 0.1, `failed at time (1|0\.9999)\d*, where no step is short enough`},
		{ode.System{Rate: explosive, Args: []expr{x}, Stiff: true}, 1, 0.1, `failed at time (1|0\.9999)\d*, where no step is short enough`},
		{ode.System{Rate: root}, -1, 3, `failed at time 0, where a state, its rate or a derivative of that is not finite`},
		{ode.System{Rate: root, Start: x.Shift(-3)}, 6, 3, `has a time that is not finite, or is before its start at 3`},
		{ode.System{Rate: shaking}, 1e6, 1, `took 10000 steps and reached only time .*; set Stiff`},
		{ode.System{Rate: fast, Doses: []ode.Dose{{Time: x.Log(), Amount: num(1)}}}, -1, 2, `has a time that is not finite`},
		{ode.System{Rate: fast, Doses: []ode.Dose{{Time: num(1), Amount: num(1), Duration: x}}}, 0, 2, `failed at time 1, .* not finite`},
	} {
		c.system.Initial = num(1)
		program, err := ad.Compile(c.system.Solve(vector(2)).Sum(), x)
		require.NoError(t, err)
		e, gradient := program.NewEvaluator(), []float64{0}
		before := e.Gradient([]float64{c.good}, gradient)
		assert.True(t, math.IsNaN(e.Gradient([]float64{c.bad}, gradient)), c.cause)
		require.Error(t, e.Failure(), c.cause)
		assert.Regexp(t, `^the ODE at failure_test.go:\d+ `+c.cause, e.Failure().Error())
		assert.Equal(t, before, e.Gradient([]float64{c.good}, gradient), "a failure leaves nothing behind")
		assert.NoError(t, e.Failure())
	}
}

func TestAStiffStepNoticesWhenStiffnessEnds(t *testing.T) {
	one := num(1)
	for name, c := range map[string]struct {
		rate func(t, y expr, _ ...expr) expr
		want float64
	}{
		"a switch": {func(t, y expr, _ ...expr) expr { return ad.Where(t.Less(num(7)), y.OneMinus().Scale(1e9), one) }, 4},
		// Elimination saturates at once, and inflow exceeds its capacity from time 7.
		"saturation": {func(t, y expr, _ ...expr) expr { return t.Scale(1.0 / 7).Sub(y.Div(y.Abs().Shift(1e-12))) }, 9.0 / 14},
		"a floor":    {func(t, y expr, _ ...expr) expr { return t.Shift(-7).Sub(y.Min(num(0)).Scale(1e9)) }, 4.5},
	} {
		got, err := ode.System{Rate: c.rate, Initial: num(0), Stiff: true}.Solve(vector(10)).Eval()
		require.NoError(t, err, name)
		assert.InDelta(t, c.want, got[0], 1e-4, name)
	}
}

// Weibull absorption of shape under 1 has an infinite rate at time 0.
func TestAnInfiniteRateGivesTheSolutionOrAFailure(t *testing.T) {
	shape := ad.Input("shape")
	rate := func(t, y expr, _ ...expr) expr { return t.Scale(0.5).Pow(shape.Shift(-1)).Mul(y).Neg() }
	for _, tolerance := range []float64{1e-6, 1e-9} {
		s := ode.System{Rate: rate, Initial: num(1), Stiff: true, RelTol: tolerance, AbsTol: tolerance}
		program, err := ad.Compile(s.Solve(vector(0.5)).Sum(), shape)
		require.NoError(t, err)
		e := program.NewEvaluator()
		for k := 0.3; k < 2; k += 0.05 {
			if got := e.Gradient([]float64{k}, []float64{0}); k > 1 || e.Failure() == nil {
				assert.InDelta(t, math.Exp(-2/k*math.Pow(0.25, k)), got, 100*tolerance, "shape %v", k)
			}
		}
	}
}

func TestStagesDoNotAllFallOnOnePhaseOfASeason(t *testing.T) {
	daily := func(t, _ expr, _ ...expr) expr { return t.Scale(2 * math.Pi).Cos().OneMinus() }
	got, err := ode.System{Rate: daily, Initial: num(0)}.Solve(vector(900)).Eval()
	require.NoError(t, err)
	assert.InEpsilon(t, 900, got[0], 1e-3)
}

func TestOneSubjectsFailureSparesTheOthers(t *testing.T) {
	k := ad.Input("k", 5)
	s := ode.System{Rate: explosive, Initial: num(1), Args: []expr{k}}
	program, err := ad.CompileValues([]expr{s.SolveEach(vector(0, 1, 2, 3, 4, 2), vector(2, 2, 2, 2, 2, 0.5))}, k)
	require.NoError(t, err)
	e := program.NewEvaluator()
	assert.InDeltaSlice(t, []float64{1, 2, math.NaN(), 0.5, 0.25, 2}, e.Values([]float64{0, 0.25, 1, -0.5, -1.5}), 1e-5)
	assert.ErrorContains(t, e.Failure(), "for subject 2, failed")
}

func TestMistakes(t *testing.T) {
	x, times := ad.Input("x", 2), vector(1, 2)
	same := func(_, y expr, _ ...expr) expr { return y }
	sum := func(_, y expr, _ ...expr) expr { return y.Sum() }
	dosed := func(d ode.Dose) ode.System { return ode.System{Rate: same, Initial: x, Doses: []ode.Dose{d}} }
	for message, y := range map[string]expr{
		"needs a Rate and an Initial":     ode.System{Initial: x}.Solve(times),
		"before it was given a value":     ode.System{Rate: same, Initial: x}.Solve(expr{}),
		"the times must be a vector":      ode.System{Rate: same, Initial: x}.Solve(num(1)),
		"the start must be a scalar":      ode.System{Rate: same, Initial: x, Start: x}.Solve(times),
		"the rate is a scalar, but":       ode.System{Rate: sum, Initial: x}.Solve(times),
		"a vector with elements":          ode.System{Rate: same, Initial: vector()}.Solve(times),
		"SolveEach takes a row":           ode.System{Rate: same, Initial: x.Diag()}.Solve(times),
		"RelTol must be":                  ode.System{Rate: same, Initial: x, RelTol: -1}.Solve(times),
		"AbsTol must be":                  ode.System{Rate: same, Initial: x, AbsTol: math.NaN()}.Solve(times),
		"MaxSteps must be":                ode.System{Rate: same, Initial: x, MaxSteps: -1}.Solve(times),
		"a subject for each time":         ode.System{Rate: same, Initial: x}.SolveEach(vector(0), times),
		"subjects must be data":           ode.System{Rate: same, Initial: x}.SolveEach(x, times),
		"row 1 is 2, but there are 2":     ode.System{Rate: same, Initial: x.Diag()}.SolveEach(vector(0, 2), times),
		"needs a row for each subject":    ode.System{Rate: same, Initial: x, Args: []expr{num(1)}}.SolveEach(vector(0, 0), times),
		"differ in their number":          ode.System{Rate: same, Initial: x.Diag(), Args: []expr{vector(1)}}.SolveEach(vector(0, 0), times),
		"needs a Time and an Amount":      dosed(ode.Dose{Time: num(1)}).Solve(times),
		"goes to state 2":                 dosed(ode.Dose{Time: num(1), Amount: num(1), State: 2}).Solve(times),
		"subject of dose 0 is -1":         dosed(ode.Dose{Time: num(1), Amount: num(1), Subject: num(-1)}).Solve(times),
		"dose 1 has the Duration 0":       dosed(ode.Dose{Time: times, Amount: num(1), Duration: vector(1, 0)}).Solve(times),
		"the time -2 in dose 1":           dosed(ode.Dose{Time: vector(1, -2), Amount: num(1)}).Solve(times),
		"the time -1 in row 1":            dosed(ode.Dose{Time: x, Amount: num(1)}).Solve(vector(1, -1)),
		"has 5000 states, and the limit":  ode.System{Rate: same, Initial: x.Sum().Broadcast(5000)}.Solve(times),
		"600 states and 600 unknowns":     ode.System{Rate: same, Initial: x.Sum().Broadcast(600)}.Solve(times),
		"a state that gets doses":         ode.System{Rate: func(t, _ expr, _ ...expr) expr { return x.Gather(t.Floor()) }, Initial: num(1)}.Solve(times),
		"shapes differ":                   dosed(ode.Dose{Time: times, Amount: vector(1, 2, 3)}).Solve(times),
		"subject of dose 0 is 0.5":        dosed(ode.Dose{Time: num(1), Amount: num(1), Subject: num(0.5)}).Solve(times),
		"where no step is short enough":   ode.System{Rate: explosive, Initial: num(1), Args: []expr{num(2)}}.Solve(times),
		"is before its start at 0":        ode.System{Rate: same, Initial: x}.Solve(vector(1, -1)),
		"cannot be used inside the step":  ode.System{Rate: func(_, y expr, _ ...expr) expr { return y.Diag().LogDet().Mul(y) }, Initial: x}.Solve(times),
		"needs the rate's second derivat": ode.System{Rate: func(_, y expr, _ ...expr) expr { return y.Digamma() }, Initial: x, Stiff: true}.Solve(times),
	} {
		_, err := ad.Compile(y.Sum(), x)
		assert.ErrorContains(t, err, message, message)
	}
}
