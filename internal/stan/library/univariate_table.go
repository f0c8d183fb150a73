package library

import (
	"math"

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
		atMostN     = []ordering{{lesser: "y", greater: "N"}}
	)
	const noTails = "_cdf _lcdf _lccdf"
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
		{name: "double_exponential", variate: anyReal, params: params{mu, sigma},
			of: func(p args) law { return dist.Laplace(p[0], p[1]) }},
		{name: "logistic", variate: anyReal, params: params{mu, sigma},
			of: func(p args) law { return dist.Logistic(p[0], p[1]) }},
		{name: "gumbel", variate: anyReal, params: params{mu, beta},
			of: func(p args) law { return dist.Gumbel(p[0], p[1]) }},
		{name: "skew_normal", variate: anyReal, params: params{{"xi", finiteReal}, {"omega", positiveReal}, {"alpha", finiteReal}},
			of: func(p args) law { return dist.SkewNormal(p[0], p[1], p[2]) }},

		// On positive numbers.
		{name: "lognormal", variate: fromZero, params: params{mu, sigma},
			of: func(p args) law { return dist.LogNormal(p[0], p[1]) }},
		{name: "exponential", variate: fromZero, params: params{beta},
			of: func(p args) law { return dist.Exponential(p[0]) }},
		{name: "gamma", variate: fromZero, params: params{alpha, beta},
			of: func(p args) law { return dist.Gamma(p[0], p[1]) }},
		{name: "chi_square", variate: fromZero, params: params{nu},
			of: func(p args) law { return dist.Gamma(p[0].Scale(0.5), 0.5) }},
		{name: "inv_gamma", variate: anyReal, tails: &fromZero, params: params{alpha, beta},
			of: func(p args) law { return dist.InverseGamma(p[0], p[1]) }},
		{name: "inv_chi_square", variate: anyReal, tails: &fromZero, params: params{nu},
			of: func(p args) law { return dist.InverseGamma(p[0].Scale(0.5), 0.5) }},
		{name: "scaled_inv_chi_square", variate: anyReal, tails: &fromZero, params: params{nu, sigma},
			of: func(p args) law { // a negative sigma keeps its sign, and so stays outside the domain
				return dist.InverseGamma(p[0].Scale(0.5), p[0].Scale(0.5).Mul(p[1].Mul(p[1].Abs())))
			}},
		{name: "weibull", variate: finiteReal, tails: &fromZero, params: params{alpha, sigma},
			of: func(p args) law { return dist.Weibull(p[0], p[1]) }},
		{name: "rayleigh", variate: aboveZero, tails: &fromZero, params: params{sigma},
			of: func(p args) law { return dist.Weibull(2, p[0].Scale(math.Sqrt2)) }},
		{name: "pareto", variate: anyReal, tails: &fromZero, params: params{{"y_min", positiveReal}, alpha},
			of: func(p args) law { return dist.Pareto(p[1], p[0]) }},

		// On an interval.
		{name: "beta", variate: zeroToOne, params: params{alpha, beta},
			of: func(p args) law { return dist.Beta(p[0], p[1]) }},
		{name: "beta_proportion", variate: zeroToOne, params: params{{"mu", insideZeroOne}, {"kappa", positiveReal}}, lacks: "_cdf",
			of: func(p args) law { return dist.Beta(p[0].Mul(p[1]), p[0].OneMinus().Mul(p[1])) }},
		{name: "uniform", variate: anyReal, params: params{{"alpha", finiteReal}, {"beta", finiteReal}},
			orderings: []ordering{{lesser: "alpha", greater: "beta", strict: true}},
			of:        func(p args) law { return dist.Uniform(p[0], p[1]) }},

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
		{name: "poisson", variate: countInt, params: params{{"lambda", fromZero}},
			of: func(p args) law { return dist.Poisson(p[0]) }},
		{name: "poisson_log", variate: countInt, params: params{{"alpha", anyReal}}, lacks: noTails,
			of: func(p args) law { return dist.PoissonLog(p[0]) }},
		{name: "neg_binomial", variate: countInt, params: params{alpha, beta},
			of: func(p args) law { return dist.NegativeBinomial(p[0].Div(p[1]), p[0]) }},
		{name: "neg_binomial_2", variate: countInt, params: params{{"mu", positiveReal}, phi},
			of: func(p args) law { return dist.NegativeBinomial(p[0], p[1]) }},
		{name: "neg_binomial_2_log", variate: countInt, params: params{{"eta", finiteReal}, phi}, lacks: noTails,
			of: func(p args) law { return dist.NegativeBinomialLog(p[0], p[1]) }},
	}
}
