package hmc

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/stream"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// A Density is an unnormalised log density on real vectors.
type Density interface {
	// LogDensityGradient returns the log density at position and writes all of
	// its gradient. It may return NaN or -Inf where the density is undefined or
	// zero. It must not change position or keep either slice.
	LogDensityGradient(position, gradient []float64) float64
}

// lanes is the number of floats in a cache line. Vectors are padded with zeros
// to a multiple of it, so that kernels need no remainder loop.
const lanes = 8

func padded(n int) int { return (n + lanes - 1) &^ (lanes - 1) }

// A point is one place on a trajectory.
type point struct {
	position, gradient []float64 // in the density's coordinates
	// In whitened coordinates: the way from the trajectory's start, the
	// momentum, and the gradient.
	offset, momentum, force []float64

	logDensity, kinetic float64
}

// usable reports whether the density and its gradient are finite at p.
func (p *point) usable() bool { return finite(p.logDensity) && allFinite(p.gradient) }

func finite(x float64) bool { return x-x == 0 }

func allFinite(xs []float64) bool {
	return !slices.ContainsFunc(xs, func(x float64) bool { return !finite(x) })
}

func (p *point) energy() float64 { return p.kinetic - p.logDensity }

// A System is a density with a metric, an integrator and a random stream: all
// that a [Kernel] needs to build a trajectory. The points of the trajectory
// live in numbered slots, and slot 0 holds the chain's current draw.
type System struct {
	_ [lanes]float64 // Other chains' systems may be next in memory.

	density   Density
	dim       int
	random    *stream.Stream
	interrupt *atomic.Bool

	whitening  whitening
	integrator integrator
	gradients  int // evaluations so far

	points []*point
	origin []float64 // position at the trajectory's start

	// What warm-up reads from the latest trajectory.
	startEnergy, startKinetic float64
	lastError, lastKinetic    float64
	worstError                float64

	_ [lanes]float64
}

func newSystem(density Density, dim int, random *stream.Stream, interrupt *atomic.Bool) *System {
	if interrupt == nil {
		interrupt = new(atomic.Bool)
	}
	s := &System{density: density, dim: dim, random: random, interrupt: interrupt, origin: vec.Aligned(padded(dim))}
	s.reserve(3)
	return s
}

func (s *System) reserve(slots int) {
	width := padded(s.dim)
	points := make([]point, slots-len(s.points))
	memory := vec.Aligned(5 * width * len(points))
	next := func() []float64 {
		v := memory[:width:width]
		memory = memory[width:]
		return v
	}
	for i := range points {
		points[i] = point{position: next(), gradient: next(), offset: next(), momentum: next(), force: next()}
		s.points = append(s.points, &points[i])
	}
}

// evaluate fills in the density at p's position. Once interrupted, it gives
// NaN, which ends every trajectory and search.
func (s *System) evaluate(p *point) {
	if s.interrupt.Load() {
		p.logDensity = math.NaN()
		return
	}
	s.gradients++
	p.logDensity = s.density.LogDensityGradient(p.position[:s.dim:s.dim], p.gradient[:s.dim:s.dim])
}

func (s *System) setMetric(m Metric) {
	s.whitening.set(m)
	s.whitening.force(s.points[0])
}

// Begin starts a trajectory at the current draw, with a fresh momentum. It
// allocates only if it is asked for more slots than ever before.
func (s *System) Begin(slots int) {
	if slots > len(s.points) {
		s.reserve(slots)
	}
	start := s.points[0]
	copy(s.origin, start.position)
	clear(start.offset)
	squares := 0.0
	for i := range start.momentum[:s.dim] {
		z := s.random.NormFloat64()
		start.momentum[i] = z
		squares += z * z
	}
	start.kinetic = squares / 2
	s.startEnergy = start.energy()
	s.startKinetic = start.kinetic
	s.worstError = 0
}

// Step integrates one step, forwards or backwards in time, from slot from into
// slot to. It returns the new point's log weight: the energy at the start less
// the energy there. That is NaN or infinite where the density or its gradient is.
func (s *System) Step(to, from int, forward bool) float64 {
	next, last := s.points[to], s.points[from]
	kick, drift := s.integrator.kick, s.integrator.drift
	if !forward {
		kick, drift = -kick, -drift
	}
	vec.Axpy(next.momentum, kick, last.force, last.momentum)
	vec.Axpy(next.offset, drift, next.momentum, last.offset)
	s.whitening.place(next, s.origin)
	s.evaluate(next)
	s.whitening.force(next)
	vec.Axpy(next.momentum, kick, next.force, next.momentum)
	next.kinetic = vec.Dot(next.momentum, next.momentum) / 2

	s.lastError, s.lastKinetic = next.energy()-s.startEnergy, next.kinetic
	if !(s.lastError <= s.worstError) {
		s.worstError = s.lastError
	}
	return -s.lastError
}

// Turned reports whether going on from either of two points would bring them closer.
func (s *System) Turned(earlier, later int) bool {
	a, b := s.points[earlier], s.points[later]
	var first, second float64
	for i, q := range b.offset[:s.dim] {
		way := q - a.offset[i]
		first += way * a.momentum[i]
		second += way * b.momentum[i]
	}
	return first < 0 || second < 0
}

// Chance returns true with probability min(1, part/whole).
func (s *System) Chance(part, whole float64) bool {
	return s.random.Float64()*whole < part
}

// End makes the point in a slot the current draw, and returns its energy.
func (s *System) End(slot int) float64 {
	s.points[0], s.points[slot] = s.points[slot], s.points[0]
	return s.points[0].energy()
}
