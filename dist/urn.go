package dist

import (
	"errors"
	"math"
	"math/rand/v2"
)

// DiscreteUniform gives the same mass to each whole number from lower to upper.
func DiscreteUniform[L, U Arg](lower L, upper U) Distribution {
	return discreteUniform.New(lift(lower), lift(upper))
}

var discreteUniform = &Family{
	Name:       "DiscreteUniform",
	Params:     []Param{{"lower", Real}, {"upper", Real}},
	Support:    func(p []Expr) Support { return Support{Lower: ceiling(p[0]), Upper: p[1].Floor(), Discrete: true} },
	LogDensity: func(_ Expr, p []Expr) Expr { return wholesFrom(p[0], p[1]).Log().Neg() },
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		all := wholesFrom(p[0], p[1])
		return wholesFrom(p[0], x).Div(all).Log(), wholesFrom(x.Shift(1), p[1]).Div(all).Log()
	},
	Moments: func(p []Expr) (Expr, Expr) {
		return ceiling(p[0]).Add(p[1].Floor()).Scale(0.5), wholesFrom(p[0], p[1]).Square().Shift(-1).Scale(1.0 / 12).Sqrt()
	},
	Draw: func(r *rand.Rand, p []float64) float64 {
		first := math.Ceil(p[0])
		return first + math.Floor(r.Float64()*(math.Floor(p[1])-first+1))
	},
}

func ceiling(x Expr) Expr { return x.Neg().Floor().Neg() }

// wholesFrom counts the whole numbers from lower to upper.
func wholesFrom(lower, upper Expr) Expr { return upper.Floor().Sub(ceiling(lower)).Shift(1) }

// HyperGeometric has mass C(k, x) · C(total − k, n − x) / C(total, n): the number of marked items
// among n that are drawn without replacement from a total of which k are marked.
func HyperGeometric[T, K, N Arg](total T, k K, n N) Distribution {
	return hyperGeometric.New(lift(total), lift(k), lift(n))
}

var hyperGeometric = &Family{
	Name:   "HyperGeometric",
	Params: []Param{{"total", Count}, {"k", Count}, {"n", Count}},
	Check: func(p []Expr) error {
		if at, _ := p[1].Max(p[2]).LessEq(p[0]).Find(isZero); at >= 0 {
			return errors.New("k and n must be at most total")
		}
		return nil
	},
	Support: func(p []Expr) Support {
		return Support{Lower: fewestMarked(p), Upper: p[1].Min(p[2]), Discrete: true}
	},
	LogDensity: hyperGeometricLogMass,
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		upTo := func(x Expr, p []Expr) Expr {
			first := fewestMarked(p)
			unmarkedLeft := p[0].Sub(p[1]).Sub(p[2]).Add(first)
			series := logRatioSeries(wholesFrom(first, x), first.Sub(p[1]), first.Sub(p[2]), first.Shift(1), unmarkedLeft.Shift(1))
			return hyperGeometricLogMass(first, p).Add(series)
		}
		return fromSmallerTail(upTo(x, p), upTo(p[2].Sub(x).Shift(-1), []Expr{p[0], p[0].Sub(p[1]), p[2]}))
	},
	Moments: func(p []Expr) (Expr, Expr) {
		mean, sd := binomialMoments([]Expr{p[2], p[1].Div(p[0].Max(one))})
		return mean, sd.Mul(p[0].Sub(p[2]).Div(p[0].Shift(-1).Max(one)).Sqrt())
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return hyperGeometricVariate(r, p[1], p[0]-p[1], p[2]) },
}

func fewestMarked(p []Expr) Expr { return p[1].Add(p[2]).Sub(p[0]).Max(zero) }

// hyperGeometricLogMass is that of two binomial counts given their total, so it is as accurate as theirs.
// Any chance would do, and n/total keeps all three near their peaks.
func hyperGeometricLogMass(x Expr, p []Expr) Expr {
	chance := p[2].Div(p[0].Max(one))
	taken := func(count, of Expr) Expr { return binomialLogMass(count, []Expr{of, chance}) }
	return taken(x, p[1]).Add(taken(p[2].Sub(x), p[0].Sub(p[1]))).Sub(taken(p[2], p[0]))
}

// hyperGeometricVariate takes the n items with the smallest uniform tags. Each round counts the tags
// below the expected cut, and goes on with the side that holds the true one.
func hyperGeometricVariate(r *rand.Rand, marked, others, n float64) float64 {
	if others < 0 || n > marked+others {
		return math.NaN()
	}
	found := 0.0
	for n > 0 && n < marked+others {
		cut := n / (marked + others)
		lowMarked, lowOthers := binomialVariate(r, marked, cut), binomialVariate(r, others, cut)
		if lowMarked+lowOthers >= n {
			marked, others = lowMarked, lowOthers
			continue
		}
		found += lowMarked
		marked, others = marked-lowMarked, others-lowOthers
		n -= lowMarked + lowOthers
	}
	if n > 0 {
		found += marked
	}
	return found
}
