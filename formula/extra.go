package formula

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// extra is a family's own parameter. It is one number, unless it has a formula.
type extra struct {
	name string
	// alias is brms's name, if that differs.
	alias string
	role  role
	// prior is the default for one number.
	prior func(r responseScale) string
	// fromLinear inverts its link. On that scale, it is expected within some times spread of centre.
	fromLinear func(eta expr) expr
	centre     func(r responseScale) float64
	spread     float64
}

func (e extra) names() []string {
	if e.alias == "" {
		return []string{e.name}
	}
	return []string{e.name, e.alias}
}

// logSpread gives an intercept on the log scale a prior sd of 3: a factor of 400 at two sds.
const logSpread = 3 / weak

var (
	sigma = extra{
		name: "sigma", role: positive, fromLinear: expr.Exp, spread: logSpread,
		prior: func(r responseScale) string { return "HalfStudentT(3, " + rounded(weak*r.spread) + ")" },
		centre: func(r responseScale) float64 {
			if r.noise <= negligible*r.spread {
				return math.Log(r.spread)
			}
			return math.Log(r.noise)
		},
	}
	// As in brms, nu is over 1. Below that there is no mean, and a few rows on one line can take sigma to 0.
	degreesOfFreedom = extra{
		name: "nu", role: positive, fromLinear: func(eta expr) expr { return eta.Exp().Shift(1) }, spread: 0.5,
		prior:  func(responseScale) string { return "Truncated(Gamma(2, 0.1), 1, Inf)" },
		centre: func(responseScale) float64 { return 2.5 },
	}
	dispersion = func() extra {
		e := concentration("alpha", square)
		e.alias = "shape"
		return e
	}()
	// A Weibull's coefficient of variation is near 1/shape.
	weibullShape = logNormalAbout("shape", func(r responseScale) float64 { return r.mean / math.Sqrt(r.variance) })

	zeroInflation = chanceOfZero("zi")
	hurdle        = chanceOfZero("hu")
)

// concentration is a parameter that grows as the noise shrinks. Its prior is about
// the value that would explain all of the variance.
func concentration(name string, unitVariance func(mean float64) float64) extra {
	return logNormalAbout(name, func(r responseScale) float64 { return unitVariance(r.mean) / r.variance })
}

func logNormalAbout(name string, guess func(r responseScale) float64) extra {
	centre := func(r responseScale) float64 {
		if centre := math.Log(guess(r)); vec.Finite(centre) {
			return centre
		}
		return 0
	}
	return extra{
		name: name, role: positive, fromLinear: expr.Exp, centre: centre, spread: logSpread,
		prior: func(r responseScale) string { return "LogNormal(" + roundedLike(centre(r), 3) + ", 3)" },
	}
}

// chanceOfZero has a narrower prior than a mean does, because data seldom tell a small chance from none.
func chanceOfZero(name string) extra {
	return extra{
		name: name, role: probability, fromLinear: expr.Sigmoid, spread: 1,
		prior:  func(responseScale) string { return "Beta(1, 1)" },
		centre: func(responseScale) float64 { return 0 },
	}
}

// isOneUnknown reports whether neither a formula nor the data give a parameter.
func (d *Design) isOneUnknown(e extra) bool {
	return d.formula.estimates(e) && !d.formula.predicts(e.name)
}
