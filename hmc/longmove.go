package hmc

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// A tail gets a move in each iteration for every spanPerMove of its range.
	spanPerMove = 4
	mostMoves   = 64 // in one iteration
)

// A tailKind is the form of a [wideTail].
type tailKind int

const (
	// axisTail lies along one coordinate.
	axisTail tailKind = iota
	// lineTail lies along any other direction.
	lineTail
	// radialTail lies in every direction from a centre.
	radialTail
)

// A wideTail is a way to mass that lies too far out for a trajectory to reach often.
//
// A place on a line is t = (Reading·x - Centre)/Unit, and the line is
// x + Direction·Unit·Δt, with Reading·Direction = 1. For an axis both vectors are
// that coordinate's. A long move proposes asinh t uniformly between Low and High,
// and so gives each order of magnitude an equal share.
//
// A radial move multiplies the way from the point Direction by about exp(±High) at most.
// It stays where that way, times Reading element by element, is shorter than Unit.
type wideTail struct {
	Kind               tailKind
	Axis               int
	Direction, Reading []float64
	Centre, Unit       float64
	Low, High          float64
}

func (t *wideTail) fits(dim int) bool {
	switch t.Kind {
	case axisTail:
		return t.Axis >= 0 && t.Axis < dim
	case lineTail, radialTail:
		return len(t.Direction) == dim && len(t.Reading) == dim
	}
	return false
}

func cloneTails(tails []wideTail) []wideTail {
	tails = slices.Clone(tails)
	for i := range tails {
		tails[i].Direction = slices.Clone(tails[i].Direction)
		tails[i].Reading = slices.Clone(tails[i].Reading)
	}
	return tails
}

// visitTails makes Metropolis-Hastings moves along the tails, each in turn.
func (s *System) visitTails(tails []wideTail) {
	first, left := s.random.IntN(len(tails)), mostMoves
	for k := 0; k < len(tails) && left > 0; k++ {
		tail := &tails[(first+k)%len(tails)]
		for range tail.moves() {
			s.longMove(tail)
			left--
		}
	}
}

func (t *wideTail) moves() int {
	if t.Kind == radialTail {
		return 3
	}
	return int(min(max(1, (t.High-t.Low)/spanPerMove), 8))
}

func (s *System) longMove(tail *wideTail) {
	propose := s.proposeOnLine
	if tail.Kind == radialTail {
		propose = s.proposeRadially
	}
	here, trial := s.points[0], s.points[1]
	logHastings, ok := propose(tail, trial.position[:s.dim], here.position[:s.dim])
	if !ok {
		return
	}
	s.evaluate(trial)
	if trial.usable() && s.Chance(math.Exp(trial.logDensity-here.logDensity+logHastings), 1) {
		s.End(1)
		s.whitening.kick(trial, 0)
	}
}

// proposeOnLine draws t with density proportional to 1/√(1 + t²). From beyond
// the tail's ends there is no move, since none could lead back.
func (s *System) proposeOnLine(tail *wideTail, to, from []float64) (logHastings float64, ok bool) {
	now := (tail.read(from) - tail.Centre) / tail.Unit
	if place := math.Asinh(now); !(place >= tail.Low && place <= tail.High) {
		return 0, false
	}
	next := math.Sinh(tail.Low + (tail.High-tail.Low)*s.random.Float64())
	tail.slide(to, from, next-now)
	return math.Log(math.Hypot(1, next) / math.Hypot(1, now)), true
}

func (t *wideTail) read(x []float64) float64 {
	if t.Kind == axisTail {
		return x[t.Axis]
	}
	return vec.Dot(t.Reading, x)
}

func (t *wideTail) slope(gradient []float64) float64 {
	if t.Kind == axisTail {
		return gradient[t.Axis]
	}
	return vec.Dot(t.Direction, gradient)
}

// slide sets to to the point some units along the line through from.
func (t *wideTail) slide(to, from []float64, units float64) {
	if t.Kind == axisTail {
		copy(to, from)
		to[t.Axis] += units * t.Unit
		return
	}
	vec.Axpy(to, units*t.Unit, t.Direction, from)
}

// proposeRadially multiplies the way from the centre by exp(γ), whose Jacobian is
// exp(dim·γ). γ is symmetric about 0: anywhere up to High, or near High itself,
// since in many dimensions the shell that holds a wide component's mass is thin.
func (s *System) proposeRadially(tail *wideTail, to, from []float64) (logHastings float64, ok bool) {
	gamma := tail.High * s.random.Float64()
	if s.Chance(1, 2) {
		gamma = tail.High + s.random.NormFloat64()/math.Sqrt(float64(s.dim))
	}
	if s.Chance(1, 2) {
		gamma = -gamma
	}
	tail.dilate(to, from, gamma)
	squares := 0.0
	for i, x := range from {
		way := (x - tail.Direction[i]) * tail.Reading[i]
		squares += way * way
	}
	return float64(s.dim) * gamma, math.Sqrt(squares)*math.Exp(max(0, gamma)) < tail.Unit
}

func (t *wideTail) dilate(to, from []float64, gamma float64) {
	vec.Sub(to, from, t.Direction)
	vec.Axpy(to, math.Exp(gamma), to, t.Direction)
}
