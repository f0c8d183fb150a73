package formula

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

type expr = autodiff.Expr

// family is a likelihood with its link.
type family struct {
	name string
	// allows tells a possible response, and needs says the same in words.
	allows func(y float64) bool
	needs  string
	// link puts the mean of count responses on the scale of the linear predictor.
	link func(total, count float64) float64
	// leastScale is the least variation to expect on that scale, where the noise
	// of the responses is no guide to it.
	leastScale float64
	extras     []extra
	likelihood func(eta, trials expr, extras []expr) dist.Distribution
}

// extra is a positive parameter of a family, with its default prior.
type extra struct {
	name  string
	prior func(r responseScale) string
}

// logisticSD is that of the noise which a logit link implies.
var logisticSD = math.Pi / math.Sqrt(3)

func isReal(float64) bool    { return true }
func isCount(y float64) bool { return y >= 0 && y == math.Floor(y) }

const counts = "whole numbers that are not negative"

func identityLink(total, count float64) float64 { return total / count }

// Half a count keeps the links of counts finite.
func logCountLink(total, count float64) float64 { return math.Log((total + 0.5) / count) }
func logitCountLink(total, count float64) float64 {
	return math.Log((total + 0.5) / (count - total + 0.5))
}

var sigma = extra{"sigma", func(r responseScale) string { return "HalfStudentT(3, " + rounded(weak*r.spread) + ")" }}

// concentration is a parameter that grows as the noise shrinks. Its prior spans a
// factor of 400 each way from the value that would explain all of the variance.
func concentration(name string, unitVariance func(mean float64) float64) extra {
	return extra{name, func(r responseScale) string {
		guess := math.Log(unitVariance(r.mean) / r.variance)
		if !vec.Finite(guess) {
			guess = 0
		}
		return "LogNormal(" + roundedLike(guess, 3) + ", 3)"
	}}
}

func square(x float64) float64 { return x * x }

var (
	gaussian = &family{
		name: "gaussian", allows: isReal, link: identityLink, extras: []extra{sigma},
		likelihood: func(eta, _ expr, p []expr) dist.Distribution { return dist.Normal(eta, p[0]) },
	}
	student = &family{
		name: "student", allows: isReal, link: identityLink,
		extras:     []extra{sigma, {"nu", func(responseScale) string { return "Gamma(2, 0.1)" }}},
		likelihood: func(eta, _ expr, p []expr) dist.Distribution { return dist.StudentT(p[1], eta, p[0]) },
	}
	bernoulli = &family{
		name: "bernoulli", link: logitCountLink, leastScale: logisticSD,
		allows: func(y float64) bool { return y == 0 || y == 1 }, needs: "0 or 1, or two categories",
		likelihood: func(eta, _ expr, _ []expr) dist.Distribution { return dist.BernoulliLogit(eta) },
	}
	binomial = &family{
		name: "binomial", allows: isCount, needs: counts, link: logitCountLink, leastScale: logisticSD,
		likelihood: func(eta, trials expr, _ []expr) dist.Distribution { return dist.BinomialLogit(trials, eta) },
	}
	poisson = &family{
		name: "poisson", allows: isCount, needs: counts, link: logCountLink, leastScale: 1,
		likelihood: func(eta, _ expr, _ []expr) dist.Distribution { return dist.PoissonLog(eta) },
	}
	negbinomial = &family{
		name: "negbinomial", allows: isCount, needs: counts, link: logCountLink, leastScale: 1,
		extras:     []extra{concentration("alpha", square)},
		likelihood: func(eta, _ expr, p []expr) dist.Distribution { return dist.NegativeBinomialLog(eta, p[0]) },
	}
	gamma = &family{
		name: "gamma", allows: func(y float64) bool { return y > 0 }, needs: "numbers above 0",
		link: func(total, count float64) float64 { return math.Log(total / count) }, leastScale: 1,
		extras:     []extra{concentration("shape", square)},
		likelihood: func(eta, _ expr, p []expr) dist.Distribution { return dist.Gamma(p[0], p[0].Mul(eta.Neg().Exp())) },
	}
	beta = &family{
		name: "beta", allows: func(y float64) bool { return y > 0 && y < 1 }, needs: "numbers strictly between 0 and 1",
		link: func(total, count float64) float64 { return math.Log(total / (count - total)) }, leastScale: logisticSD,
		extras: []extra{concentration("phi", func(mean float64) float64 { return mean * (1 - mean) })},
		likelihood: func(eta, _ expr, p []expr) dist.Distribution {
			return dist.Beta(p[0].Mul(eta.Sigmoid()), p[0].Mul(eta.Neg().Sigmoid()))
		},
	}
	// The cutpoints of ordinal are its one extra value.
	ordinal = &family{
		name: "ordinal", allows: isReal, link: func(_, _ float64) float64 { return 0 }, leastScale: logisticSD,
		likelihood: func(eta, _ expr, p []expr) dist.Distribution { return dist.OrderedLogistic(eta, p[0]) },
	}

	families = []*family{gaussian, student, bernoulli, binomial, poisson, negbinomial, gamma, beta, ordinal}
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

// findFamily returns the named family, if it suits the formula.
func findFamily(name string, f *formula) (*family, error) {
	count := cmp.Or(f.trials, f.failures)
	if name == "" && count != nil {
		return binomial, nil
	}
	for _, fam := range families {
		switch {
		case !strings.EqualFold(fam.name, cmp.Or(name, gaussian.name)):
			continue
		case fam == binomial && count == nil:
			return nil, f.response.errorf("binomial needs the number of trials, as in %v | trials(n); "+
				"for one trial in each row use bernoulli", f.response)
		case fam != binomial && count != nil:
			return nil, count.errorf("only the binomial family has trials, not %s", fam.name)
		case fam == ordinal && !f.fixed.hasIntercept():
			return nil, f.tree.errorf("an ordinal model has cutpoints in place of an intercept, and they cannot be removed")
		}
		return fam, nil
	}
	return nil, fmt.Errorf("no family %q%s", name, display.Suggest(name, Families()))
}

// reserved returns the names of the family's own parameters.
func (f *family) reserved() (names []string) {
	for _, e := range f.extras {
		names = append(names, e.name)
	}
	if f == ordinal {
		names = append(names, cutpointName)
	}
	return names
}
