package ode_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	_ "github.com/kurumi-mcmc/kurumi/internal/compiler/graph/checked"
	"github.com/kurumi-mcmc/kurumi/ode"
)

type expr = ad.Expr

func num(v float64) expr       { return ad.Const(v) }
func vector(v ...float64) expr { return ad.Const(v) }

// jacobian returns each element of y, row by row, followed by its gradient by x.
func jacobian(t testing.TB, y, x expr, point []float64) [][]float64 {
	require.NoError(t, y.Err())
	weights := make([]float64, y.Shape().Size())
	picker := ad.Tunable(weights)
	program, err := ad.Compile(y.Reshape(-1).Dot(picker), x)
	require.NoError(t, err)
	e := program.NewEvaluator()
	rows := make([][]float64, len(weights))
	for i := range rows {
		clear(weights)
		weights[i] = 1
		require.NoError(t, e.Tune(picker, weights))
		rows[i] = make([]float64, 1+len(point))
		rows[i][0] = e.Gradient(point, rows[i][1:])
		require.NoError(t, e.Failure())
	}
	return rows
}

func assertWithin(t *testing.T, want, got [][]float64, relative, absolute float64) {
	t.Helper()
	require.Len(t, got, len(want))
	for i, row := range want {
		for j, v := range row {
			assert.InDelta(t, v, got[i][j], absolute+relative*math.Abs(v), "element %d, column %d", i, j)
		}
	}
}

func eachMethod(t *testing.T, test func(t *testing.T, stiff bool)) {
	t.Run("explicit", func(t *testing.T) { test(t, false) })
	t.Run("stiff", func(t *testing.T) { test(t, true) })
}

// oral has a gut and a central compartment, and takes the two rates as arguments.
func oral(_, y expr, k ...expr) expr {
	absorbed := k[0].Mul(y.At(0))
	return ad.Concat(absorbed.Neg(), absorbed.Sub(k[1].Mul(y.At(1))))
}

// bateman is the amount in oral's central compartment, a time after a dose of 1 into the gut.
func bateman(since, in, out expr) expr {
	since = since.Max(num(0))
	return out.Mul(since).Neg().Exp().Sub(in.Mul(since).Neg().Exp()).Mul(in).Div(in.Sub(out))
}

type closedForm struct {
	system ode.System
	times  expr
	exact  expr // the last state
}

func closedForms(x expr) map[string]closedForm {
	a, b, c, d := x.At(0), x.At(1), x.At(2), x.At(3)
	times := vector(4, 0.5, 0, 2, 2, 7, 1)
	moving := times.Add(d).Mul(a)
	decay := func(_, y expr, _ ...expr) expr { return b.Mul(y).Neg() }
	doseTimes := vector(0.6, 3)
	infused := func(since expr) expr { return b.Mul(since.Max(num(0))).Neg().Expm1().Neg().Div(b) }
	return map[string]closedForm{
		"logistic growth": {
			ode.System{Rate: func(_, y expr, _ ...expr) expr { return a.Mul(y).Mul(y.Div(c).OneMinus()) }, Initial: b},
			times, c.Div(c.Div(b).Shift(-1).Mul(a.Mul(times).Neg().Exp()).Shift(1)),
		},
		"an oscillator": {
			ode.System{Rate: func(_, y expr, _ ...expr) expr { return ad.Concat(b.Square().Mul(y.At(1)).Neg(), y.At(0)) }, Initial: ad.Concat(num(0), a)},
			times, a.Mul(b.Mul(times).Cos()),
		},
		"a rate that depends on time": {
			ode.System{Rate: func(t, y expr, _ ...expr) expr { return y.Mul(a.Mul(t).Cos()) }, Initial: num(1)},
			times, a.Mul(times).Sin().Div(a).Exp(),
		},
		"a rate that depends on time alone": {
			ode.System{Rate: func(t, _ expr, _ ...expr) expr { return c.Mul(t).Cos() }, Initial: num(0)},
			times, c.Mul(times).Sin().Div(c),
		},
		"a start at equilibrium, where only the sensitivities move": {
			ode.System{Rate: func(_, y expr, _ ...expr) expr { return c.Sub(y) }, Initial: num(2.5)},
			times, c.Add(num(2.5).Sub(c).Mul(times.Neg().Exp())),
		},
		"times and a start that vary": {
			ode.System{Rate: decay, Initial: c, Start: d.Neg()},
			moving, c.Mul(b.Mul(moving.Add(d)).Neg().Exp()),
		},
		"doses with a lag and a bioavailability": {
			ode.System{Rate: oral, Initial: vector(0, 0), Args: []expr{a, b}, Doses: []ode.Dose{{Time: doseTimes.Add(d), Amount: c}}},
			times, bateman(times.Shift(-0.6).Sub(d), a, b).Add(bateman(times.Shift(-3).Sub(d), a, b)).Mul(c),
		},
		"rows at the times of doses come before them": {
			ode.System{Rate: decay, Initial: a, Doses: []ode.Dose{{Time: vector(2, 0), Amount: vector(3, 1)}}},
			times, a.Add(vector(1, 1, 0, 1, 1, 1, 1)).Add(vector(3, 0, 0, 0, 0, 3, 0).Mul(b.Scale(2).Exp())).Mul(b.Mul(times).Neg().Exp()),
		},
		"an infusion": {
			ode.System{Rate: decay, Initial: num(0), Doses: []ode.Dose{{Time: d, Amount: c, Duration: a}}},
			times, infused(times.Sub(d)).Sub(infused(times.Sub(d).Sub(a))).Mul(c).Div(a),
		},
	}
}

// withFastState adds a last state that follows the time so closely that no explicit method can solve the system.
func withFastState(s ode.System) ode.System {
	rate, shape := s.Rate, s.Initial.Shape()
	s.Initial = ad.Concat(s.Initial, num(0))
	s.Rate = func(t, y expr, args ...expr) expr {
		return ad.Concat(rate(t, y.Slice(0, -1).Reshape(shape...), args...), t.Sub(y.At(-1)).Scale(1e6))
	}
	return s
}

func TestValuesAndGradientsMatchClosedForms(t *testing.T) {
	x, point := ad.Input("x", 4), []float64{1.3, 0.4, 2.5, 0.2}
	for name, form := range closedForms(x) {
		want := jacobian(t, form.exact, x, point)
		for _, tolerance := range []float64{1e-4, 1e-7, 1e-10} {
			t.Run(fmt.Sprint(name, "/", tolerance), func(t *testing.T) {
				eachMethod(t, func(t *testing.T, stiff bool) {
					s := form.system
					s.Stiff, s.RelTol, s.AbsTol = stiff, tolerance, tolerance
					y := s.Solve(form.times)
					if len(y.Shape()) == 2 {
						y = y.Col(-1)
					}
					assertWithin(t, want, jacobian(t, y, x, point), tolerance, tolerance)
					if stiff {
						assertWithin(t, want, jacobian(t, withFastState(s).Solve(form.times).Col(-2), x, point), tolerance, tolerance)
					}
				})
			})
		}
	}
}

// robertson takes the logs of factors on its three rate constants.
func robertson(x expr) ode.System {
	k := x.Exp().Mul(vector(0.04, 1e4, 3e7))
	return ode.System{
		Rate: func(_, y expr, _ ...expr) expr {
			slow, back, fast := k.At(0).Mul(y.At(0)), k.At(1).Mul(y.At(1)).Mul(y.At(2)), k.At(2).Mul(y.At(1).Square())
			return ad.Concat(back.Sub(slow), slow.Sub(back).Sub(fast), fast)
		},
		Initial: vector(1, 0, 0), Stiff: true,
	}
}

// y' = k·(t − y) from 0 has the solution t − (1 − exp(−k·t))/k.
func TestAStiffSystemIsSolvedUnasked(t *testing.T) {
	x := ad.Input("x", 1)
	k, times := x.At(0).Exp(), vector(1, 50)
	y := ode.System{Rate: func(t, y expr, _ ...expr) expr { return t.Sub(y).Mul(k) }, Initial: num(0)}.Solve(times)
	exact := times.Add(k.Mul(times).Neg().Expm1().Div(k))
	for _, logRate := range []float64{0, 4, 20} {
		assertWithin(t, jacobian(t, exact, x, []float64{logRate}), jacobian(t, y, x, []float64{logRate}), 1e-6, 1e-6)
	}
}

func TestRobertsonsStiffSystem(t *testing.T) {
	// From SciPy 1.18's Radau on the system with its sensitivities, at a relative tolerance of 1e-11.
	want := [][]float64{
		{0.9851721139, -0.01423810264, 0.0009542381428, -0.0004749529907},
		{3.386395379e-05, 1.561017622e-05, -2.13096103e-06, -1.587012328e-05},
		{0.01479402219, 0.01422249246, -0.0009521071818, 0.0004908231139},
		{0.7158270687, -0.1699023509, 0.1373080797, -0.06865065267},
		{9.185534765e-06, 1.8364785e-06, -2.357192114e-06, -3.414178528e-06},
		{0.2841637457, 0.1699005144, -0.1373057225, 0.06865406685},
		{0.1832022578, -0.1900028472, 0.1880886159, -0.09404440173},
		{8.942371253e-07, -2.397460686e-07, 2.312687344e-07, -5.627539832e-07},
		{0.816796848, 0.190003087, -0.1880888471, 0.09404496448},
		{0.004938274521, -0.009453349316, 0.00945027194, -0.004725145361},
		{1.984994088e-08, -1.833631424e-08, 1.832507153e-08, -1.908754434e-08},
		{0.9950617056, 0.009453367652, -0.009450290265, 0.004725164448},
	}
	x := ad.Input("x", 3)
	for _, tolerance := range []float64{1e-4, 1e-6, 1e-8} {
		s := robertson(x)
		s.RelTol, s.AbsTol, s.MaxSteps = tolerance, 1e-6*tolerance, 1000
		assertWithin(t, want, jacobian(t, s.Solve(vector(0.4, 40, 4e3, 4e5)), x, make([]float64, 3)), s.RelTol, s.AbsTol)
	}
}

// The counts cover scalar code, idle lanes, and lanes that take a second subject. The last has no rows.
func TestSubjectsSideBySide(t *testing.T) {
	for _, count := range []int{2, 3, 11, 70} {
		var subject, dosed []int
		var times, speeds, amounts []float64
		for s := range count {
			speeds, amounts, dosed = append(speeds, 1+float64(s*s%13)), append(amounts, float64(s)), append(dosed, s)
		}
		for row := range 2 * (count - 1) {
			subject, times = append(subject, row%(count-1)), append(times, 0.3+float64(row*5%7))
		}
		x, point := ad.Input("x", 2), []float64{0.8, 0.3}
		in, out, of, at := x.At(0).Mul(ad.Const(speeds)), x.At(1), ad.Const(subject), ad.Const(times)
		exact := bateman(at, in.Gather(of), out).Mul(out).Add(bateman(at.Shift(-1), in.Gather(of), out).Mul(of))
		want := jacobian(t, exact, x, point)
		eachMethod(t, func(t *testing.T, stiff bool) {
			y := ode.System{
				Rate:    func(t, y expr, own ...expr) expr { return oral(t, y, own[0], out) },
				Initial: vector(0, 0), Args: []expr{in}, Stiff: stiff,
				Doses: []ode.Dose{{Time: num(0), Amount: out}, {Time: num(1), Amount: ad.Const(amounts), Subject: ad.Const(dosed)}},
			}.SolveEach(of, at)
			assertWithin(t, want, jacobian(t, y.Col(1), x, point), 1e-6, 1e-6*float64(count))
		})
	}
}

// The effect is the integral of (rate·t)^power. Its slope in the concentration is infinite at first.
// Estimates of error assume smoothness, so the solver is asked for more than is checked.
func TestAPowerOfAStateThatStartsAtZero(t *testing.T) {
	x, point, times := ad.Input("x", 2), []float64{1.5, 0.6}, vector(1, 2)
	rate, power := x.At(0), x.At(1)
	want := jacobian(t, rate.Mul(times).Pow(power).Mul(times).Div(power.Shift(1)), x, point)
	eachMethod(t, func(t *testing.T, stiff bool) {
		y := ode.System{
			Rate:    func(_, y expr, _ ...expr) expr { return ad.Concat(rate, y.At(0).Pow(power)) },
			Initial: vector(0, 0), Stiff: stiff, RelTol: 1e-9, AbsTol: 1e-9,
		}.Solve(times)
		assertWithin(t, want, jacobian(t, y.Col(1), x, point), 1e-6, 1e-6)
	})
}
