package hmc

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Static is the kernel of plain Hamiltonian Monte Carlo: it takes some steps,
// and accepts or rejects the point where they end. Their number is jittered by
// up to half either way, because a fixed one can match a period of the motion.
type Static struct {
	// Steps is the mean number of steps. Zero means enough for a little over a
	// quarter turn of the whitened posterior, or for its slowest coordinate.
	Steps int
}

// Transition moves the system to its next draw.
func (k Static) Transition(s *System, limits Limits) Info {
	mean := float64(k.Steps)
	if k.Steps <= 0 {
		mean = max(2/s.integrator.size, float64(limits.MinSteps))
	}
	// The second draw rounds without bias.
	steps := math.Floor(mean*(0.5+s.random.Float64()) + s.random.Float64())
	most := math.Ldexp(1, min(limits.MaxDepth, 30)) - 1
	info := s.jump(int(max(1, min(steps, most))))
	info.MaxDepthHit = steps > most && !info.Divergent
	return info
}

// jump takes a number of steps and accepts or rejects the point they end at.
func (s *System) jump(steps int) Info {
	s.Begin(3)
	var info Info
	logWeight, from := 0.0, 0
	for ; steps > 0 && !info.Divergent; steps-- {
		to := 1 + from%2
		logWeight = s.Step(to, from, true)
		from = to
		info.Divergent = transition.Diverged(logWeight)
	}
	chosen := 0
	switch {
	case info.Divergent:
	case logWeight >= 0:
		info.AcceptRate, chosen = 1, from
	default:
		info.AcceptRate = vec.ScalarExp(logWeight)
		if s.Chance(info.AcceptRate, 1) {
			chosen = from
		}
	}
	info.Energy = s.End(chosen)
	return info
}
