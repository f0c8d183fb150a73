package hmc

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Density is an unnormalised log density on real vectors.
type Density interface {
	// LogDensityGradient returns the log density at position and writes all of
	// its gradient. It may return NaN or -Inf where the density is undefined or
	// zero. It must not change position or keep either slice.
	LogDensityGradient(position, gradient []float64) float64
}

// A linePad keeps what one chain writes off the cache lines that others use.
type linePad [64]byte

// A System is a density with a metric, an integrator and a random stream: all
// that a [Kernel] needs to build a trajectory. The points of the trajectory
// live in numbered slots, and slot 0 holds the chain's current draw.
//
// Only a [Chain] makes one. Naming a slot that [System.Begin] did not provide
// ends the trajectory, and [Chain.Next] then returns an error.
type System struct {
	_ linePad // Other chains' systems may be next in memory.

	density   Density
	dim       int
	random    *stream.Stream
	interrupt *atomic.Bool

	whitening  whitening
	integrator integrator
	tolerance  float64 // of a step's energy error
	halvings   int     // the most that a step may get
	gradients  int     // evaluations so far

	points         []*point
	spare, scratch *point    // in no slot
	origin         []float64 // position at the trajectory's start
	exploring      bool      // far beyond where a chain would go
	misuse         error     // by a kernel, or a panic met in exploring

	// What warm-up reads from the latest trajectory.
	startEnergy, startKinetic float64
	lastError, lastKinetic    float64
	refined                   bool // some step was
	irreversible, faulted     bool // how it ended, if not by choice
	fault                     transition.Fault

	_ linePad
}

func newSystem(density Density, dim int, random *stream.Stream, interrupt *atomic.Bool) *System {
	if interrupt == nil {
		interrupt = new(atomic.Bool)
	}
	s := &System{density: density, dim: dim, random: random, interrupt: interrupt, origin: vec.Aligned(vec.Padded(dim))}
	s.reserve(4)
	s.spare, s.scratch = s.points[2], s.points[3]
	s.points = s.points[:2]
	s.fault = transition.Fault{From: make([]float64, dim), To: make([]float64, dim)}
	return s
}

func (s *System) position() []float64 { return s.points[0].position[:s.dim:s.dim] }

// moveTo makes a position the current draw, and reports whether the density and its
// gradient are finite there. The metric must be set afterwards.
func (s *System) moveTo(position []float64) bool {
	copy(s.points[0].position, position)
	s.evaluate(s.points[0])
	return s.points[0].usable()
}

func (s *System) reserve(slots int) {
	points := newPoints(slots-len(s.points), s.dim, len(s.whitening.stretch))
	for i := range points {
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
	if s.exploring {
		s.venture(p)
		return
	}
	p.logDensity = s.density.LogDensityGradient(p.position[:s.dim:s.dim], p.gradient[:s.dim:s.dim])
}

func (s *System) setMetric(m linearMetric) {
	s.whitening.set(m)
	rank := len(s.whitening.stretch)
	s.spare.setRank(rank)
	s.scratch.setRank(rank)
	for _, p := range s.points {
		p.setRank(rank)
	}
	s.whitening.kick(s.points[0], 0)
}

// maxSlots is far more than a trajectory needs, since a tree keeps two a level.
const maxSlots = 1 << 16

func (s *System) lacks(slot int) bool { return uint(slot) >= uint(len(s.points)) }

// refuse records that one of two slots does not exist.
func (s *System) refuse(slot, other int) {
	if !s.lacks(slot) {
		slot = other
	}
	s.misuse = fmt.Errorf("hmc: the kernel used slot %d, but there are %d; ask Begin for more, up to %d", slot, len(s.points), maxSlots)
}

// Begin starts a trajectory at the current draw, with a fresh momentum. It
// allocates only if it is asked for more slots than ever before.
func (s *System) Begin(slots int) {
	if slots > len(s.points) && slots <= maxSlots {
		s.reserve(slots)
	}
	start := s.points[0]
	copy(s.origin, start.position)
	clear(start.phase[:len(start.offset)+len(start.momentum)])
	start.kinetic = s.random.Normals(start.momentum[:s.dim]) / 2
	if s.whitening.kind == LowRank {
		s.whitening.launch(start)
	}
	s.startEnergy = start.energy()
	s.startKinetic = start.kinetic
	s.lastError = math.NaN()
	s.refined = false
	s.irreversible, s.faulted = false, false
}

// Step integrates one step, forwards or backwards in time, from slot from into
// slot to. It returns the new point's log weight: the energy at the start less
// the energy there. That is NaN or infinite where the density or its gradient is,
// and -Inf after a refined step that could not be retraced. The trajectory must then end.
func (s *System) Step(to, from int, forward bool) float64 {
	if s.lacks(to) || s.lacks(from) {
		s.refuse(to, from)
		return math.NaN()
	}
	next, last := s.points[to], s.points[from]
	if to == from { // Refining needs the start again.
		s.spare.set(last)
		last = s.spare
	}
	s.leap(next, last, &s.integrator, forward)
	if s.halvings > 0 && !(math.Abs(next.energy()-last.energy()) <= s.tolerance) && !s.refine(next, last, forward) {
		s.irreversible = true
		return math.Inf(-1)
	}
	s.lastError = next.energy() - s.startEnergy
	s.lastKinetic = next.kinetic
	if transition.Diverged(-s.lastError) && !s.faulted {
		s.noteFault(next, last, &s.integrator)
	}
	return -s.lastError
}

// leap takes one step of an integrator. Next may be last.
func (s *System) leap(next, last *point, by *integrator, forward bool) {
	kick, drift := by.kick, by.drift
	if !forward {
		kick, drift = -kick, -drift
	}
	s.whitening.drift(next, last, s.origin, kick, drift)
	s.evaluate(next)
	next.kinetic = s.whitening.kick(next, kick) / 2
}

// Turned reports whether going on from either of two points would bring them closer.
func (s *System) Turned(earlier, later int) bool {
	if s.lacks(earlier) || s.lacks(later) {
		s.refuse(earlier, later)
		return true
	}
	a, b := s.points[earlier], s.points[later]
	first, second := vec.Separation(a.phase, b.phase, s.dim)
	for j, excess := range s.whitening.excess {
		way := excess * (b.along[j].offset - a.along[j].offset)
		first, second = first+way*a.along[j].momentum, second+way*b.along[j].momentum
	}
	return first < 0 || second < 0
}

// Chance returns true with probability min(1, part/whole).
func (s *System) Chance(part, whole float64) bool {
	return s.random.Uniform()*whole < part
}

// End makes the point in a slot the current draw, and returns its energy.
func (s *System) End(slot int) float64 {
	if s.lacks(slot) {
		s.refuse(slot, slot)
		return math.NaN()
	}
	s.points[0], s.points[slot] = s.points[slot], s.points[0]
	return s.points[0].energy()
}
