package straighten

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// A fit rests on the latest draws: at least leastDraws, and at most so many for a bend and a ridge.
	leastDraws, bendDraws, ridgeDraws = 24, 128, 512
	// The search for a ridge needs so many draws for each unknown of its regression.
	drawsPerUnknown = 4
	// Of more than fewCoordinates, none is bent unless half are, since the others would set the pace.
	fewCoordinates = 32
)

// Refit returns the map that best suits some draws and their gradients, which lie end to end. They and
// the density are in this map's coordinates. It changes only the listed coordinates, which must rise and
// be the same each time, and seeks a ridge only if they are all. A step of the sampler takes about stepCost
// nanoseconds. It reports whether that is another map.
func (m *Map) Refit(positions, gradients []float64, dim int, coordinates []int, density Density, stepCost float64) (next Map, changed bool) {
	d := draws{dim, positions, gradients}
	if d.len() < leastDraws {
		return *m, false
	}
	next = *m
	if len(coordinates) == dim && dim > 1 && d.len() >= drawsPerUnknown*(dim+curveTerms) {
		own := d.latest(ridgeDraws).moved(func(position, gradient []float64) { m.toOwn(position, gradient) })
		next.ridge, changed = m.ridge.refit(own, m.own(density))
		if changed {
			// A follower's bend was fitted to its distance from another curve.
			next.bends = slices.DeleteFunc(slices.Clone(m.bends), func(b bend) bool {
				return m.ridge.moves(b.coordinate) || next.ridge.moves(b.coordinate)
			})
			d = own.moved(next.fromOwn)
		}
	}
	changed = next.refitBends(d.latest(bendDraws), coordinates, stepCost) || changed
	return next, changed
}

func (m *Map) refitBends(d draws, coordinates []int, stepCost float64) (changed bool) {
	c := column{make([]float64, d.len()), make([]float64, d.len())}
	many := len(coordinates) > fewCoordinates
	wasBent := len(m.bends) > 0
	if many && !wasBent && !d.repayBending(c, coordinates, stepCost) {
		return false
	}
	old, scratch := m.bends, new(bending)
	m.bends = nil
	for _, i := range coordinates {
		b := bend{coordinate: i}
		if len(old) > 0 && old[0].coordinate == i {
			b, old = old[0], old[1:]
		}
		d.read(c, i)
		changed = b.refit(c, scratch) || changed
		if b.lambda != 0 {
			m.bends = append(m.bends, b)
		}
	}
	if many && 2*len(m.bends) < len(coordinates) {
		m.bends = nil
		return wasBent
	}
	return changed
}

// repayBending weighs the steps that bends would save against what they would add to each. The constants are
// from fits of many gamma, beta and truncated normal coordinates, and bendCost includes a share of the fitting.
func (d draws) repayBending(c column, coordinates []int, stepCost float64) bool {
	const bendCost, savedPerMisfit = 12, 15
	removed := 0.0
	for _, i := range coordinates {
		d.read(c, i)
		if line, parabola := c.misfits(); parabola < keptMisfit*line {
			removed += line
		}
	}
	count := float64(len(coordinates))
	return bendCost*count < savedPerMisfit*removed/count*stepCost
}

// draws holds positions and their gradients, end to end.
type draws struct {
	dim                  int
	positions, gradients []float64
}

func (d draws) len() int { return len(d.gradients) / d.dim }

func (d draws) latest(most int) draws {
	from := max(0, d.len()-most) * d.dim
	return draws{d.dim, d.positions[from:], d.gradients[from:]}
}

// moved returns a copy, with each draw changed.
func (d draws) moved(change func(position, gradient []float64)) draws {
	d = draws{d.dim, slices.Clone(d.positions), slices.Clone(d.gradients)}
	for at := 0; at < len(d.gradients); at += d.dim {
		change(d.positions[at:][:d.dim], d.gradients[at:][:d.dim])
	}
	return d
}

func (d draws) read(c column, coordinate int) {
	for k := range c.x {
		c.x[k], c.g[k] = d.positions[k*d.dim+coordinate], d.gradients[k*d.dim+coordinate]
	}
}

func meanAndSD(x []float64) (mean, sd float64) {
	mean, variance := vec.MeanVariance(x)
	return mean, math.Sqrt(variance)
}
