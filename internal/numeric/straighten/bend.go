package straighten

import (
	"math"
	"slices"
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
}

// mostLambda keeps either tail from being squeezed more than an exponential one needs.
const mostLambda = 0.5

// power returns the one on the side of a distance from the centre.
func (b *bend) power(distance float64) float64 { return 1 + math.Copysign(1, distance)*b.lambda }

// In a normal coordinate that is independent of the others, the gradient is a line in the position.
// So the misfit of a coordinate is 1 − their squared correlation.
const (
	// A new bend must leave less than keptMisfit of the old one's misfit.
	keptMisfit = 0.6
	// An old one is dropped if it leaves over droppedMisfit of what none would.
	droppedMisfit = 0.8
	// The sd of a coordinate times that of its gradient is 1 if it is normal and independent. Beyond
	// tiedSpread it lies on a ridge, which a bend would curve, however well that happens to fit a few draws.
	tiedSpread = 4
	// A misfit below slightMisfit costs a sampler nothing.
	slightMisfit = 0.004
)

// A column holds one coordinate of some draws, and of their gradients.
type column struct{ x, g []float64 }

// refit drops the bend if it does little, and replaces it if another is much better. It overwrites the column.
func (b *bend) refit(c column, w *bending) bool {
	_, width := meanAndSD(c.x)
	_, spread := meanAndSD(c.g)
	misfit, curved := c.misfits()
	improvable := width*spread < tiedSpread && misfit > slightMisfit && curved < keptMisfit*misfit
	dropped := false
	if b.lambda != 0 {
		w.forward([]bend{*b}, c.x)
		for k, g := range c.g {
			c.g[k] = w.byY(k, g)
		}
		// A few draws from one side of a symmetric coordinate look skewed, so a bend must go on earning its place.
		if unbent, _ := c.misfits(); misfit > droppedMisfit*unbent {
			*b, misfit, dropped = bend{coordinate: b.coordinate}, unbent, true
		}
	}
	if !improvable {
		return dropped
	}
	trial := bend{coordinate: b.coordinate}
	trial.centre, trial.width = meanAndSD(c.x)
	moved := column{slices.Clone(c.x), slices.Clone(c.g)}
	misfitAt := func(lambda float64) float64 {
		trial.lambda = lambda
		copy(moved.x, c.x)
		w.inverse([]bend{trial}, moved.x)
		for k, g := range c.g {
			moved.g[k] = w.byV(k, g)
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
		return dropped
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
