package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// LogBetaI returns the log of the regularised incomplete beta function, for finite a, b > 0 and
// x in [0, 1]: the log CDF at x of a Beta(a, b) distribution. It keeps its relative accuracy
// near 0, so Log1mExp of it gives the other tail even where x is too small to form 1 - x.
func LogBetaI(a, b, x float64) float64 { return betaTail(a, b, x).log.value }

// LogBetaIDA returns the derivative of LogBetaI in a. It is 0 at x = 0 and x = 1.
func LogBetaIDA(a, b, x float64) float64 { return betaTail(a, b, x).log.da }

// LogBetaIDB returns the derivative of LogBetaI in b. It is 0 at x = 0 and x = 1.
func LogBetaIDB(a, b, x float64) float64 { return betaTail(a, b, x).log.db }

// LogBetaIDX returns the derivative of LogBetaI in x.
func LogBetaIDX(a, b, x float64) float64 {
	t := betaTail(a, b, x)
	switch {
	case math.IsNaN(t.log.value):
		return math.NaN()
	case x == 0:
		return math.Inf(1)
	case x == 1:
		return edgeSlope(b, a)
	}
	return math.Exp(t.logRatio - vec.ScalarLog(x) - math.Log1p(-x))
}

// A betaPoint is a point x under Beta(a, b), in the forms that cannot be had from each other
// without rounding.
type betaPoint struct {
	a, b       float64
	x, y       float64 // y = 1 - x
	logX, logY float64
	gap        float64 // a - (a+b) x: how far x lies below the mean, times a + b
}

func betaTail(a, b, x float64) tail {
	total := a + b
	switch {
	case !(a > 0 && b > 0 && x >= 0 && x <= 1), math.IsInf(total, 1):
		return constantTail(math.NaN())
	case x == 0, x == 1:
		return constantTail(math.Log(x))
	}
	roundedOff := min(a, b) - (total - max(a, b))
	gap := math.FMA(-total, x, a) - roundedOff*x
	y, logX, logY := 1-x, vec.ScalarLog(x), math.Log1p(-x)
	if gap >= x-y { // x <= (a+1)/(a+b+2), where the expansions converge fast
		return betaPoint{a, b, x, y, logX, logY, gap}.lowerTail()
	}
	t := betaPoint{b, a, y, x, logY, logX, -gap}.lowerTail().otherSide()
	t.log.da, t.log.db = t.log.db, t.log.da
	return t
}

func (p betaPoint) lowerTail() tail {
	kernel := p.logKernel()
	switch {
	case p.a < 1:
		log := p.smallShape()
		return tail{log, kernel.value, kernel.value - log.value}
	case min(p.a, p.b) >= largeShape:
		return tailFromKernel(kernel, logPowerIntegral(p.gap+p.x-p.y, p.a, -p.y, p.b, p.x))
	}
	return tailFromKernel(kernel, p.fraction().log().scale(-1))
}

// logKernel returns the log of x^a y^b / B(a, b).
func (p betaPoint) logKernel() dual {
	total := p.a + p.b
	logTotal, totalSlope := vec.ScalarLog(total), logPeakSlope(total)
	dropA, logRatioA := belowPeak(p.a, -p.gap, p.logX+logTotal)
	dropB, logRatioB := belowPeak(p.b, p.gap, p.logY+logTotal)
	return dual{
		value: dropA + dropB + logPeak(p.a) + logPeak(p.b) - logPeak(total),
		da:    logRatioA + (logPeakSlope(p.a) - totalSlope),
		db:    logRatioB + (logPeakSlope(p.b) - totalSlope),
	}
}

// smallShape returns the log of x^a/(a B(a, b)) (1 + a sum (1-b)...(n-b) x^n/(n! (a+n))), arranged
// as in smallShapeGamma.
func (p betaPoint) smallShape() dual {
	a, minusB := dual{value: p.a, da: 1}, dual{value: -p.b, db: -1}
	power := dual{value: 1}
	sum := sumSeries(func(n float64) dual {
		power = power.mul(minusB.shift(n).scale(p.x / n))
		return power.div(a.shift(n))
	})
	// lgamma(a+b) - lgamma(b) - a log b, but with the derivative in b of the first two terms alone.
	ratio := dual{LogGammaRatio(p.b, p.a), LogGammaRatioDK(p.b, p.a), LogGammaRatioDA(p.b, p.a) + p.a/p.b}
	if p.b < 1 {
		ratio.db = p.a/(p.a+p.b)/p.b + LogGammaRatioDA(p.b+1, p.a) + p.a/(p.b+1)
	}
	return smallShapeLog(a, p.logX+vec.ScalarLog(p.b), sum).add(ratio)
}

// fraction returns the kernel divided by the probability. This is the even part of the usual
// continued fraction (DiDonato and Morris, 1992), which takes the gap as given and so stays
// accurate when one shape is huge.
func (p betaPoint) fraction() dual {
	a, b := dual{value: p.a, da: 1}, dual{value: p.b, db: 1}
	gap := dual{p.gap + 1, p.y, -p.x}
	// share returns (a+i)/(a+j) in a form whose derivative does not cancel.
	share := func(i, j float64) dual { return dual{value: i - j}.div(a.shift(j)).shift(1) }
	return continuedFraction(gap.mul(share(0, 1)), func(n float64) (numerator, denominator dual) {
		common := b.shift(-n).scale(p.x).div(a.shift(2*n - 1)).scale(n)
		numerator = common.mul(share(n-1, 2*n-1)).mul(a.add(b).shift(n - 1).scale(p.x))
		denominator = gap.shift(n * (1 + p.y)).mul(share(n, 2*n+1)).add(common).shift(n)
		return numerator, denominator
	})
}
