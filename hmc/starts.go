package hmc

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A mode is where initial optimisation led from one start.
type mode struct {
	position  []float64
	level     float64
	variances []float64
}

// optimiseStarts moves the chain to a mode, and takes the first metric from the
// curvature on the way there. A chain that can recall an earlier one needs neither.
func optimiseStarts(w *warmup) {
	if w.recall() {
		return
	}
	s := w.sampler
	modes := []mode{s.optimise()}
	var chosen mode
	s.explore(func() {
		modes = w.addModes(modes, w.config.OtherStarts, w.Index)
		for k := 1; w.config.MoreStarts != nil && k <= moreRounds && (k == 1 || !agree(modes)); k++ {
			modes = w.addModes(modes, w.config.MoreStarts(), w.Index+k)
		}
		chosen = w.chooseMode(s.genuine(modes))
	})
	if len(w.config.OtherStarts) > 0 || w.config.MoreStarts != nil {
		s.moveTo(chosen.position)
	}
	vec.Sqrt(chosen.variances, chosen.variances)
	w.setMetric(linearMetric{Kind: Diagonal, Scale: chosen.variances})
	s.tuning.StepSize = 0.5
	reopenTuning(w)
}

// moreRounds makes as many starts in all as four chains have.
const moreRounds = 3

// addModes optimises from some starts, as the chain of that index would.
func (w *warmup) addModes(modes []mode, starts [][]float64, index int) []mode {
	s := w.sampler
	for k, start := range starts {
		if len(start) != s.dim || !s.moveTo(start) {
			continue
		}
		if k == len(starts)-1 && w.rules.HoldScales {
			s.climbHolding(w.likelyScales(index))
		}
		modes = append(modes, s.optimise())
	}
	return modes
}

// agree reports whether all the starts led about as high, as they do if there is one mode.
func agree(modes []mode) bool {
	gap := 1 + smallGain(len(modes[0].position))
	return !slices.ContainsFunc(modes, func(m mode) bool { return math.Abs(m.level-modes[0].level) > gap })
}

// genuine leaves out the false peaks that rounding makes, unless there are no others. Far out, a
// difference of huge terms can swallow the likelihood, and so rival the true mode.
func (s *System) genuine(modes []mode) []mode {
	if len(modes) == 1 {
		return modes
	}
	if sound := slices.DeleteFunc(slices.Clone(modes), s.swamped); len(sound) > 0 {
		return sound
	}
	return modes
}

// swamped reports whether the log density fails to fall from a mode as its gradient says, within
// a factor of 2. The nudge goes downhill, since a mode may lie at the edge of a cliff.
func (s *System) swamped(m mode) bool {
	s.moveTo(m.position)
	c := s.cursor()
	way := make([]float64, s.dim)
	vec.Abs(way, c.At.Gradient)
	i := floats.MaxIdx(way)
	shortest := shortestNudge * math.Abs(m.position[i])
	length := max(min(nudgeFall/way[i], longestNudge), shortest)
	clear(way)
	slack := nudgeFall/10 + c.At.Noise()
	nudge := func(length float64) (fall float64, strays bool) {
		way[i] = -math.Copysign(length, c.At.Gradient[i])
		fall = c.Drop(1, way)
		first, last := -way[i]*c.At.Gradient[i], -way[i]*c.Trial.Gradient[i]
		return fall, vec.Finite(fall) && (fall < first/2-slack || fall > 2*max(first, last)+slack)
	}
	fall, strays := nudge(length)
	// The nudge may have left a narrow mode for its heavy tail. If so, a shorter one falls as it should.
	for strays && fall > slack && length/nudgeShrinkage > shortest {
		length /= nudgeShrinkage
		fall, strays = nudge(length)
		strays = strays || !(fall > slack)
	}
	return strays
}

func (s *System) optimise() mode {
	variances := slices.Clone(s.climb())
	return mode{slices.Clone(s.position()), s.points[0].logDensity, variances}
}

// likelyScales guesses which coordinates are scales. Far from the data a scale grows to
// explain them away, which can make a mode of its own; holding it sends the locations to
// the data instead. A scale that is far too small is steep, so even chains take the steep
// ones among the candidates, and the others one of the two steepest of all.
func (w *warmup) likelyScales(index int) []bool {
	s := w.sampler
	steepness, held := make([]float64, s.dim), make([]bool, s.dim)
	vec.Abs(steepness, s.points[0].gradient[:s.dim])
	if index%2 != 0 || !slices.Contains(w.config.Scales, true) {
		if index/2%2 != 0 {
			steepness[floats.MaxIdx(steepness)] = 0
		}
		held[floats.MaxIdx(steepness)] = true
		return held
	}
	for i, candidate := range w.config.Scales {
		if !candidate {
			steepness[i] = 0
		}
	}
	least := steepShare * slices.Max(steepness)
	for i, slope := range steepness {
		held[i] = slope > least
	}
	return held
}

// chooseMode leaves out the modes that plainly hold no mass. If a valley parts the
// rest, even chains take the first along a fixed direction and odd ones the last. So if
// two modes matter the chains disagree, which shows; all taking the highest would hide one.
func (w *warmup) chooseMode(modes []mode) mode {
	gap := w.rules.ModeGap + smallGain(w.sampler.dim)
	likely := slices.DeleteFunc(slices.Clone(modes), func(m mode) bool {
		return slices.ContainsFunc(modes, func(other mode) bool {
			wider := max(0, vec.SumLog(m.variances)-vec.SumLog(other.variances)) / 2
			return other.level > m.level+gap+wider
		})
	})
	chosen := likely[0]
	for _, m := range likely[1:] {
		if math.Abs(m.level-chosen.level) < w.rules.RivalGap && m.place(w.Index) > chosen.place(w.Index) && w.sampler.valleyBetween(&m, &chosen) {
			chosen = m
		}
	}
	return chosen
}

func (m *mode) place(chain int) (place float64) {
	for i, x := range m.position {
		place += x * math.Cos(float64(i))
	}
	if chain%2 != 0 {
		return -place
	}
	return place
}

// valleyBetween reports whether the density dips on the line from one mode to another.
func (s *System) valleyBetween(a, b *mode) bool {
	for _, share := range []float64{0.5, 0.25, 0.75} {
		vec.Axpby(s.points[1].position[:s.dim], share, a.position, 1-share, b.position)
		s.evaluate(s.points[1])
		if !(s.points[1].logDensity > min(a.level, b.level)-valleyDepth) {
			return true
		}
	}
	return false
}
