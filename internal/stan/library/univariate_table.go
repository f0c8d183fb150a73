package library

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// univariates maps Stan's families onto those of package dist.
func univariates() []univariate {
	type params = []bounded
	type args = []value.Expr
	type law = dist.Distribution
	var (
		mu, sigma   = bounded{"mu", finiteReal}, bounded{"sigma", positiveReal}
		alpha, beta = bounded{"alpha", positiveReal}, bounded{"beta", positiveReal}
		nu, phi     = bounded{"nu", positiveReal}, bounded{"phi", positiveReal}
		trials      = bounded{"N", countInt}
		drift       = bounded{"delta", finiteReal}
		halfTurns   = interval{text: "from −π to π", low: -math.Pi, high: math.Pi}
		afterTau    = []ordering{{lesser: "tau", greater: "y", strict: true}}
		atMostN     = []ordering{{lesser: "y", greater: "N"}}
	)
	const noTails = "_cdf _lcdf _lccdf"
	atZero := func(y value.Expr, _ args) value.Expr { return y.Eq(autodiff.Const(0)) }
	atInfiniteMean := func(_ value.Expr, p args) value.Expr { return p[0].Eq(autodiff.Const(math.Inf(1))) }
	return []univariate{
		// On all real numbers.
		{name: "normal", variate: anyReal, params: params{mu, sigma},
			of: func(p args) law { return dist.Normal(p[0], p[1]) }},
		{name: "std_normal", variate: anyReal,
			of: func(p args) law {
				if len(p) > 0 { // the zeros that give its draws their lanes
					return dist.Normal(p[0], 1)
				}
				return dist.Normal(0, 1)
			}},
		{name: "student_t", variate: anyReal, params: params{nu, mu, sigma},
			of: func(p args) law { return dist.StudentT(p[0], p[1], p[2]) }},
		{name: "cauchy", variate: anyReal, params: params{mu, sigma},
			of: func(p args) law { return dist.Cauchy(p[0], p[1]) }},
		{name: "double_exponential", variate: finiteReal, tails: &anyReal, params: params{mu, sigma},
			of: func(p args) law { return dist.Laplace(p[0], p[1]) }},
		{name: "logistic", variate: finiteReal, tails: &anyReal, params: params{mu, sigma},
			of: func(p args) law { return dist.Logistic(p[0], p[1]) }},
		{name: "gumbel", variate: anyReal, params: params{mu, beta},
			of: func(p args) law { return dist.Gumbel(p[0], p[1]) }},
		{name: "skew_normal", variate: anyReal, params: params{{"xi", finiteReal}, {"omega", positiveReal}, {"alpha", finiteReal}},
			of: func(p args) law { return dist.SkewNormal(p[0], p[1], p[2]) }},
		{name: "exp_mod_normal", variate: anyReal, params: params{mu, sigma, {"lambda", positiveReal}},
			of: func(p args) law { return dist.ExGaussian(p[0], p[1], p[2].Reciprocal()) }},
		{name: "skew_double_exponential", variate: anyReal, params: params{mu, sigma, {"tau", zeroToOne}},
			of: func(p args) law { return dist.SkewLaplace(p[0], p[1], p[2]) }},
		{name: "von_mises", variate: finiteReal, tails: &halfTurns, params: params{mu, {"kappa", finiteFrom0}},
			densityAt: principalAngle, drawnAs: aroundMeanAngle,
			of: func(p args) law { return dist.VonMises(p[0], p[1]) }},

		// On positive numbers.
		{name: "lognormal", variate: fromZero, params: params{mu, sigma}, vanishes: atZero,
			of: func(p args) law { return dist.LogNormal(p[0], p[1]) }},
		{name: "exponential", variate: fromZero, params: params{beta},
			of: func(p args) law { return dist.Exponential(p[0]) }},
		{name: "gamma", variate: positiveReal, tails: &fromZero, params: params{alpha, beta},
			of: func(p args) law { return dist.Gamma(p[0], p[1]) }},
		{name: "chi_square", variate: fromZero, params: params{nu},
			of: func(p args) law { return dist.Gamma(p[0].Scale(0.5), 0.5) }},
		{name: "inv_gamma", variate: anyReal, tails: &fromZero, params: params{alpha, beta}, vanishes: atZero,
			of: func(p args) law { return dist.InverseGamma(p[0], p[1]) }},
		{name: "inv_chi_square", variate: anyReal, tails: &fromZero, params: params{nu}, vanishes: atZero,
			of: func(p args) law { return dist.InverseGamma(p[0].Scale(0.5), 0.5) }},
		{name: "scaled_inv_chi_square", variate: anyReal, tails: &fromZero, params: params{nu, sigma}, vanishes: atZero,
			of: func(p args) law { // a negative sigma keeps its sign, and so stays outside the domain
				return dist.InverseGamma(p[0].Scale(0.5), p[0].Scale(0.5).Mul(p[1].Mul(p[1].Abs())))
			}},
		{name: "weibull", variate: finiteReal, tails: &fromZero, params: params{alpha, sigma},
			of: func(p args) law { return dist.Weibull(p[0], p[1]) }},
		{name: "frechet", variate: aboveZero, params: params{alpha, sigma},
			of: func(p args) law { return dist.Frechet(p[0], p[1]) }},
		{name: "loglogistic", variate: positiveReal, tails: &fromZero, params: params{alpha, beta}, lacks: "_lcdf _lccdf",
			of: func(p args) law { return dist.LogLogistic(p[1], p[0]) }},
		{name: "rayleigh", variate: aboveZero, tails: &fromZero, params: params{sigma},
			of: func(p args) law { return dist.Weibull(2, p[0].Scale(math.Sqrt2)) }},
		{name: "pareto", variate: anyReal, tails: &fromZero, params: params{{"y_min", positiveReal}, alpha},
			of: func(p args) law { return dist.Pareto(p[1], p[0]) }},
		{name: "pareto_type_2", variate: anyReal, params: params{mu, {"lambda", positiveReal}, alpha},
			orderings: []ordering{{lesser: "mu", greater: "y"}},
			of:        func(p args) law { return dist.Lomax(p[0], p[1], p[2]) }},
		{name: "wiener", variate: aboveZero, params: params{alpha, {"tau", positiveReal}, {"beta", zeroToOne}, drift},
			orderings: afterTau, lacks: noTails + " _rng", densityAt: upperResponse,
			of: func(p args) law { return dist.Wiener(p[0], p[1], p[2], p[3], 0) }},
		{name: "wiener", variate: positiveReal, params: params{alpha, {"tau", finiteFrom0}, {"beta", insideZeroOne}, drift, {"var_delta", finiteFrom0}},
			orderings: afterTau, lacks: noTails + " _rng", densityAt: upperResponse, overloads: "T=real|vector: T, T, T, T, T, T => real",
			of: func(p args) law { return dist.Wiener(p[0], p[1], p[2], p[3], p[4]) }},

		// On an interval.
		{name: "beta", variate: zeroToOne, params: params{alpha, beta},
			of: func(p args) law { return dist.Beta(p[0], p[1]) }},
		{name: "beta_proportion", variate: zeroToOne, params: params{{"mu", insideZeroOne}, {"kappa", positiveReal}}, lacks: "_cdf",
			of: func(p args) law { return dist.Beta(p[0].Mul(p[1]), p[0].OneMinus().Mul(p[1])) }},
		{name: "uniform", variate: anyReal, params: params{{"alpha", finiteReal}, {"beta", finiteReal}},
			orderings: []ordering{{lesser: "alpha", greater: "beta", strict: true}},
			// Stan's tails treat a value above the interval as one below it.
			tailsAt: func(y value.Expr, p args) value.Expr { return autodiff.Where(y.Greater(p[1]), p[0], y) },
			of:      func(p args) law { return dist.Uniform(p[0], p[1]) }},

		// On integers.
		{name: "bernoulli", variate: binaryInt, params: params{{"theta", zeroToOne}},
			of: func(p args) law { return dist.Bernoulli(p[0]) }},
		{name: "bernoulli_logit", variate: binaryInt, params: params{{"alpha", anyReal}}, lacks: noTails,
			of: func(p args) law { return dist.BernoulliLogit(p[0]) }},
		{name: "binomial", variate: countInt, params: params{trials, {"theta", zeroToOne}}, orderings: atMostN,
			of: func(p args) law { return dist.Binomial(p[0], p[1]) }},
		{name: "binomial_logit", variate: countInt, params: params{trials, {"alpha", finiteReal}}, orderings: atMostN, lacks: noTails + " _rng",
			of: func(p args) law { return dist.BinomialLogit(p[0], p[1]) }},
		{name: "beta_binomial", variate: anyInt, params: params{trials, alpha, beta},
			of: func(p args) law { return dist.BetaBinomial(p[0], p[1], p[2]) }},
		{name: "poisson", variate: countInt, params: params{{"lambda", fromZero}}, vanishes: atInfiniteMean,
			of: func(p args) law { return dist.Poisson(p[0]) }},
		{name: "poisson_log", variate: countInt, params: params{{"alpha", anyReal}}, vanishes: atInfiniteMean, lacks: noTails,
			of: func(p args) law { return dist.PoissonLog(p[0]) }},
		{name: "neg_binomial", variate: countInt, params: params{alpha, beta},
			of: func(p args) law { return dist.NegativeBinomial(p[0].Div(p[1]), p[0]) }},
		{name: "neg_binomial_2", variate: countInt, params: params{{"mu", positiveReal}, phi},
			of: func(p args) law { return dist.NegativeBinomial(p[0], p[1]) }},
		{name: "neg_binomial_2_log", variate: countInt, params: params{{"eta", finiteReal}, phi}, lacks: noTails,
			of: func(p args) law { return dist.NegativeBinomialLog(p[0], p[1]) }},
		{name: "beta_neg_binomial", variate: countInt, params: params{{"r", positiveReal}, alpha, beta},
			of: func(p args) law { return dist.BetaNegativeBinomial(p[0], p[1], p[2]) }},
		{name: "yule_simon", variate: naturalInt, params: params{alpha},
			of: func(p args) law { return dist.YuleSimon(p[0]) }},
		{name: "hypergeometric", variate: countInt, params: params{trials, {"a", countInt}, {"b", countInt}},
			confined: true, lacks: noTails, overloads: "int, int, int, int => real",
			of: func(p args) law { return dist.HyperGeometric(p[1].Add(p[2]), p[1], p[0]) }},
		{name: "discrete_range", variate: anyInt, params: params{{"l", anyInt}, {"u", anyInt}},
			orderings: []ordering{{lesser: "l", greater: "u"}},
			of:        func(p args) law { return dist.DiscreteUniform(p[0], p[1]) }},
	}
}

var (
	// principalAngle takes an angle to its equal from −π to π.
	principalAngle = unaryOp(
		func(y value.Expr) value.Expr { return autodiff.Atan2(y.Sin(), y.Cos()) },
		func(y float64) float64 { return math.Remainder(y, 2*math.Pi) })
	// upperResponse refuses the negative times by which package dist gives the other response.
	upperResponse = unaryOp(
		func(y value.Expr) value.Expr { return requiring(y, fromZero.admits(y)) },
		func(y float64) float64 { return y })
)

// aroundMeanAngle moves an angle to within π of mu mod 2π.
func aroundMeanAngle(y value.Expr, p []value.Expr) value.Expr {
	const turn = 2 * math.Pi
	modTurn := func(x value.Expr) value.Expr { return x.Sub(x.Scale(1 / turn).Floor().Scale(turn)) }
	return modTurn(p[0]).Add(modTurn(y.Sub(p[0]).Shift(math.Pi))).Shift(-math.Pi)
}

// defineWienerVariants adds the overloads that integrate over the start and the delay, to refuse them,
// and the one that sets a precision, which the density always meets.
func defineWienerVariants() {
	const name, six = "wiener_lpdf", "T=real|vector: T, T, T, T, T, T"
	density := univariateNamed("wiener").density(name)
	define(name, six+", real => real", func(m value.Machine, args []value.Value) value.Value { return density(m, args[:6]) })
	define(name, six+", T, T => real; "+six+", T, T, real => real", func(value.Machine, []value.Value) value.Value {
		value.Fail("%s is not supported with var_beta and var_tau", name)
		return value.Value{}
	})
	leaveOut("wiener_lcdf_unnorm wiener_lccdf_unnorm", "of the Wiener distribution, only the density is implemented")
}
