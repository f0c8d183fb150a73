package formula

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

type expr = autodiff.Expr

// family is a likelihood with its link.
type family struct {
	name string
	// allows tells a possible response, and needs says the same in words.
	allows func(y float64) bool
	needs  string
	// link puts the mean of count responses on the scale of the linear predictor.
	link     func(total, count float64) float64
	linkName string
	// leastScale is the least variation to expect on that scale, where the noise
	// of the responses is no guide to it.
	leastScale float64
	extras     []extra
	likelihood func(o outcome) dist.Distribution
}

func isReal(float64) bool    { return true }
func isCount(y float64) bool { return y >= 0 && y == math.Floor(y) }

const counts = "whole numbers that are not negative"

func identityLink(total, count float64) float64 { return total / count }

// Half a count keeps the links of counts finite.
func logCountLink(total, count float64) float64 { return math.Log((total + 0.5) / count) }
func logitCountLink(total, count float64) float64 {
	return math.Log((total + 0.5) / (count - total + 0.5))
}

func square(x float64) float64 { return x * x }

func isPositive(y float64) bool { return y > 0 }

func logLink(total, count float64) float64 { return math.Log(total / count) }
func noLink(_, _ float64) float64          { return 0 }

const positives = "numbers above 0"

var (
	gaussian = &family{
		name: "gaussian", allows: isReal, link: identityLink, linkName: "identity", extras: []extra{sigma},
		likelihood: func(o outcome) dist.Distribution { return dist.Normal(o.eta, o.extras[0]) },
	}
	student = &family{
		name: "student", allows: isReal, link: identityLink, linkName: "identity", extras: []extra{sigma, degreesOfFreedom},
		likelihood: func(o outcome) dist.Distribution { return dist.StudentT(o.extras[1], o.eta, o.extras[0]) },
	}
	bernoulli = &family{
		name: "bernoulli", link: logitCountLink, linkName: "logit",
		allows: func(y float64) bool { return y == 0 || y == 1 }, needs: "0 or 1, or two categories",
		likelihood: func(o outcome) dist.Distribution { return dist.BernoulliLogit(o.link.logit(o.eta)) },
	}
	binomial = &family{
		name: "binomial", allows: isCount, needs: counts, link: logitCountLink, linkName: "logit",
		likelihood: func(o outcome) dist.Distribution { return dist.BinomialLogit(o.trials, o.link.logit(o.eta)) },
	}
	poisson = &family{
		name: "poisson", allows: isCount, needs: counts, link: logCountLink, linkName: "log", leastScale: 1,
		likelihood: func(o outcome) dist.Distribution { return dist.PoissonLog(o.eta) },
	}
	negbinomial = &family{
		name: "negbinomial", allows: isCount, needs: counts, link: logCountLink, linkName: "log", leastScale: 1,
		extras:     []extra{dispersion},
		likelihood: func(o outcome) dist.Distribution { return dist.NegativeBinomialLog(o.eta, o.extras[0]) },
	}
	gamma = &family{
		name: "gamma", allows: isPositive, needs: positives, link: logLink, linkName: "log", leastScale: 1,
		extras:     []extra{concentration("shape", square)},
		likelihood: func(o outcome) dist.Distribution { return dist.Gamma(o.extras[0], o.extras[0].Mul(o.eta.Neg().Exp())) },
	}
	// As in brms, the link of lognormal is named for the mean of the log.
	lognormal = &family{
		name: "lognormal", allows: isPositive, needs: positives, link: logLink, linkName: "identity", extras: []extra{sigma},
		likelihood: func(o outcome) dist.Distribution { return dist.LogNormal(o.eta, o.extras[0]) },
	}
	weibull = &family{
		name: "weibull", allows: isPositive, needs: positives, link: logLink, linkName: "log", leastScale: 1,
		extras: []extra{weibullShape}, likelihood: weibullWithMean,
	}
	beta = &family{
		name: "beta", allows: func(y float64) bool { return y > 0 && y < 1 }, needs: "numbers strictly between 0 and 1",
		link: func(total, count float64) float64 { return math.Log(total / (count - total)) }, linkName: "logit", leastScale: logisticSD,
		extras: []extra{concentration("phi", func(mean float64) float64 { return mean * (1 - mean) })},
		likelihood: func(o outcome) dist.Distribution {
			return dist.Beta(o.extras[0].Mul(o.eta.Sigmoid()), o.extras[0].Mul(o.eta.Neg().Sigmoid()))
		},
	}
	// The cutpoints of ordinal are its one extra value.
	ordinal     = &family{name: "ordinal", allows: isReal, link: noLink, linkName: "logit", likelihood: cumulative}
	categorical = &family{
		name: "categorical", allows: isReal, link: noLink, linkName: "logit", leastScale: logisticSD,
		likelihood: func(o outcome) dist.Distribution { return dist.CategoricalLogit(o.eta) },
	}

	zeroInflatedPoisson     = withAddedZeros("zero_inflated_poisson", poisson, zeroInflation)
	zeroInflatedNegbinomial = withAddedZeros("zero_inflated_negbinomial", negbinomial, zeroInflation)
	hurdlePoisson           = withAddedZeros("hurdle_poisson", poisson, hurdle)
	hurdleNegbinomial       = withAddedZeros("hurdle_negbinomial", negbinomial, hurdle)

	families = []*family{
		gaussian, student, bernoulli, binomial, poisson, negbinomial, gamma, beta, ordinal, categorical, lognormal, weibull,
		zeroInflatedPoisson, zeroInflatedNegbinomial, hurdlePoisson, hurdleNegbinomial,
	}
)

const cutpointName = "cutpoint"

// Families returns the names that [Options.Family] may have.
func Families() []string {
	names := make([]string, len(families))
	for i, f := range families {
		names[i] = f.name
	}
	return names
}

// estimates reports whether a parameter of the family is unknown.
func (f *formula) estimates(e extra) bool { return e.name != sigma.name || f.se == nil || f.addsSigma }

func (f *family) hasCategories() bool { return f == ordinal || f == categorical }

func (f *family) isDiscrete() bool { return f.hasCategories() || f == bernoulli || f.needs == counts }

func (f *family) need() string { return "the " + f.name + " family needs " + f.needs }

func (f *family) extraNames() (names []string) {
	for _, e := range f.extras {
		names = append(names, e.name)
	}
	return names
}

// reserved returns the names of the family's own parameters.
func (f *family) reserved() []string {
	if f == ordinal {
		return []string{cutpointName}
	}
	return f.extraNames()
}
