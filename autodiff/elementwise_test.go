package autodiff_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mathext"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

func lgamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func phi(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// within returns n numbers that are spread over (0.1, 0.9), away from each other's ties.
func within(n int, seed uint64) []float64 {
	r, values := random(seed), make([]float64, n)
	for i := range values {
		values[i] = 0.1 + 0.04*float64(r.IntN(20)) + 0.01*float64(seed)
	}
	return values
}

func TestUnaryFunctions(t *testing.T) {
	cases := map[string]struct {
		f    func(expr) expr
		want func(float64) float64
	}{
		"Neg": {expr.Neg, func(x float64) float64 { return -x }}, "Square": {expr.Square, func(x float64) float64 { return x * x }},
		"Sqrt": {expr.Sqrt, math.Sqrt}, "Exp": {expr.Exp, math.Exp}, "Expm1": {expr.Expm1, math.Expm1},
		"Log": {expr.Log, math.Log}, "Log1p": {expr.Log1p, math.Log1p}, "Sigmoid": {expr.Sigmoid, sigmoid},
		"Sin": {expr.Sin, math.Sin}, "Cos": {expr.Cos, math.Cos}, "Tan": {expr.Tan, math.Tan},
		"Asin": {expr.Asin, math.Asin}, "Acos": {expr.Acos, math.Acos}, "Atan": {expr.Atan, math.Atan},
		"Sinh": {expr.Sinh, math.Sinh}, "Cosh": {expr.Cosh, math.Cosh}, "Tanh": {expr.Tanh, math.Tanh},
		"Erf": {expr.Erf, math.Erf}, "Erfc": {expr.Erfc, math.Erfc}, "NormalCDF": {expr.NormalCDF, phi},
		"Lgamma":       {expr.Lgamma, lgamma},
		"Abs":          {func(x expr) expr { return x.Shift(-0.5).Abs() }, func(x float64) float64 { return math.Abs(x - 0.5) }},
		"Floor":        {func(x expr) expr { return x.Shift(0.5).Floor() }, func(x float64) float64 { return math.Floor(x + 0.5) }},
		"Log1mExp":     {func(x expr) expr { return x.Neg().Log1mExp() }, func(x float64) float64 { return math.Log(1 - math.Exp(-x)) }},
		"Softplus":     {expr.Softplus, func(x float64) float64 { return math.Log(1 + math.Exp(x)) }},
		"LogSigmoid":   {expr.LogSigmoid, func(x float64) float64 { return math.Log(sigmoid(x)) }},
		"Logit":        {expr.Logit, func(x float64) float64 { return math.Log(x / (1 - x)) }},
		"LogNormalCDF": {expr.LogNormalCDF, func(x float64) float64 { return math.Log(phi(x)) }},
		"Digamma": { // gonum's is good to 1e-12 only for larger arguments
			func(x expr) expr { return x.Shift(30).Digamma() }, func(x float64) float64 { return mathext.Digamma(x + 30) },
		},
		"LogBesselI0": {expr.LogBesselI0, func(x float64) float64 {
			sum, term := 1.0, 1.0
			for k := 1.0; k < 20; k++ {
				term *= x * x / 4 / (k * k)
				sum += term
			}
			return math.Log(sum)
		}},
		"Map": {func(x expr) expr { return x.Map("j0", math.J0, func(x float64) float64 { return -math.J1(x) }) }, math.J0},

		// Each of these is rewritten.
		"log exp":         {func(x expr) expr { return x.Exp().Scale(3).Log() }, func(x float64) float64 { return x + math.Log(3) }},
		"log of quotient": {func(x expr) expr { return x.Exp().Div(x.Sigmoid()).Log() }, func(x float64) float64 { return x - math.Log(sigmoid(x)) }},
		"log sqrt":        {func(x expr) expr { return x.Sqrt().Log() }, func(x float64) float64 { return math.Log(x) / 2 }},
		"exp log":         {func(x expr) expr { return x.Square().Log().Exp() }, func(x float64) float64 { return x * x }},
		"log(1+exp)":      {func(x expr) expr { return x.Exp().Shift(1).Log() }, func(x float64) float64 { return math.Log(1 + math.Exp(x)) }},
		"1/(1+exp)":       {func(x expr) expr { return num(1).Div(x.Exp().Shift(1)) }, func(x float64) float64 { return sigmoid(-x) }},
		"1-sigmoid":       {func(x expr) expr { return num(1).Sub(x.Sigmoid()) }, func(x float64) float64 { return sigmoid(-x) }},
		"log1p(-sigmoid)": {func(x expr) expr { return x.Sigmoid().Neg().Log1p() }, func(x float64) float64 { return math.Log(sigmoid(-x)) }},
		"like terms":      {func(x expr) expr { return x.Scale(3).Sub(x) }, func(x float64) float64 { return 2 * x }},
		"square of root":  {func(x expr) expr { return x.Exp().Sqrt().Square() }, math.Exp},
		"1/(1/x)":         {func(x expr) expr { return num(1).Div(num(1).Div(x)) }, func(x float64) float64 { return x }},
		"over exp":        {func(x expr) expr { return x.Div(x.Exp()) }, func(x float64) float64 { return x / math.Exp(x) }},
		"power of 2":      {func(x expr) expr { return num(2).Pow(x) }, math.Exp2},
		"power of exp":    {func(x expr) expr { return x.Exp().Pow(x) }, func(x float64) float64 { return math.Exp(x * x) }},
		"known sign":      {func(x expr) expr { return ad.Where(x.Exp().GreaterEq(num(0)), x.Square().Abs(), x) }, func(x float64) float64 { return x * x }},
	}
	for _, p := range []float64{-3, -1, 0, 0.5, 1, 2, 3, 7, 2.5} {
		c := cases["Neg"]
		c.f, c.want = func(x expr) expr { return x.Shift(1).Pow(num(p)) }, func(x float64) float64 { return math.Pow(x+1, p) }
		cases[fmt.Sprint("power ", p)] = c
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			for _, size := range [][]int{nil, {11}} {
				x := ad.Input("x", size...)
				requireMatches(t, within(x.Shape().Size(), 1), func(x []float64) []float64 {
					y := make([]float64, len(x))
					for i := range y {
						y[i] = c.want(x[i])
					}
					return y
				}, c.f(x), x)
			}
		})
	}
}

func TestBinaryFunctions(t *testing.T) {
	cases := map[string]struct {
		f    func(a, b expr) expr
		want func(a, b float64) float64
	}{
		"Add": {expr.Add, func(a, b float64) float64 { return a + b }}, "Sub": {expr.Sub, func(a, b float64) float64 { return a - b }},
		"Mul": {expr.Mul, func(a, b float64) float64 { return a * b }}, "Div": {expr.Div, func(a, b float64) float64 { return a / b }},
		"Pow": {expr.Pow, math.Pow}, "Max": {expr.Max, math.Max}, "Min": {expr.Min, math.Min}, "Atan2": {ad.Atan2, math.Atan2},
		"MulOrZero": {func(a, b expr) expr { return a.MulOrZero(b.Log()) }, func(a, b float64) float64 { return a * math.Log(b) }},
		"Less":      {expr.Less, func(a, b float64) float64 { return truth(a < b) }},
		"LessEq":    {expr.LessEq, func(a, b float64) float64 { return truth(a <= b) }},
		"Greater":   {expr.Greater, func(a, b float64) float64 { return truth(a > b) }},
		"GreaterEq": {expr.GreaterEq, func(a, b float64) float64 { return truth(a >= b) }},
		"Eq":        {expr.Eq, func(a, b float64) float64 { return truth(a == b) }},
		"Where": {
			func(a, b expr) expr { return ad.Where(a.Less(b), b.Sub(a).Sqrt().Scale(0).Add(a.Exp()), b.Square()) },
			func(a, b float64) float64 { return truth(a < b)*math.Exp(a) + truth(a >= b)*b*b },
		},
		"Pow of a positive": {func(a, b expr) expr { return a.Square().Pow(b) }, func(a, b float64) float64 { return math.Pow(a*a, b) }},
		"LogAddExp":         {expr.LogAddExp, func(a, b float64) float64 { return math.Log(math.Exp(a) + math.Exp(b)) }},
		"LogBeta":           {ad.LogBeta, mathext.Lbeta},
		"LogGammaRatio":     {ad.LogGammaRatio, func(a, k float64) float64 { return lgamma(a+k) - lgamma(a) - k*math.Log(a) }},
		"LogGammaP":         {ad.LogGammaP, func(a, x float64) float64 { return math.Log(mathext.GammaIncReg(a, x)) }},
		"LogGammaQ":         {ad.LogGammaQ, func(a, x float64) float64 { return math.Log(mathext.GammaIncRegComp(a, x)) }},
		"LogBetaI": {
			func(a, b expr) expr { return ad.LogBetaI(a, a.Add(b), b) },
			func(a, b float64) float64 { return math.Log(mathext.RegIncBeta(a, a+b, b)) },
		},
		"LogSkewNormalCDF": {ad.LogSkewNormalCDF, func(z, skew float64) float64 {
			owensT := quad.Fixed(func(x float64) float64 { return math.Exp(-z*z*(1+x*x)/2) / (1 + x*x) }, 0, skew, 30, nil, 0)
			return math.Log(phi(z) - owensT/math.Pi)
		}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			for _, sizes := range [][2][]int{{nil, nil}, {nil, {11}}, {{11}, nil}, {{11}, {11}}} {
				a, b := ad.Input("a", sizes[0]...), ad.Input("b", sizes[1]...)
				m, n := a.Shape().Size(), b.Shape().Size()
				requireMatches(t, append(within(m, 1), within(n, 3)...), func(x []float64) []float64 {
					y := make([]float64, max(m, n))
					for i := range y {
						y[i] = c.want(x[i%m], x[m+i%n])
					}
					return y
				}, c.f(a, b), a, b)
			}
		})
	}
}

func TestGradientsAtEdges(t *testing.T) {
	zero := num(0)
	cases := map[string]struct {
		f                   func(expr) expr
		at, value, gradient float64
	}{
		"x² at 0":              {func(x expr) expr { return x.Pow(num(2)) }, 0, 0, 0},
		"x¹ at 0":              {func(x expr) expr { return x.Pow(num(1)) }, 0, 0, 1},
		"x⁰ at 0":              {func(x expr) expr { return x.Pow(zero) }, 0, 1, 0},
		"varying x⁰ at 0":      {func(x expr) expr { return x.Pow(x.Floor()) }, 0, 1, 0},
		"varying x¹ at 0":      {func(x expr) expr { return x.Pow(x.Floor().Shift(1)) }, 0, 0, 1},
		"0ᵖ at 2":              {func(p expr) expr { return zero.Pow(p) }, 2, 0, 0},
		"branch not taken":     {func(x expr) expr { return ad.Where(x.Greater(zero), x.Sqrt(), zero) }, -1, 0, 0},
		"deep branch":          {func(x expr) expr { return ad.Where(x.Greater(zero), x.Log().Exp().Mul(x.Sqrt()), x) }, -1, -1, 1},
		"overflow not taken":   {func(x expr) expr { return ad.Where(x.Less(num(700)), x.Exp(), x) }, 900, 900, 1},
		"smaller not taken":    {func(x expr) expr { return x.Sqrt().Max(num(1)) }, 0, 1, 0},
		"zero times log 0":     {func(x expr) expr { return zero.MulOrZero(x.Log()) }, 0, 0, 0},
		"log sigmoid far out":  {expr.LogSigmoid, 30, -9.357622968839737e-14, 9.357622968839299e-14},
		"log sigmoid overflow": {expr.LogSigmoid, -900, -900, 1},
		"tanh far out":         {expr.Tanh, 30, 1, 4 * math.Exp(-60)},
		"one term is −∞":       {func(x expr) expr { return x.LogAddExp(num(math.Inf(-1))) }, 3, 3, 1},
	}
	for name, c := range cases {
		for _, n := range []int{1, 20} {
			x, point := ad.Input("x", n), slices.Repeat([]float64{c.at}, n)
			value, gradient := gradientAt(compile(t, c.f(x).Expand(x).Mean(), x), point...)
			assert.InDelta(t, c.value, value, 1e-14*math.Abs(c.value), name)
			assert.InDelta(t, c.gradient, gradient[0]*float64(n), 1e-14*math.Abs(c.gradient), name)
		}
	}
}

func TestUnusedElementsDoNotSpoilTheGradient(t *testing.T) {
	x := ad.Input("x", 6)
	point := []float64{4, 0, -1, 9, 0, 0}
	for name, used := range map[string]expr{
		"At":     x.Sqrt().At(0).Add(x.Sqrt().At(3)),
		"Gather": x.Sqrt().Gather(ad.Const([]int{3, 0, 0, 3, 3, 0, 0, 3})).Sum().Scale(0.25),
		"weight": ad.Const([]int{1, 0, 0, 1, 0, 0}).MulOrZero(x.Sqrt()).Sum(),
	} {
		value, gradient := gradientAt(compile(t, used, x), point...)
		assert.InDelta(t, 5, value, 1e-15, name)
		assert.InDeltaSlice(t, []float64{0.25, 0, 0, 1.0 / 6, 0, 0}, gradient, 1e-15, name)
	}
}

func TestLogBetaGradientWithOneHugeArgument(t *testing.T) {
	a, b := ad.Input("a"), ad.Input("b")
	_, gradient := gradientAt(compile(t, ad.LogBeta(a, b), a, b), 3, 1e14)
	const digamma3 = 1.5 - 0.5772156649015329
	assert.InEpsilonSlice(t, []float64{digamma3 - math.Log(1e14), -3e-14}, gradient, 1e-12)
}
