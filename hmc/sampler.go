package hmc

// kernelTuning is what warm-up decides, and all that a transition depends on.
type kernelTuning struct {
	Metric   linearMetric
	StepSize float64 // in whitened coordinates
	// Rotate replaces leapfrog with the rotating integrator.
	Rotate bool
	// A step that changes the energy by over Tolerance is halved, up to Halvings times.
	Tolerance float64
	Halvings  int
	// MinTime is the minimum length of a trajectory, and MaxDepth limits it.
	MinTime  float64
	MaxDepth int
	// TurnSteps is the number of steps in a quarter turn, or 0 for none.
	TurnSteps int
	// Tails are the lines along which the chain also makes long moves.
	Tails []wideTail
}

// A sampler makes transitions that leave its density invariant. It adapts nothing.
type sampler struct {
	*System
	kernel     Kernel
	tuning     kernelTuning
	iterations int

	// These follow from tuning; prepare keeps them so.
	usual, turn integrator
	turnSteps   int
	limits      Limits
}

// prepare must follow any change to the tuning.
func (s *sampler) prepare() {
	t := &s.tuning
	s.usual = newIntegrator(t.StepSize, t.Rotate)
	if t.TurnSteps != s.turnSteps {
		s.turn = turnIntegrator(t.TurnSteps)
		s.turnSteps = t.TurnSteps
	}
	s.tolerance = t.Tolerance
	s.halvings = t.Halvings
	s.limits = Limits{MinSteps: int(min(t.MinTime/t.StepSize, 1<<20)), MaxDepth: t.MaxDepth}
}

// turning reports whether the next transition is a quarter turn.
func (s *sampler) turning() bool { return s.turnSteps > 0 && s.iterations%kernelPeriod != 0 }

func (s *sampler) transition() Info { return s.move(s.turning()) }

// move makes any long moves, and then a quarter turn or a transition of the kernel.
func (s *sampler) move(turn bool) (info Info) {
	before := s.gradients
	if len(s.tuning.Tails) > 0 {
		s.visitTails(s.tuning.Tails)
	}
	if turn {
		s.integrator = s.turn
		info = s.jump(s.turnSteps)
	} else {
		s.integrator = s.usual
		info = s.kernel.Transition(s.System, s.limits)
	}
	// To the kernel, a step that cannot be retraced looks like one that diverged.
	info.Divergent = info.Divergent && !s.irreversible
	info.StepSize = s.integrator.size
	info.LogDensity = s.points[0].logDensity
	info.Steps = s.gradients - before
	s.iterations++
	return info
}
