package autodiff_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

// doses are data of which some, the first among them, are 0, and positive parameters.
type doses struct {
	d, group expr
	k, h     expr // scalars
	v        expr // one for each of 3 groups
}

func recursion(step func(state, in expr) expr, input expr) expr {
	return ad.Scan(func(state expr, in ...expr) expr { return step(state, in[0]) }, num(0), input)
}

// Each of these is positive, but 0 in the first row whatever the parameters.
var vanishing = []struct {
	name string
	of   func(p doses) expr
}{
	{"k·d", func(p doses) expr { return p.k.Mul(p.d) }},
	{"d/k", func(p doses) expr { return p.d.Div(p.k) }},
	{"1/(k/d)", func(p doses) expr { return p.h.Div(p.k.Div(p.d)) }},
	{"d^h", func(p doses) expr { return p.d.Pow(p.h) }},
	{"exp log", func(p doses) expr { return p.d.Log().Sub(p.k.Log()).Mul(p.h).Exp() }},
	{"gathered", func(p doses) expr { return p.v.Gather(p.group).Mul(p.d) }},
	{"two terms", func(p doses) expr { return p.k.Mul(p.d).Add(p.h.Mul(p.d.Square())).Add(p.v.At(0).Mul(p.d.Sqrt())) }},
	{"matrix·vector", func(p doses) expr { return ad.StackCols(p.d, p.d.Square(), p.d.Sqrt()).MatMul(p.v) }},
	{"vector·matrix", func(p doses) expr { return p.v.MatMul(ad.Stack(p.d, p.d.Square(), p.d.Mul(p.k))) }},
	{"matrix·matrix", func(p doses) expr {
		return ad.StackCols(p.d, p.d.Square(), p.d.Mul(p.k)).MatMul(p.v.Outer(p.d.Shift(1))).RowSums().Scale(0.01)
	}},
	{"logs in a matrix", func(p doses) expr {
		return ad.StackCols(p.d.Log(), p.d, num(1).Expand(p.d)).MatMul(p.v.Scale(0.3)).Exp()
	}},
	{"row sums", func(p doses) expr { return p.d.Outer(p.v).RowSums() }},
	{"sums of logs", func(p doses) expr { return p.d.Log().Outer(p.v.Scale(0.2)).RowSums().Exp() }},
	{"diagonal", func(p doses) expr { return p.d.Diag().MatMul(p.v.Gather(p.group)) }},
	{"solve", func(p doses) expr { return p.v.Gather(p.group).Diag().SolveLower(p.d) }},
	{"Cholesky", func(p doses) expr { return p.d.Outer(p.d).AddDiag(p.k).Cholesky().Col(1).Square().Mul(p.h) }},
	{"running sum", func(p doses) expr { return p.k.Mul(p.d).CumSum() }},
	{"adstock", func(p doses) expr {
		return recursion(func(s, in expr) expr { return s.Mul(p.k.Neg().Exp()).Add(in) }, p.d)
	}},
	{"scan", func(p doses) expr {
		return recursion(func(s, in expr) expr { return s.Mul(p.k).Add(in).Sqrt() }, p.d)
	}},
	{"wide scan", func(p doses) expr {
		weights := ad.Const(1).Broadcast(60).CumSum().Mul(p.k).Scale(0.01)
		return ad.Scan(func(s expr, in ...expr) expr { return s.Mul(weights).Add(in[0]).Sqrt() }, num(0).Broadcast(60), p.d).Col(50)
	}},
	{"dense scan", func(p doses) expr {
		weights := ad.Const(1).Broadcast(144).CumSum().Reshape(12, 12).Mul(p.k).Scale(0.001)
		return ad.Scan(func(s expr, in ...expr) expr { return weights.MatMul(s).Add(in[0]).Sqrt() }, num(0).Broadcast(12), p.d).Col(5)
	}},
	{"Hill in a scan", func(p doses) expr {
		return recursion(func(s, in expr) expr { return p.k.Div(s.Add(in)).Pow(p.h).Shift(1).Pow(num(-1)) }, p.d)
	}},
	{"hinge", func(p doses) expr { return p.d.Sub(p.k.Scale(0.01)).Max(num(0)).Mul(p.h) }},
	{"Where", func(p doses) expr { return ad.Where(p.d.Greater(p.k.Scale(0.01)), p.d.Add(p.k), num(0)).Mul(p.h) }},
	{"indicator", func(p doses) expr { return p.d.Greater(p.k.Scale(0.01)).Mul(p.h) }},
	{"Largest", func(p doses) expr { return ad.Concat(p.d.Mul(p.k).Neg().Largest().Abs(), p.d.Slice(1, ad.End)) }},
	{"Concat", func(p doses) expr { return ad.Concat(num(0), p.v.Gather(p.group).Slice(1, ad.End)) }},
	{"Go loop", func(p doses) expr {
		rows := make([]expr, p.d.Shape()[0])
		for i := range rows {
			rows[i] = p.d.At(i).Mul(p.k)
		}
		return ad.Concat(rows...)
	}},
	{"tunable", func(p doses) expr {
		values, _ := p.d.Eval()
		return ad.Tunable(values).Mul(p.k)
	}},
}

// Each of these keeps 0 at 0, by way of an infinite value or slope.
var steep = []struct {
	name string
	of   func(x expr, p doses) expr
}{
	{"root", func(x expr, _ doses) expr { return x.Sqrt() }},
	{"power", func(x expr, p doses) expr { return x.Div(p.k).Pow(p.h) }},
	{"fixed power", func(x expr, _ doses) expr { return x.Pow(num(0.3)) }},
	{"Hill", func(x expr, p doses) expr { return num(1).Div(p.k.Div(x).Pow(p.h).Shift(1)) }},
	{"Hill by ratio", func(x expr, p doses) expr { return x.Pow(p.h).Div(x.Pow(p.h).Add(p.k.Pow(p.h))) }},
	{"Hill by sigmoid", func(x expr, p doses) expr { return x.Log().Sub(p.k.Log()).Mul(p.h).Sigmoid() }},
	{"negative power", func(x expr, p doses) expr { return x.Pow(p.h.Neg()).Neg().Exp() }},
	{"probit", func(x expr, p doses) expr { return x.Log().Sub(p.k).Div(p.h.Shift(1)).NormalCDF() }},
	{"log probit", func(x expr, p doses) expr { return p.k.Sub(x.Log()).Div(p.h.Shift(1)).LogNormalCDF().Neg() }},
	{"bell", func(x expr, p doses) expr { return x.Log().Sub(p.k).Square().Mul(p.h).Scale(-0.1).Exp() }},
	{"softplus", func(x expr, p doses) expr { return x.Log().Mul(p.h).Softplus() }},
	{"Weibull", func(x expr, p doses) expr { return x.Div(p.k).Pow(p.h).Neg().Log1mExp().Exp() }},
	{"arccosine", func(x expr, _ doses) expr { return x.Neg().Exp().Acos() }},
	{"arctangent", func(x expr, p doses) expr { return ad.Atan2(p.h, p.k.Div(x)) }},
	{"gamma CDF", func(x expr, p doses) expr { return ad.LogGammaP(p.h, x).Exp() }},
	{"gamma tail", func(x expr, p doses) expr { return ad.LogGammaQ(p.h, x).Neg() }},
	{"beta CDF", func(x expr, p doses) expr { return ad.LogBetaI(p.h, p.k, x.Div(x.Shift(1))).Exp() }},
	{"Go function", func(x expr, _ doses) expr {
		return x.Map("cbrt", math.Cbrt, func(v float64) float64 { return 1 / (3 * math.Cbrt(v*v)) })
	}},
}

// randomDoses returns parameters that the compiler may or may not know to be positive.
func randomDoses(r *rand.Rand) (p doses, input expr, point []float64) {
	d := make([]float64, []int{3, 8, 40}[r.IntN(3)])
	for i := 1; i < len(d); i++ {
		if i == len(d)-1 || r.IntN(3) > 0 {
			d[i] = 0.2 + r.Float64()
		}
	}
	input = ad.Input("x", 5)
	x := input
	if r.IntN(2) == 0 {
		x = input.Shift(-1).Exp()
	}
	for range 5 {
		point = append(point, 0.4+r.Float64())
	}
	return doses{ad.Const(d), ad.Const(groups(r, len(d), 3)), x.At(0), x.At(1), x.Slice(2, 5)}, input, point
}

func TestRowsThatNoParameterMovesHaveNoGradient(t *testing.T) {
	r := random(1)
	for _, first := range vanishing {
		for _, second := range steep {
			p, input, point := randomDoses(r)
			name, y := first.name+", "+second.name, second.of(first.of(p), p)
			if third := steep[r.IntN(len(steep))]; r.IntN(2) == 0 {
				name, y = name+", "+third.name, third.of(y, p)
			}
			t.Run(name, func(t *testing.T) {
				loss := y.Sub(ad.Const(normals(random(2), y.Shape()[0]))).Square().Sum()
				values, err := ad.CompileValues([]expr{loss}, input)
				require.NoError(t, err)
				e := values.NewEvaluator()
				want := fd.Gradient(nil, func(x []float64) float64 { return e.Values(x)[0] }, point, &fd.Settings{Formula: sixthOrder})
				_, gradient := gradientAt(compile(t, loss, input), point...)
				requireClose(t, want, gradient, 1e-8)
			})
		}
	}
}

// Here the second row is 0 only by chance, and the slope there is infinite or undefined.
func TestARowThatMovesKeepsItsUndefinedGradient(t *testing.T) {
	x, d := ad.Input("x"), ad.Const([]float64{0, 1, 0, 0, 0, 0})
	for i, y := range []expr{
		x.Mul(d).Sqrt(),
		x.Mul(d).Square().Sqrt(),
		x.Mul(d).Sqrt().Cos(),
		x.Mul(d).Pow(num(0.3)),
		x.Mul(d).Log().Scale(0.5).Exp(),
		ad.StackCols(d, d).MatMul(ad.Concat(x, x.Sin())).Sqrt(),
		x.Mul(d).CumSum().Sqrt(),
		recursion(func(s, in expr) expr { return s.Add(in).Sqrt() }, x.Mul(d)),
	} {
		value, gradient := gradientAt(compile(t, y.Sum(), x), 0)
		assert.False(t, math.IsNaN(value), "case %d", i)
		assert.True(t, math.IsNaN(gradient[0]) || math.IsInf(gradient[0], 0), "case %d gives %v", i, gradient)
	}
}

// The usual spellings do not pay for the stable fallback.
func TestPinsThatTheDataDecideAreFoundInAdvance(t *testing.T) {
	x := ad.Input("x", 5)
	v := x.Exp()
	p := doses{ad.Const([]float64{0, 0, 1, 2, 0, 8}), ad.Const([]int{0, 1, 2, 0, 1, 2}), v.At(0), v.At(1), v.Slice(2, 5)}
	for _, first := range []int{0, 1, 2, 3, 4, 5, 16, 17} {
		for _, second := range steep[:11] {
			e := compile(t, second.of(vanishing[first].of(p), p).Sum(), x).NewEvaluator()
			e.Gradient([]float64{0.1, -0.5, 0.2, 0.3, 0.4}, make([]float64, 5))
			assert.False(t, e.UsedFallback(), fmt.Sprint(vanishing[first].name, ", ", second.name))
		}
	}
}
