package dist

import (
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// OrderedLogistic is the number of cutpoints below eta + e, where e is standard
// logistic: P(X ≤ k) = 1/(1 + exp(eta − cutpoints[k])), counted from 0. The
// cutpoints are an increasing vector, or a matrix with a row for each observation.
func OrderedLogistic[E, C Arg](eta E, cutpoints C) Distribution {
	return orderedLogistic.New(lift(eta), lift(cutpoints))
}

// σ(a) − σ(b) is σ(a)·σ(−b)·(1 − exp(b − a)), and the last factor is free of eta.
var orderedLogistic = cutAt("OrderedLogistic", Expr.LogSigmoid, logisticVariate, func(x Expr, p []Expr) Expr {
	eta, cuts := p[0], p[1]
	under := autodiff.Where(x.Less(lift(width(cuts))), pick(cuts, x).Sub(eta).LogSigmoid(), zero)
	over := autodiff.Where(x.Greater(zero), eta.Sub(pick(cuts, x.Shift(-1))).LogSigmoid(), zero)
	edge := asColumn(zero, cuts)
	return under.Add(over).Add(pick(join(edge, differences(cuts).Neg().Log1mExp(), edge), x))
})

// OrderedProbit is [OrderedLogistic] with a standard normal e: P(X ≤ k) = Φ(cutpoints[k] − eta).
func OrderedProbit[E, C Arg](eta E, cutpoints C) Distribution {
	return orderedProbit.New(lift(eta), lift(cutpoints))
}

// Φ(b) − Φ(a) is also Φ(−a) − Φ(−b), which does not cancel in the upper tail.
var orderedProbit = cutAt("OrderedProbit", Expr.LogNormalCDF, (*rand.Rand).NormFloat64, func(x Expr, p []Expr) Expr {
	a, b := pick(p[1], x.Shift(-1)).Sub(p[0]), pick(p[1], x).Sub(p[0])
	mirrored := a.Add(b).Greater(zero)
	from, to := autodiff.Where(mirrored, b.Neg(), a), autodiff.Where(mirrored, a.Neg(), b)
	inner := x.Greater(zero).Mul(x.Less(lift(width(p[1]))))
	return autodiff.Where(inner, logDifference(to.LogNormalCDF(), from.LogNormalCDF()), autodiff.Where(x, a.Neg(), b).LogNormalCDF())
})

// cutAt returns the family that counts the cutpoints below eta + e, for a symmetric e.
func cutAt(name string, logCDF func(z Expr) Expr, noise func(r *rand.Rand) float64, logMass func(x Expr, p []Expr) Expr) *Family {
	return &Family{
		Name:       name,
		Params:     []Param{{"eta", Real}, {"cutpoints", increasing + vector}},
		Support:    func(p []Expr) Support { return upToN([]Expr{lift(width(p[1]))}) },
		LogDensity: logMass,
		LogTails:   func(x Expr, p []Expr) (Expr, Expr) { return symmetric(logCDF)(pick(p[1], x).Sub(p[0])) },
		Moments: func(p []Expr) (Expr, Expr) {
			mean, square := zero, zero
			for k := range width(p[1]) {
				above := logCDF(p[0].Sub(column(p[1], k))).Exp()
				mean, square = mean.Add(above), square.Add(above.Scale(float64(2*k+1)))
			}
			return mean, square.Sub(mean.Square()).Max(zero).Sqrt()
		},
		DrawInto: func(r *rand.Rand, x []float64, p [][]float64) {
			below, _ := slices.BinarySearch(p[1], p[0][0]+noise(r))
			x[0] = float64(below)
		},
	}
}
