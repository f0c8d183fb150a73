package autodiff_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

type step = func(state expr, inputs ...expr) expr

// unrolled is Scan as a Go loop.
func unrolled(f step, state expr, inputs ...expr) expr {
	states := make([]expr, inputs[0].Shape()[0])
	for t := range states {
		row := make([]expr, len(inputs))
		for i, input := range inputs {
			row[i] = input.At(t)
		}
		state = f(state, row...)
		states[t] = state
	}
	return ad.Stack(states...)
}

// withGoCode returns the same step in a form that cannot be unrolled.
func withGoCode(f step) step {
	return func(state expr, inputs ...expr) expr {
		return f(state, inputs...).Add(ad.Func("nothing", func(_, _ []float64) float64 { return 0 }, state))
	}
}

func TestScanMatchesALoop(t *testing.T) {
	for _, steps := range []int{1, 2, 11} {
		p, series, pairs := ad.Input("p", 4), ad.Input("series", steps), ad.Input("pairs", steps, 2)
		a, b, data := p.At(0).Tanh(), p.At(1), ad.Const(normals(random(1), steps))
		square := p.Reshape(2, 2).Scale(0.4)
		cases := map[string]struct {
			step    step
			initial expr
		}{
			"linear":        {func(s expr, x ...expr) expr { return a.Mul(s).Add(x[0].Sub(b).Square()).Add(x[1]) }, b},
			"varying slope": {func(s expr, x ...expr) expr { return s.Add(x[1]).Mul(x[0].Tanh()).Div(b.Exp()) }, num(1)},
			"nonlinear":     {func(s expr, x ...expr) expr { return s.Mul(a).Add(x[0]).Tanh().Sub(s.Square().Scale(0.1)) }, b},
			"no state":      {func(_ expr, x ...expr) expr { return x[0].Mul(b) }, b},
			"no input":      {func(s expr, _ ...expr) expr { return s.Sin().Add(a) }, b},
			"unchanged":     {func(s expr, _ ...expr) expr { return s }, b},
			"branch": {func(s expr, x ...expr) expr {
				return ad.Where(s.Greater(num(0)), s.Sqrt(), s.Scale(0.5)).Add(x[0])
			}, b},
			"two lags": {func(s expr, x ...expr) expr {
				return ad.Concat(s.Dot(p.Slice(0, 2)).Scale(0.3).Add(x[0]), s.At(0))
			}, p.Slice(2, 4)},
			"forward algorithm": {func(s expr, x ...expr) expr {
				return square.Add(s.ExpandRows(s)).LogSumExp().Add(x[2])
			}, ad.Const([]float64{0, -1})},
			"filter": {func(s expr, x ...expr) expr {
				gain := square.MatMul(s.Tanh().Diag()).MatMul(square.T()).AddDiag(num(3)).Cholesky()
				return gain.SolveLowerT(gain.SolveLower(square.MatMul(s).Add(x[2]))).CumSum()
			}, p.Slice(0, 2)},
			"nested": {func(s expr, x ...expr) expr {
				inner := ad.Scan(func(u expr, y ...expr) expr { return u.Mul(y[0]).Add(s).Tanh() }, x[0], x[2])
				return ad.Concat(inner, inner, s).Softmax().At(0).Add(inner.RowSums())
			}, b},
		}
		point := normals(random(2), 4+3*steps)
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				loop, err := ad.CompileValues([]expr{unrolled(c.step, c.initial, series, data, pairs)}, p, series, pairs)
				require.NoError(t, err)
				requireMatches(t, point, func(x []float64) []float64 { return loop.NewEvaluator().Values(x) },
					ad.Scan(c.step, c.initial, series, data, pairs), p, series, pairs)
				requireMatches(t, point, func(x []float64) []float64 { return loop.NewEvaluator().Values(x) },
					ad.Scan(withGoCode(c.step), c.initial, series, data, pairs), p, series, pairs)
			})
		}
	}
}

func decay(steps int) (output, rate expr) {
	rate = ad.Input("rate")
	states := ad.Scan(func(s expr, x ...expr) expr { return s.Mul(rate).Add(x[0]).Tanh() }, num(0), ad.Const(normals(random(1), steps)))
	return states.Square().Sum(), rate
}

func TestScanProgramDoesNotGrowWithItsLength(t *testing.T) {
	lines := func(steps int) int {
		output, rate := decay(steps)
		return strings.Count(compile(t, output, rate).String(), "\n")
	}
	assert.Equal(t, lines(10), lines(100_000))
}

func TestScanMistakes(t *testing.T) {
	x := ad.Input("x", 3)
	keep := func(s expr, _ ...expr) expr { return s }
	assert.ErrorContains(t, ad.Scan(keep, num(0)).Err(), "at least one input")
	assert.ErrorContains(t, ad.Scan(keep, num(0), x, x.Slice(0, 2)).Err(), "a vector of 3 and a vector of 2")
	assert.ErrorContains(t, ad.Scan(func(expr, ...expr) expr { return x }, num(0), x).Err(), "but the state is a scalar")

	var leaked expr
	ad.Scan(func(s expr, _ ...expr) expr { leaked = s; return s }, num(0), x)
	_, err := ad.Compile(leaked.Mul(x.Sum()), x)
	assert.ErrorContains(t, err, "outside that step")
}

func BenchmarkCompileScanOf100000Steps(b *testing.B) {
	for b.Loop() {
		output, rate := decay(100_000)
		compile(b, output, rate)
	}
}

func TestAStepIsNotConstantThoughItsScanIs(t *testing.T) {
	data := ad.Const([]float64{1, 2, 3})
	sums := ad.Scan(func(outer expr, in ...expr) expr {
		require.False(t, outer.IsConst() || in[0].Exp().IsConst())
		require.ErrorContains(t, data.Gather(in[0]).Err(), "gather first")
		inner := ad.Scan(func(state expr, _ ...expr) expr { return state.Add(in[0]) }, num(0), data)
		require.False(t, inner.IsConst())
		require.True(t, ad.Scan(func(state expr, _ ...expr) expr { return state }, num(0), data).IsConst())
		return outer.Add(inner.At(-1))
	}, num(0), data)
	require.True(t, sums.IsConst())
	values, err := sums.Eval()
	require.NoError(t, err)
	require.Equal(t, []float64{3, 9, 18}, values)
}
