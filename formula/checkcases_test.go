package formula

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/table"
)

// A unit is one simulated row: a normal x, a uniform z, a factor f of three levels, and the
// effects u and v of its group g. A scenario gives its response, and may set w.
type unit struct {
	*rand.Rand
	x, z, f, u, v, w float64
	row              int
}

func (u *unit) eta() float64 { return 0.5*u.x + 0.4*u.z + 0.2*u.f }

func (u *unit) poisson(mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: u}.Rand() }

func (u *unit) gamma(shape float64) float64 {
	return distuv.Gamma{Alpha: shape, Beta: shape, Src: u}.Rand()
}

func (u *unit) student(nu float64) float64 { return u.NormFloat64() / math.Sqrt(u.gamma(nu/2)) }

func (u *unit) logistic() float64 { return math.Log(u.ExpFloat64() / u.ExpFloat64()) }

func (u *unit) chance(p float64) float64 { return indicator(u.Float64() < p) }

func (u *unit) successes(logit float64) (count float64) {
	u.w = float64(5 + u.IntN(20))
	for range int(u.w) {
		count += indicator(logit+u.logistic() > 0)
	}
	return count
}

// until draws again while a value is too low.
func until(least float64, draw func() float64) float64 {
	for {
		if y := draw(); y >= least {
			return y
		}
	}
}

type scenario struct {
	name, formula, family string
	response              func(u *unit) float64
	// fault, unless it is empty, is what should be found in so many rows, and advice is part of its finding.
	fault  check.Kind
	rows   int
	advice string
}

func (s scenario) simulate(t testing.TB, rows int, seed uint64) *table.Table {
	const groupSize = 4
	u := &unit{Rand: rand.New(rand.NewPCG(seed, uint64(rows)))}
	values := newColumns(4, rows)
	var levels, groups []string
	for row := range rows {
		if row%groupSize == 0 {
			u.u, u.v = u.NormFloat64(), u.NormFloat64()
		}
		u.x, u.z, u.f = u.NormFloat64(), 2*u.Float64()-1, float64(row%3)
		u.row = row
		values[0][row] = s.response(u)
		values[1][row], values[2][row], values[3][row] = u.x, u.z, u.w
		levels = append(levels, string(rune('a'+row%3)))
		groups = append(groups, strconv.Itoa(row/groupSize))
	}
	return newTable(t, numbers("y", values[0]...), numbers("x", values[1]...), numbers("z", values[2]...), numbers("w", values[3]...),
		words("f", levels...), words("g", groups...))
}

const additive = "y ~ x + z + f"

func right(name, formula, family string, response func(u *unit) float64) scenario {
	return scenario{name: name, formula: formula, family: family, response: response}
}

var rightModels = []scenario{
	right("gaussian", additive, "", func(u *unit) float64 { return u.eta() + u.NormFloat64() }),
	right("one predictor", "y ~ x", "", func(u *unit) float64 { return 100 + 9*u.x + u.NormFloat64() }),
	right("skewed predictor", "y ~ exp(x)", "", func(u *unit) float64 { return math.Exp(u.x) + u.NormFloat64() }),
	right("a condition", "y ~ z:I(x > 0)", "", func(u *unit) float64 { return u.z*indicator(u.x > 0) + u.NormFloat64() }),
	right("student", additive, "student", func(u *unit) float64 { return u.eta() + u.student(4) }),
	right("bernoulli", additive, "bernoulli", func(u *unit) float64 { return indicator(u.eta()+u.logistic() > 0) }),
	right("rare events", "y ~ x", "bernoulli", func(u *unit) float64 { return indicator(u.x+u.logistic() > 3) }),
	right("probit", additive, "bernoulli(probit)", func(u *unit) float64 { return indicator(u.eta()+u.NormFloat64() > 0) }),
	right("binomial", "y | trials(w) ~ x + z + f", "", func(u *unit) float64 { return u.successes(u.eta() - 1) }),
	right("poisson", additive, "poisson", func(u *unit) float64 { return u.poisson(math.Exp(1 + u.eta())) }),
	right("small counts", additive, "poisson", func(u *unit) float64 { return u.poisson(math.Exp(u.eta() - 1)) }),
	right("large counts", additive, "poisson", func(u *unit) float64 { return u.poisson(math.Exp(9 + u.eta())) }),
	right("negbinomial", additive, "negbinomial", func(u *unit) float64 { return u.poisson(math.Exp(2+u.eta()) * u.gamma(0.7)) }),
	right("gamma", additive, "gamma", func(u *unit) float64 { return math.Exp(u.eta()) * u.gamma(1.5) }),
	right("lognormal", additive, "lognormal", func(u *unit) float64 { return math.Exp(u.eta() + u.NormFloat64()) }),
	right("beta", additive, "beta", func(u *unit) float64 {
		mean := 1 / (1 + math.Exp(-u.eta()))
		return distuv.Beta{Alpha: 9 * mean, Beta: 9 * (1 - mean), Src: u}.Rand()
	}),
	right("ordinal", additive, "ordinal", func(u *unit) float64 { return min(max(math.Ceil(u.eta()+u.logistic()), -1), 2) }),
	right("categorical", "y ~ x + z", "categorical", func(u *unit) float64 {
		a, b, c := u.ExpFloat64(), u.ExpFloat64()*math.Exp(u.x), u.ExpFloat64()*math.Exp(u.z-u.x)
		return indicator(b < min(a, c)) + 2*indicator(c < min(a, b))
	}),
	right("zero-inflated", additive, "zero_inflated_poisson", func(u *unit) float64 { return u.chance(0.7) * u.poisson(math.Exp(1.5+u.eta())) }),
	right("zero-inflated negbinomial", "y ~ x", "zero_inflated_negbinomial", func(u *unit) float64 {
		return u.chance(0.7) * u.poisson(math.Exp(2+u.x/2)*u.gamma(3))
	}),
	right("hurdle", "y ~ x", "hurdle_poisson", func(u *unit) float64 {
		return u.chance(0.6) * until(1, func() float64 { return u.poisson(math.Exp(1 + u.x/2)) })
	}),
	right("censored", "y | cens(w) ~ x + z + f", "weibull", func(u *unit) float64 {
		time, end := math.Exp(u.eta())*math.Sqrt(u.ExpFloat64()), 2*u.ExpFloat64()
		u.w = indicator(end < time)
		return min(time, end)
	}),
	right("left-censored", "y | cens(w) ~ x", "", func(u *unit) float64 {
		y := u.x + u.NormFloat64()
		u.w = -indicator(y < 0)
		return max(y, 0)
	}),
	right("truncated", "y | trunc(lb = 0) ~ z", "", func(u *unit) float64 { return until(0, func() float64 { return 1 + u.z + u.NormFloat64() }) }),
	right("weighted", "y | weights(w) ~ x + z", "poisson", func(u *unit) float64 {
		u.w = float64(1 + u.IntN(3))
		return u.poisson(math.Exp(1 + u.x/2))
	}),
	right("lightly weighted", "y | weights(w) ~ x + z", "", func(u *unit) float64 {
		u.w = u.Float64() / 2
		return u.x + u.NormFloat64()
	}),
	right("steep chances", "y ~ x + z", "bernoulli", func(u *unit) float64 { return indicator(6*u.x+u.logistic() > 0) }),
	right("known errors", "y | se(w) ~ x", "", func(u *unit) float64 {
		u.w = 0.2 + u.Float64()
		return u.x + u.w*u.NormFloat64()
	}),
	right("varying spread", "y ~ x; sigma ~ z", "", func(u *unit) float64 { return u.x + math.Exp(u.z)*u.NormFloat64() }),
	right("groups", "y ~ x + (1 | g)", "", func(u *unit) float64 { return u.x + u.u + u.NormFloat64() }),
	right("group slopes", "y ~ x + (x || g)", "", func(u *unit) float64 { return u.u + u.v*u.x + u.NormFloat64()/2 }),
	right("grouped counts", "y ~ x + (1 | g)", "poisson", func(u *unit) float64 { return u.poisson(math.Exp(u.x/2 + u.u)) }),
	right("grouped bernoulli", "y ~ x + (1 | g)", "bernoulli", func(u *unit) float64 { return indicator(u.x+1.5*u.u+u.logistic() > 0) }),
	right("smooth", "y ~ s(z)", "", func(u *unit) float64 { return math.Sin(4*u.z) + u.NormFloat64()/2 }),
}

// Each of these is beyond chance in 100,000 rows.
var slightFaults = []scenario{
	right("slight curve", "y ~ x", "", func(u *unit) float64 { return u.x + 0.08*u.x*u.x + u.NormFloat64() }),
	right("slight spread", "y ~ z", "", func(u *unit) float64 { return u.z + math.Exp(0.2*u.z)*u.NormFloat64() }),
	right("slight tails", "y ~ x", "", func(u *unit) float64 { return u.x + u.student(15) }),
	right("slight skew", "y ~ x", "", func(u *unit) float64 { return u.x + u.gamma(30) }),
	right("rounding", "y ~ x", "", func(u *unit) float64 { return math.Round(2 * (u.x + u.NormFloat64())) }),
	right("slight dispersion", "y ~ f", "poisson", func(u *unit) float64 { return u.poisson(4 * u.gamma(25)) }),
	right("slight zeros", "y ~ f", "poisson", func(u *unit) float64 { return u.chance(0.98) * u.poisson(3) }),
}

var realFaults = []scenario{
	{"dispersed", additive, "poisson", func(u *unit) float64 { return u.poisson(math.Exp(2+u.eta()) * u.gamma(3)) }, check.Overdispersion, 60, "negbinomial"},
	{"dispersed small counts", "y ~ x", "poisson", func(u *unit) float64 { return u.poisson(math.Exp(u.x/2) * u.gamma(0.8)) }, check.Overdispersion, 400, "negbinomial"},
	{"dispersed groups", "y ~ x + (1 | g)", "poisson", func(u *unit) float64 { return u.poisson(math.Exp(2+u.u/2) * u.gamma(2)) }, check.Overdispersion, 120, "negbinomial"},
	{"dispersed successes", "y | trials(w) ~ x", "", func(u *unit) float64 { return u.successes(u.x + u.NormFloat64()) }, check.Overdispersion, 100, "(1 | id)"},
	{"regular counts", "y ~ x", "poisson", func(u *unit) float64 { return math.Round(30 + 2*u.NormFloat64()) }, check.Underdispersion, 50, "trials()"},
	{"added zeros", additive, "poisson", func(u *unit) float64 { return u.chance(0.7) * u.poisson(math.Exp(1.5+u.eta())) }, check.ExcessZeros, 150, "zero_inflated_poisson"},
	{"added zeros and dispersion", "y ~ x", "negbinomial", func(u *unit) float64 { return u.chance(0.7) * u.poisson(math.Exp(2.5+u.x/2)*u.gamma(4)) }, check.ExcessZeros, 300, "zero_inflated_negbinomial"},
	{"no zeros", "y ~ x", "poisson", func(u *unit) float64 { return until(1, func() float64 { return u.poisson(math.Exp(u.x / 3)) }) }, check.MissingZeros, 200, "trunc(lb = 1)"},
	{"zeros that follow a predictor", "y ~ x + z", "zero_inflated_poisson", func(u *unit) float64 {
		return indicator(2*u.x+u.logistic() > 0) * u.poisson(8)
	}, check.UnevenZeros, 120, "; zi ~ x'"},
	{"a floor", "y ~ x", "", func(u *unit) float64 { return max(0, u.x+u.NormFloat64()) }, check.Pileup, 60, "cens(-(y <= 0))"},
	{"a ceiling", "y ~ x", "", func(u *unit) float64 { return min(-0.5, u.x+u.NormFloat64()-1) }, check.Pileup, 60, "cens(y >= -0.5)"},
	{"negative times", "y | cens(w) ~ z", "", func(u *unit) float64 {
		time := math.Exp(u.z/2) * u.ExpFloat64()
		u.w = indicator(time > 1.5)
		return min(time, 1.5)
	}, "", 100, "weibull"},
	{"heterogeneous studies", "y | se(w) ~ 1", "", func(u *unit) float64 {
		u.w = 0.2 + u.Float64()/2
		return u.NormFloat64() + u.w*u.NormFloat64()
	}, check.Overdispersion, 25, "sigma = TRUE"},
	{"a typing error", additive, "", func(u *unit) float64 {
		u.w++
		return u.eta() + u.NormFloat64() + 12*indicator(u.w == 7)
	}, check.Outliers, 40, "row 6 "},
	{"a typing error in a group", "y ~ x + (1 | g)", "", func(u *unit) float64 {
		u.w++
		return u.x + 3*u.u + u.NormFloat64() + 100*indicator(u.w == 7)
	}, check.Outliers, 200, "An outlier in y: row 6 "},
	{"multiplied effects", "y ~ x + z", "", func(u *unit) float64 { return math.Exp(u.x + u.z + u.NormFloat64()/2) }, "", 200, "lognormal"},
	{"a wrong count", "y ~ x", "poisson", func(u *unit) float64 {
		u.w++
		return u.poisson(math.Exp(1+u.x/2)) + 300*indicator(u.w == 7)
	}, check.Outliers, 100, "row 6 "},
	{"a wrong count that widens the dispersion", "y ~ x", "negbinomial", func(u *unit) float64 {
		u.w++
		return u.poisson(math.Exp(1+u.x/2)) + 300*indicator(u.w == 7)
	}, check.Outliers, 100, "row 6 "},
	{"heavy tails", "y ~ x", "", func(u *unit) float64 { return u.x + u.logistic()*u.gamma(9) }, check.HeavyTails, 2000, "student"},
	{"skew", "y ~ z", "", func(u *unit) float64 { return math.Exp(u.z/10 + 0.6*u.NormFloat64()) }, check.Skew, 200, "lognormal"},
	{"parabola", additive, "", func(u *unit) float64 { return u.eta() + 0.6*u.x*u.x + u.NormFloat64() }, check.Curvature, 100, "s(x)"},
	{"wave", "y ~ x + z", "", func(u *unit) float64 { return u.x + math.Sin(6*u.z) + u.NormFloat64()/2 }, check.Curvature, 100, "s(z)"},
	{"curved groups", "y ~ x + (1 | g)", "", func(u *unit) float64 { return u.u + 0.6*u.x*u.x + u.NormFloat64() }, check.Curvature, 160, "s(x)"},
	{"curved counts", "y ~ z", "poisson", func(u *unit) float64 { return u.poisson(math.Exp(3 - 2*u.z*u.z)) }, check.Curvature, 50, "s(z)"},
	{"curved chances", "y ~ x", "bernoulli", func(u *unit) float64 { return indicator(u.x*u.x-1+u.logistic() > 0) }, check.Curvature, 300, "s(x)"},
	{"gently curved chances", "y ~ x", "bernoulli", func(u *unit) float64 { return indicator(0.25*u.x*u.x+u.logistic() > 0) }, check.Curvature, 4000, "s(x)"},
	{"curved category", "y ~ x", "categorical", func(u *unit) float64 {
		a, b, c := u.ExpFloat64(), u.ExpFloat64()*math.Exp(1-u.x*u.x), u.ExpFloat64()
		return indicator(b < min(a, c)) + 2*indicator(c < min(a, b))
	}, check.Curvature, 500, "s(x)"},
	{"curved survival", "y | cens(w) ~ z", "lognormal", func(u *unit) float64 {
		time, end := math.Exp(2*u.z*u.z+u.NormFloat64()/2), 6*u.ExpFloat64()
		u.w = indicator(end < time)
		return min(time, end)
	}, check.Curvature, 100, "s(z)"},
	{"interaction", "y ~ x + z", "", func(u *unit) float64 { return u.x + 2*u.z + u.x*u.z + u.NormFloat64()/2 }, check.Curvature, 200, "x * z"},
	{"fan", "y ~ x + z", "", func(u *unit) float64 { return u.x + math.Exp(u.z)*u.NormFloat64() }, check.UnequalSpread, 120, "sigma ~ "},
	{"unequal levels", "y ~ x + f", "", func(u *unit) float64 { return u.x + (1+u.f)*u.NormFloat64() }, check.UnequalSpread, 120, "sigma ~ f"},
	{"a code for a missing value", "y ~ x", "", func(u *unit) float64 {
		y := u.x + u.NormFloat64()
		if u.w++; int(u.w)%30 == 0 {
			u.x = -999
		}
		return y
	}, check.Influence, 100, "'x != -999'"},
	{"a typing error among censored rows", "y | cens(w) ~ x", "", func(u *unit) float64 {
		u.w = indicator(u.f == 1)
		if u.row == 0 {
			return 40
		}
		return u.x + u.NormFloat64() - u.w
	}, check.Outliers, 250, "An outlier in y: row 0 "},
	{"a wrong unit", "y ~ x", "", func(u *unit) float64 {
		y := u.x + u.NormFloat64()
		if u.w++; u.w == 7 {
			u.x = 1000
		}
		return y
	}, check.Influence, 50, "row 6 "},
}
