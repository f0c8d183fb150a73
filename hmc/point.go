package hmc

import (
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A point is one place on a trajectory.
type point struct {
	logDensity, kinetic float64

	// phase is the memory of the five vectors below, as the kernels take it.
	phase []float64
	// In the density's coordinates.
	position, gradient []float64
	// In whitened coordinates: the way from the trajectory's start, the
	// momentum, and the gradient.
	offset, momentum, force []float64

	along []projection // one for each column of a low-rank metric
}

func newPoints(count, dim, rank int) []point {
	size := vec.PhaseRuns * vec.Padded(dim)
	points, memory := make([]point, count), vec.Aligned(count*size)
	for i := range points {
		p := &points[i]
		p.phase = memory[i*size:][:size]
		p.offset, p.momentum, p.force, p.position, p.gradient = vec.Phase(p.phase, dim)
		p.setRank(rank)
	}
	return points
}

func (p *point) setRank(rank int) {
	if rank > cap(p.along) {
		p.along = make([]projection, (rank+7)&^7) // whole cache lines
	}
	p.along = p.along[:rank]
}

func (p *point) set(from *point) {
	copy(p.phase, from.phase)
	copy(p.along, from.along)
	p.logDensity, p.kinetic = from.logDensity, from.kinetic
}

// usable reports whether the density and its gradient are finite at p.
func (p *point) usable() bool { return vec.Finite(p.logDensity) && vec.AllFinite(p.gradient) }

func (p *point) energy() float64 { return p.kinetic - p.logDensity }
