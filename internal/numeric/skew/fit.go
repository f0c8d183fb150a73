package skew

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// In a normal coordinate that is independent of the others, the gradient is a line in the position.
// So the misfit of a coordinate is 1 − their squared correlation.
const (
	// A fit rests on the latest draws, and on so many of them.
	leastDraws, mostDraws = 24, 128
	// A new bend must leave less than keptMisfit of the old one's misfit.
	keptMisfit = 0.6
	// The sd of a coordinate times that of its gradient is 1 if it is normal and independent. Beyond
	// tiedSpread it lies on a ridge, which a bend would curve, however well that happens to fit a few draws.
	tiedSpread = 4
	// A misfit below slightMisfit costs a sampler nothing.
	slightMisfit = 0.004
)

// Refit returns the map that best suits some draws and their gradients, which are in this map's
// coordinates and lie end to end. It bends only the listed coordinates, which must rise
// and be the same each time. It reports whether that is another map.
func (m *Map) Refit(positions, gradients []float64, dim int, coordinates []int) (next Map, changed bool) {
	draws := min(len(gradients)/dim, mostDraws)
	if draws < leastDraws {
		return *m, false
	}
	from := len(positions) - draws*dim
	positions, gradients = positions[from:], gradients[from:]
	c := column{make([]float64, draws), make([]float64, draws)}
	old := m.bends
	for _, i := range coordinates {
		b := bend{coordinate: i}
		if len(old) > 0 && old[0].coordinate == i {
			b, old = old[0], old[1:]
		}
		for k := range draws {
			c.x[k], c.g[k] = positions[k*dim+i], gradients[k*dim+i]
		}
		changed = b.refit(c) || changed
		if b.lambda != 0 {
			next.bends = append(next.bends, b)
		}
	}
	return next, changed
}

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

func meanAndSD(x []float64) (mean, sd float64) {
	mean = vec.Sum(x) / float64(len(x))
	for _, v := range x {
		sd += (v - mean) * (v - mean)
	}
	return mean, math.Sqrt(sd / float64(len(x)))
}
