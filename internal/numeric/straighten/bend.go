package straighten

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A bend is the power transform of Yeo and Johnson (2000). The log of a scale has an exponential
// tail on one side and a steep wall on the other, and no metric suits both. With t = (y − m)/s,
// such a coordinate y becomes m + s·u, where
//
//	u = ((1 + t)^(1+λ) − 1)/(1 + λ)      for t ≥ 0
//	u = −((1 − t)^(1−λ) − 1)/(1 − λ)     for t < 0
//
// λ = 0 changes nothing, and λ = 1/2 makes an exponential left tail normal.
type bend struct {
	coordinate            int
	centre, width, lambda float64
	// These are dy/dv and the derivative of its log, at the last Forward.
	slope, curvature float64
}

// mostLambda keeps either tail from being squeezed more than an exponential one needs.
const mostLambda = 0.5

// side returns the sign of a distance from the centre, and the power on that side.
func (b *bend) side(distance float64) (sign, power float64) {
	sign = math.Copysign(1, distance)
	return sign, 1 + sign*b.lambda
}

// forward returns y for a straightened coordinate v, and log dy/dv.
func (b *bend) forward(v float64) (y, logSlope float64) {
	sign, power := b.side(v - b.centre)
	base := 1 + power*math.Abs(v-b.centre)/b.width
	log := vec.ScalarLog(base)
	raised := vec.ScalarExp(log / power)
	b.slope = raised / base
	b.curvature = -b.lambda / (base * b.width)
	return b.centre + sign*b.width*(raised-1), log/power - log
}

// inverse returns v for y, and turns a derivative of the log density by y into one by v.
func (b *bend) inverse(y, byY float64) (v, byV float64) {
	sign, power := b.side(y - b.centre)
	raised := 1 + math.Abs(y-b.centre)/b.width
	base := vec.ScalarExp(power * vec.ScalarLog(raised))
	return b.centre + sign*b.width*(base-1)/power, (byY*raised - b.lambda/b.width) / base
}

// In a normal coordinate that is independent of the others, the gradient is a line in the position.
// So the misfit of a coordinate is 1 − their squared correlation.
const (
	// A new bend must leave less than keptMisfit of the old one's misfit.
	keptMisfit = 0.6
	// The sd of a coordinate times that of its gradient is 1 if it is normal and independent. Beyond
	// tiedSpread it lies on a ridge, which a bend would curve, however well that happens to fit a few draws.
	tiedSpread = 4
	// A misfit below slightMisfit costs a sampler nothing.
	slightMisfit = 0.004
)

// A column holds one coordinate of some draws, and of their gradients.
type column struct{ x, g []float64 }

// refit replaces the bend if another is much better. It overwrites the column.
func (b *bend) refit(c column) bool {
	_, width := meanAndSD(c.x)
	_, spread := meanAndSD(c.g)
	misfit, curved := c.misfits()
	if !(width*spread < tiedSpread && misfit > slightMisfit && curved < keptMisfit*misfit) {
		return false
	}
	for k := 0; k < len(c.x) && b.lambda != 0; k++ {
		c.x[k], _ = b.forward(c.x[k])
		c.g[k] = (c.g[k] - b.curvature) / b.slope
	}
	trial := bend{coordinate: b.coordinate}
	trial.centre, trial.width = meanAndSD(c.x)
	moved := column{slices.Clone(c.x), slices.Clone(c.g)}
	misfitAt := func(lambda float64) float64 {
		trial.lambda = lambda
		for k := range c.x {
			moved.x[k], moved.g[k] = trial.inverse(c.x[k], c.g[k])
		}
		misfit, _ := moved.misfits()
		return misfit
	}
	// The misfit is nearly a parabola in λ.
	best := b.lambda
	for _, step := range []float64{0.25, 0.05} {
		below, here, above := misfitAt(best-step), misfitAt(best), misfitAt(best+step)
		best += step * (below - above) / (2 * max(below+above-2*here, 1e-9))
		best = max(-mostLambda, min(best, mostLambda))
	}
	if !(misfitAt(best) < keptMisfit*misfit) {
		return false
	}
	*b = trial
	return true
}

// misfits returns the shares of the gradient's variance that a line in the position leaves, and a parabola.
func (c column) misfits() (line, parabola float64) {
	centre, width := meanAndSD(c.x)
	level, spread := meanAndSD(c.g)
	var byT, bySquare, third, fourth float64
	for k, x := range c.x {
		t, g := (x-centre)/width, (c.g[k]-level)/spread
		byT += g * t
		bySquare += g * t * t
		third += t * t * t
		fourth += t * t * t * t
	}
	n := float64(len(c.x))
	byT, bySquare, third, fourth = byT/n, bySquare/n, third/n, fourth/n
	line = 1 - byT*byT
	beyond := bySquare - byT*third
	return line, line - beyond*beyond/(fourth-1-third*third)
}
