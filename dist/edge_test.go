package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Each density is taken with constant arguments, and with all that may vary varying.
func TestDensitiesAtEdges(t *testing.T) {
	lkjAtZero := square(one, zero, zero, one)
	for _, c := range []struct {
		d    Distribution
		x    Expr
		want float64
	}{
		// 0·log 0
		{Beta(1, 1), zero, 0}, {Beta(1, 2), zero, math.Ln2}, {Beta(2, 1), one, math.Ln2}, {Gamma(1, 3), zero, math.Log(3)},
		{Weibull(1, 2), zero, -math.Ln2}, {Dirichlet([]int{1, 2}), lift([]int{0, 1}), math.Ln2}, {Exponential(3), zero, math.Log(3)},
		{Gamma(2, 3), zero, -inf}, {Beta(2, 2), one, -inf}, {Weibull(2, 2), zero, -inf},
		// Zero probability, zero count
		{Multinomial(1, []int{0, 1}), lift([]int{0, 1}), 0}, {Poisson(0), zero, 0}, {NegativeBinomial(0, 2), zero, 0},
		{Bernoulli(0), zero, 0}, {Bernoulli(1), one, 0}, {Binomial(5, 0), zero, 0}, {Binomial(5, 1), lift(5), 0},
		{Binomial(0, 0.3), zero, 0}, {BetaBinomial(0, 2, 3), zero, 0}, {Geometric(1), one, 0}, {Categorical([]int{0, 1}), one, 0},
		{CategoricalLogit([]float64{-inf, 2}), one, 0}, {MultinomialLogit(2, []float64{-inf, 2}), lift([]int{0, 2}), 0},
		{ZeroInflated(0, Poisson(2)), zero, 0}, {ZeroInflated(1, Poisson(2)), zero, -2},
		{Mixture([]int{0, 1}, Poisson(1), Poisson(2)), zero, -2}, {Mixture([]float64{0.5, 0.5}, Poisson(0), Poisson(0)), one, -inf},
		{Mixture([]float64{0.5, 0.5}, LogNormal(0, 1), Exponential(2)), lift(1e-300), 0},
		{Mixture([]float64{0.5, 0.5}, Gamma(2, 1), Laplace(-1, 0.25)), lift(-1), 0},
		{CategoricalLogit(lift([]float64{-inf, 2}).Reshape(1, 2)), lift([]int{0}), -inf}, {CategoricalLogit([]float64{-inf, 2}), zero, -inf},
		// Differences of huge log-gammas, and no jump to the limit
		{NegativeBinomial(30, 1e17), lift(25), -2.97367068143}, {NegativeBinomialLog(math.Log(30), 1e17), lift(25), -2.97367068143},
		{StudentT(1e18, 0, 1), lift(2), -2.9189385332}, {HalfStudentT(1e18, 1), lift(2), math.Ln2 - 2.9189385332},
		{NegativeBinomial(12, 99999), lift(150), -244.189692062}, {NegativeBinomial(12, 100001), lift(150), -244.189693950},
		{Beta(1, 1e17), lift(1e-17), math.Log(1e17) - 1}, {Binomial(1e17, 1e-17), one, -1},
		{Multinomial(1e15, []float64{1, 1e-20}), lift([]float64{1e15 - 1, 1}), math.Log(1e-5)},
		// Overflow on the logit scale
		{BinomialLogit(1, 900), one, 0}, {BinomialLogit(1, 900), zero, -900}, {BernoulliLogit(900), zero, -900},
		// Truncation far in a tail
		{Truncated(Normal(2, 0.02), -10, -1), lift(-3), -19991.0772973}, {Truncated(Normal(-0.5, 0.02), 0, 1), lift(0.005), 0.851242480244},
		{Truncated(Exponential(1), 5000, inf), lift(5001), -1}, {Truncated(Geometric(0.5), 4999.5, inf), lift(5000), -math.Ln2},
		{Truncated(Exponential(2), -inf, inf), zero, math.Ln2}, {Truncated(Poisson(2), 3, 3), lift(3), 0},
		// Log CDF underflow
		{Censored(Normal(0, 1), -45, inf), lift(-45), -1017.22609424},
		// Normalisers
		{LKJCholesky(1), lkjAtZero, -math.Ln2}, {LKJCholesky(4), lkjAtZero, 0.0896121586897},
		// Outside the support
		{Poisson(2), lift(1.5), -inf}, {Categorical([]int{0, 1}), lift(2), -inf}, {Pareto(1, 2), one, -inf},
		{Ordered(Flat()), lift([]int{2, 1}), -inf}, {Dirichlet(1), lift([]float64{0.5, 0.4}), -inf},
		{ZeroSumNormal(1), lift([]int{1, 1}), -inf}, {LKJCholesky(1), square(one, zero, one, one), -inf},
		{Multinomial(2, []float64{0.5, 0.5}), lift([]int{1, 2}), -inf}, {LogNormal(0, 1), zero, -inf}, {InverseGamma(1, 1), zero, -inf},
	} {
		what := fmt.Sprint(c.d.Name(), " at ", eval(t, c.x))
		var v variables
		p := c.d.Args()
		for i, param := range c.d.family.Params {
			if set := param.Domain.set(); set != Count && set != limit && set != logWeight {
				p[i] = v.add(eval(t, p[i]), p[i].Shape()...)
			}
		}
		varying, _ := v.gradient(t, c.d.family.New(p...).LogDensity(c.x).Sum())
		for _, got := range []float64{eval(t, c.d.LogDensity(c.x))[0], varying} {
			assertClose(t, c.want, got, rounding, what)
		}
	}
}

func TestGradientsAtEdges(t *testing.T) {
	for i, c := range []struct {
		d           func(Expr) Distribution
		at, x, want float64
	}{
		{BernoulliLogit[Expr], 30, 1, 9.35762296884e-14},
		{func(v Expr) Distribution { return Bernoulli(v.Sigmoid()) }, 30, 1, 9.35762296884e-14},
		{func(v Expr) Distribution { return Binomial(3, v.Sigmoid()) }, -30, 0, -3 * 9.35762296884e-14},
		{func(v Expr) Distribution { return Poisson(v.Exp()) }, -800, 2, 2},
		{func(v Expr) Distribution { return CategoricalLogit(row(zero, v, lift(-inf))) }, 30, 1, 9.35762296884e-14},
		{func(v Expr) Distribution { return CategoricalLogit(row(zero, v, lift(-inf)).Reshape(1, 3)) }, 30, 1, 9.35762296884e-14},
		{Poisson[Expr], 0, 0, -1},
		{Bernoulli[Expr], 0, 0, -1},
		{func(v Expr) Distribution { return Binomial(4, v) }, 1, 4, 4},
		{func(v Expr) Distribution { return Categorical(weights(v)) }, 0, 1, -1},
		{func(v Expr) Distribution { return Gamma(1, v) }, 2, 0, 0.5},
		{func(v Expr) Distribution { return Weibull(1, v) }, 2, 0, -0.5},
		{func(v Expr) Distribution { return Beta(1, v) }, 2, 0, 0.5},
		// The component that cannot produce x must not pass on its NaN.
		{func(v Expr) Distribution { return Mixture(weights(lift(0.5)), Gamma(v, 1), Normal(v, 1)) }, 2, -1, -3},
		{func(v Expr) Distribution { return Mixture(weights(lift(0.5)), LogNormal(v, 1), Exponential(v)) }, 2, 0, 0.5},
		{func(v Expr) Distribution { return Mixture(weights(lift(0.5)), Uniform(0, v), Exponential(v)) }, 2, 3, -2.5},
	} {
		var v variables
		_, gradient := v.gradient(t, c.d(v.add([]float64{c.at})).LogDensity(lift([]float64{c.x})).Sum())
		assertClose(t, c.want, gradient[0], 0, fmt.Sprint("case ", i))
	}
}

func TestBoundsMayBeInfiniteInSomeRows(t *testing.T) {
	var v variables
	d := Truncated(Normal(v.add([]float64{0}), 1), []float64{0, -inf, -inf}, []float64{inf, 0, inf})
	value, gradient := v.gradient(t, d.LogDensity(lift([]float64{0, 0, 0})).Dot(lift([]int{1, 2, 4})))
	assertClose(t, 3*math.Ln2-7*logSqrt2Pi, value, 0, "value")
	assertClose(t, math.Sqrt(2/math.Pi), gradient[0], 0, "slope")
}

func TestTruncatedNormalMoments(t *testing.T) {
	mean, sd := Truncated(Normal(0, 2), []float64{0, -inf, 1e5}, inf).Moments(zero.Broadcast(3))
	assert.InDeltaSlice(t, []float64{2 * math.Sqrt(2/math.Pi), 0}, eval(t, mean)[:2], rounding)
	assert.InDeltaSlice(t, []float64{2 * math.Sqrt(1-2/math.Pi), 2, math.NaN()}, eval(t, sd), rounding)
}

func TestCrossedBoundsAreNeverFinite(t *testing.T) {
	var v variables
	upper := v.add([]float64{-1})
	for _, d := range []Distribution{
		Uniform(0, upper), Bounded(Flat(), 0, upper), Truncated(Normal(0, 1), 0, upper),
		Mixture([]float64{0.5, 0.5}, Uniform(0, upper), Normal(0, 1)),
	} {
		got, _ := v.gradient(t, d.LogDensityWithin(lift(-0.5)))
		assert.False(t, vec.Finite(got), d.Name())
	}
}

func TestMistakesInArguments(t *testing.T) {
	free, half, eye := autodiff.Input("free"), []float64{0.5, 0.5}, square(one, zero, zero, one)
	n := Normal(0, 1)
	for want, d := range map[string]Distribution{
		"edge_test.go": Normal(0, -1),
		"sigma must be positive and finite, but row 1 is 0": Normal(0, []int{1, 0}),
		"mu must be finite": Normal(inf, 1),
		"mu is a vector of 2 and sigma is a vector of 1": Normal(half, []int{1}),
		"n must be a whole number":                       Binomial(1.5, 0.5),
		"n must be data":                                 Binomial(free, 0.5),
		"p must be a vector, not a scalar":               Categorical(1),
		"p is empty":                                     Categorical([]float64{}),
		"sum to 1, which fails in row 1":                 Categorical(square(one, zero, one, one)),
		"lower bound must be below":                      Uniform(1, 1),
		"but for row 1 it is not":                        Truncated(HalfNormal(1), -2, []int{1, -1}),
		"for the value it is not":                        Truncated(Poisson(1), 1.2, 1.8),
		"cov must be positive definite":                  MvNormal(0, square(one, lift(2), lift(2), one)),
		"cov must be square":                             MvNormal(0, one.Broadcast(2, 3)),
		"lengths differ: mu is a vector of 3":            MvNormal([]int{1, 2, 3}, eye),
		"the same for every matrix":                      LKJCholesky(half),
		"2 weights for 1 components":                     Mixture(half, n),
		"at least one distribution":                      Mixture(half),
		"Mixture: Gamma: alpha must":                     Mixture(half, n, Gamma(0, 1)),
		"before it was given a value":                    Ordered(Distribution{}),
		"only one is discrete":                           Mixture(half, n, Poisson(1)),
		"of different kinds":                             Mixture(half, MvNormal(0, eye), Dirichlet(half)),
		"lengths differ: 2 and 3":                        Mixture(half, Dirichlet(half), Dirichlet([]int{1, 1, 1})),
		"because of its point masses":                    Mixture(half, RightCensored(n, 1), n),
		"Wiener has no distribution function":            Truncated(Wiener(1, 0, 0.5, 0, 0), 0, 1),
		"k and n must be at most total":                  HyperGeometric(5, 6, 2),
		"Flat has no distribution function":              Censored(Flat(), 0, 1),
		"at most 1000":                                   Truncated(CategoricalLogit(make([]float64, 5000)), 1, inf),
		"upper must be data":                             Censored(n, 0, free),
		"censored must be 0 or 1":                        RightCensored(n, 2),
		"cannot be bounded":                              Bounded(Dirichlet(1), 0, 0.5),
		"ordered values must be scalars":                 Ordered(Uniform(0, half)),
		"single numbers, not Poisson":                    Ordered(Poisson(1)),
		"distribution of single numbers":                 ZeroInflated(0.5, Dirichlet(1)),
		"there are 1 emissions":                          HiddenMarkov(half, eye, n),
		"a number or a vector":                           HiddenMarkov(half, eye, LKJCholesky(1), LKJCholesky(1)),
		"cannot start a series":                          GaussianRandomWalk(0, 1, Poisson(1)),
		"MvNormal make a vector of 2":                    AR(0, []int{1, 2, 3}, 1, MvNormal(0, eye)),
		"needs a Rank above 0":                           (&Family{LogDensity: flat.LogDensity, Support: dirichlet.Support}).New(),
		"the family is nil":                              (*Family)(nil).New(),
		"has no LogDensity":                              new(Family).New(),
		"takes 2 arguments, not 0":                       normal.New(),
	} {
		assert.ErrorContains(t, d.Err(), want)
		_, err := d.NewSampler(nil)
		mean, _ := d.Moments(zero)
		for _, err := range []error{err, mean.Err(), d.LogDensity(zero).Err(), d.LogCDF(zero).Err(), d.Check(zero, one)} {
			assert.ErrorContains(t, err, want)
		}
		assert.Empty(t, d.Shape())
	}
}

func TestMistakesInData(t *testing.T) {
	free, half := autodiff.Input("free"), []float64{0.5, 0.5}
	pair := func(a, b float64) Expr { return lift([]float64{a, b}) }
	for want, err := range map[string]error{
		"make a 10×1 matrix, but the value is a vector of 10": Normal(zero.Broadcast(10, 1), 1).Check(zero.Broadcast(10), one),
		"Dirichlet needs a vector":                            Dirichlet(1).Check(one, one),
		"needs a square matrix":                               LKJCholesky(1).Check(one.Broadcast(2, 3), one),
		"at least that many values":                           AR(0, []int{1, 2, 3}, 1, Flat()).LogDensity(pair(1, 2)).Err(),
		"Normal has no labels":                                Normal(0, 1).LabelProbabilities(one).Err(),
		"row 1 is 2, which Bernoulli":                         Bernoulli(free).Check(pair(1, 2), one),
		"row 1 is 4, which Binomial":                          Binomial(3, free).Check(pair(1, 4), one),
		"row 0 is 0.5, which Poisson":                         Poisson(free).Check(pair(0.5, 1), one),
		"row 1 is 2, which Categorical":                       Categorical(weights(free)).Check(pair(1, 2), one),
		"row 1 is 3, which Censored":                          Censored(Normal(free, 1), 0, 2).Check(pair(2, 3), one),
		"row 1 is 0, where the density of LogNormal":          LogNormal(free, 1).Check(pair(1, 0), one),
		"row 1 is 0, where the density of InverseGamma":       InverseGamma(free, 1).Check(pair(1, 0), one),
		"row 1 is 0, where the density of Gamma":              Gamma(free, 1).Check(pair(1, 0), one),
		"row 1 is 0, where the density of Weibull":            Weibull(2, free).Check(pair(1, 0), one),
		"row 0 is 1, where the density of Beta":               Beta(1, free).Check(pair(1, 0), one),
		"row 1 is 1, where the density of NegativeBinomial":   NegativeBinomial(pair(1, 0), free).Check(pair(1, 1), one),
		"row 1 is 0, where the density of Mixture":            Mixture(half, Gamma(free, 1), LogNormal(free, 1)).Check(pair(1, 0), one),
		"row 1 is 0, where the density of RightCensored":      RightCensored(LogNormal(free, 1), pair(1, 0)).Check(pair(0, 0), one),
		"Dirichlet is zero or infinite at row 1":              Dirichlet(free).Check(autodiff.Stack(lift(half), pair(0, 1)), one),
		"row 1 does not sum to 1":                             Dirichlet(free).Check(autodiff.Stack(lift(half), pair(1, 1)), one),
		"row 0 does not sum to n":                             Multinomial(2, half).Check(autodiff.Stack(pair(1, 2), pair(1, 1)), one),
	} {
		assert.ErrorContains(t, err, want)
	}
	assert.NoError(t, Gamma(1, free).Check(pair(1, 0), one))
	assert.NoError(t, Gumbel(free, 1).Check(pair(1, -1e6), one), "only some parameters overflow")
	assert.NoError(t, Uniform(5, free).Check(pair(5, 1e6), one))
}

func TestRefusedDraws(t *testing.T) {
	withoutTails := *vonMises
	withoutTails.LogTails = nil
	free, pair := autodiff.Input("free"), autodiff.Shape{2}
	for want, d := range map[string]Distribution{
		"Flat is improper":          GaussianRandomWalk(0, 1, Flat()),
		"HalfFlat is improper":      Ordered(HalfFlat()),
		"without two finite bounds": Bounded(Flat(), 0, inf),
		"Bounded has no normaliser": Bounded(Normal(free, 1), 0, inf),
		"Ordered has no normaliser": Ordered(Normal(row(free, one), 1)),
		"does not say how":          (&Family{Name: "Own", LogDensity: flat.LogDensity}).New(),
	} {
		_, err := d.NewSampler(pair)
		assert.ErrorContains(t, err, want)
	}
	r, x := rand.New(rand.NewPCG(1, 2)), make([]float64, 2)
	for want, c := range map[string]struct {
		d    Distribution
		args []float64
	}{
		"draws 2 numbers from 1, not 2 from 0": {Poisson(free), nil},
		"mu must be finite and not negative":   {Poisson(free), []float64{math.NaN()}},
		"p must sum to 1":                      {Categorical(row(free, free)), []float64{0.2, 0.2}},
		"lower bound is above":                 {Uniform(0, free), []float64{0, -1}},
		"positive definite":                    {MvNormal(0, square(one, free, free, one)), []float64{0, 1, 2, 2, 1}},
		"no probability between":               {Truncated(Normal(0, 1), 0, free), []float64{0, -1, 0, 1}},
		"too rarely":                           {Ordered(withoutTails.New(lift([]int{1, 0}), lift(1000))), []float64{1, 0, 1000}},
	} {
		sampler, err := c.d.NewSampler(pair)
		require.NoError(t, err)
		assert.ErrorContains(t, sampler.Draw(r, x, c.args), want)
	}
}

func TestLabelProbabilities(t *testing.T) {
	low, high := Bernoulli(0.2), Bernoulli(0.6)
	x := lift([]int{1, 0})
	assert.InDeltaSlice(t, []float64{0.5, 0.5, 6.0 / 7, 1.0 / 7}, eval(t, Mixture([]float64{0.75, 0.25}, low, high).LabelProbabilities(x)), 1e-15)
	assert.InDeltaSlice(t, []float64{0, 1, 5.0 / 9, 4.0 / 9}, eval(t, ZeroInflated(0.5, low).LabelProbabilities(x)), 1e-15)
	assert.InDeltaSlice(t, []float64{0, 1, 1, 0}, eval(t, ZeroInflated(0.5, Exponential(1)).LabelProbabilities(x)), 1e-15)
	// The state never changes, so both steps tell of it: 0.2·0.8 against 0.6·0.4.
	frozen := HiddenMarkov([]float64{0.5, 0.5}, square(one, zero, zero, one), low, high)
	assert.InDeltaSlice(t, []float64{0.4, 0.6, 0.4, 0.6}, eval(t, frozen.LabelProbabilities(x)), 1e-15)
	assert.InDeltaSlice(t, []float64{0.4, 0.6, 0.4, 0.6, 0.1, 0.9, 0.1, 0.9}, eval(t, frozen.LabelProbabilities(square(one, zero, one, one))), 1e-15)
}

// Vectors of independent normals must agree with the same numbers taken one by one.
func TestSeriesOfVectors(t *testing.T) {
	eye, x := square(one, zero, zero, one), lift([]float64{0.5, -1, 2, 0.25, 1, 3}).Reshape(3, 2)
	alternating := HiddenMarkov([]int{1, 0}, eye.OneMinus(), MvNormal(0, eye), MvNormal([]int{1, 2}, eye))
	want := Normal(lift([]int{0, 0, 1, 2, 0, 0}).Reshape(3, 2), 1).LogDensity(x).Sum()
	assert.InDeltaSlice(t, eval(t, want), eval(t, alternating.LogDensity(x)), rounding)
	assert.Len(t, draws(t, alternating, x.Shape(), 1).elements, 6)

	together, apart := AR(0, []float64{0.5, 0.2}, 1, MvNormal(0, eye)), AR(0, []float64{0.5, 0.2}, 1, Normal(0, 1))
	assert.InDeltaSlice(t, eval(t, apart.LogDensity(x.T())), eval(t, together.LogDensity(x.T())), rounding)
	assert.Equal(t, draws(t, apart, autodiff.Shape{2, 3}, 1), draws(t, together, autodiff.Shape{2, 3}, 1))
}
