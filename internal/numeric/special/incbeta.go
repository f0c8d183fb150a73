package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// LogBetaI returns the log of the regularised incomplete beta function, for finite a, b > 0 and
// x in [0, 1]: the log CDF at x of a Beta(a, b) distribution. It keeps its relative accuracy
// near 0, so Log1mExp of it gives the other tail even where x is too small to form 1 - x.
// The slopes in a and b are 0 at x = 0 and x = 1.
func LogBetaI(memo *Memo, a, b, x float64) Jet {
	t := betaTail(memo, a, b, x)
	jet := Jet{t.log.value, t.log.da, t.log.db, t.log.value}
	switch {
	case math.IsNaN(t.log.value):
	case x == 0:
		jet[3] = math.Inf(1)
	case x == 1:
		jet[3] = edgeSlope(b, a)
	default:
		jet[3] = vec.ScalarExp(t.logRatio - t.logScale)
	}
	return jet
}

// A betaPoint is a point x under Beta(a, b), in the forms that cannot be had from each other
// without rounding.
type betaPoint struct {
	a, b       float64
	x, y       float64 // y = 1 - x
	logX, logY float64
	gap        float64 // a - (a+b) x: how far x lies below the mean, times a + b
}

func betaTail(memo *Memo, a, b, x float64) tail {
	total := a + b
	switch {
	case !(a > 0 && b > 0 && x >= 0 && x <= 1), math.IsInf(total, 1):
		return constantTail(math.NaN())
	case x == 0, x == 1:
		return constantTail(math.Log(x))
	}
	roundedOff := min(a, b) - (total - max(a, b))
	gap := math.FMA(-total, x, a) - roundedOff*x
	y, logX, logY := 1-x, vec.ScalarLog(x), vec.ScalarLog1p(-x)
	if gap >= x-y { // x <= (a+1)/(a+b+2), where the expansions converge fast
		return (&betaPoint{a, b, x, y, logX, logY, gap}).lowerTail(memo)
	}
	t := (&betaPoint{b, a, y, x, logY, logX, -gap}).lowerTail(memo).otherSide()
	t.log.da, t.log.db = t.log.db, t.log.da
	return t
}

func (p *betaPoint) lowerTail(memo *Memo) tail {
	a, b, total := memo.betaShapes(p.a, p.b)
	kernel, logScale := p.logKernel(a, b, total), p.logX+p.logY
	switch {
	case p.a < 1:
		log := smallShapeLog(p.a, p.logX+b.log, memo.leadingFactor(p.a, p.b), p.smallShapeSum())
		return tail{log, kernel.value, kernel.value - log.value, logScale}
	case min(p.a, p.b) >= largeShape:
		return tailFromKernel(kernel, logPowerIntegral(p.gap+p.x-p.y, p.a, -p.y, p.b, p.x), logScale)
	}
	return tailFromKernel(kernel, p.fraction().log().scale(-1), logScale)
}

// logKernel returns the log of x^a y^b / B(a, b).
func (p *betaPoint) logKernel(a, b, total shape) dual {
	dropA, logRatioA := a.belowPeak(-p.gap, p.logX+total.log)
	dropB, logRatioB := b.belowPeak(p.gap, p.logY+total.log)
	return dual{
		value: dropA + dropB + a.peak + b.peak - total.peak,
		da:    logRatioA + (a.peakSlope - total.peakSlope),
		db:    logRatioB + (b.peakSlope - total.peakSlope),
	}
}

// smallShapeSum returns the sum in x^a/(a B(a, b)) (1 + a sum (1-b)...(n-b) x^n/(n! (a+n))).
func (p *betaPoint) smallShapeSum() dual {
	a, minusB := dual{value: p.a, da: 1}, dual{value: -p.b, db: -1}
	power := dual{value: 1}
	return sumSeries(func(n float64) dual {
		power = power.mul(minusB.shift(n).scale(p.x / n))
		return power.div(a.shift(n))
	})
}

// fraction returns the kernel divided by the probability. This is the even part of the usual
// continued fraction (DiDonato and Morris, 1992), which takes the gap as given and so stays
// accurate when one shape is huge.
func (p *betaPoint) fraction() dual {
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
