package mcmc

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A schedule says how long the chains are to be. All its counts are for one chain.
type schedule struct {
	goal    int // where the chains next stop together
	wanted  int // what makes the trace complete
	ceiling int
	// beyondCeiling is the way to get more draws than the ceiling allows.
	beyondCeiling   failure.Advice
	began, deadline time.Time // of the time budget

	finished  bool
	shortfall error // of the effective sample size, at the ceiling
}

const (
	// defaultGrowth is MaxDraws over Draws, for a target ESS.
	defaultGrowth = 100
	// The chains grow by a factor in this range between two looks at the ESS.
	leastGrowth, mostGrowth = 1.2, 4.0
)

func newSchedule(o *Options) schedule {
	s := schedule{goal: o.Draws, wanted: o.Draws, ceiling: cmp.Or(o.MaxDraws, o.Draws), beyondCeiling: failure.RaiseMaxDraws}
	if o.TargetESS == 0 {
		s.goal = s.ceiling
	} else if o.MaxDraws == 0 {
		s.ceiling = max(o.Draws, min(o.Draws, math.MaxInt/defaultGrowth)*defaultGrowth)
	}
	s.began = time.Now()
	s.deadline = s.began.Add(o.TimeBudget)
	return s
}

// raiseGoal asks for at least so many draws.
func (s *schedule) raiseGoal(draws int) {
	s.goal, s.ceiling = max(s.goal, draws), max(s.ceiling, draws)
}

// followSchedule goes from goal to goal. Each follows from the draws up to the
// one before, so the clock and the cores play no part.
func (r *run) followSchedule() error {
	for _, meet := range []func() (bool, error){r.compareArrivals, r.settle} {
		if ok, err := meet(); !ok || err != nil {
			return err
		}
	}
	began := r.chains[0].Attempt.Draws
	for r.reachInTime(r.goal) {
		if r.options.TargetESS == 0 {
			r.finished = true
			return nil
		}
		if r.alone() && r.chains[0].Attempt.Draws != began { // The last to get here must not run on while the others wait for their turn.
			return nil
		}
		next, err := r.nextGoal()
		if err != nil || next == r.goal {
			return err
		}
		r.raiseGoal(next)
		r.wanted = next
	}
	return nil
}

// nextGoal returns the present goal if there is no further one, or none yet.
func (r *run) nextGoal() (int, error) {
	draws, err := r.draws()
	if err != nil {
		return r.goal, err
	}
	if stored, ok := draws.(*store.Group); ok && (stored.Wanted() > r.goal || stored.Incomplete()) {
		return min(max(r.goal, stored.Wanted()), r.ceiling), nil // Other processes are ahead, or behind.
	}
	name, ess, err := diagnostics.LowestESS(draws, r.options.Workers)
	if err != nil {
		return r.goal, err
	}
	switch target := r.options.TargetESS; {
	case ess >= target:
	case r.goal >= r.ceiling:
		r.shortfall = fmt.Errorf("%w: it is %.0f for %s after %d draws a chain, and the target is %v; %w",
			ErrLowESS, ess, name, r.goal, target, r.beyondCeiling)
	default:
		const margin = 1.1 // for the noise in the estimate
		growth := min(max(margin*target/ess, leastGrowth), mostGrowth)
		return r.goal + int(min(math.Ceil((growth-1)*float64(r.goal)), float64(r.ceiling-r.goal))), nil
	}
	r.finished = true
	return r.goal, nil
}

// reachInTime is reach, which under a time budget goes in legs that
// should each take at most half of the time left. So chains that share a core take
// turns, and they end equally long.
func (r *run) reachInTime(goal int) bool {
	if r.options.TimeBudget == 0 {
		return r.reach(goal)
	}
	draws := 0
	for _, c := range r.chains {
		draws = max(draws, c.Attempt.Draws)
	}
	for leg := 1; ; {
		began := time.Now()
		draws += min(leg, goal-draws)
		reached := r.reach(draws)
		if draws == goal || r.ctx.Err() != nil {
			return reached
		}
		left := time.Until(r.deadline)
		fits := float64(leg) * float64(left) / float64(2*max(1, time.Since(began)))
		// A leg of one draw may have been mostly warm-up or catching up.
		if left < r.options.TimeBudget/50 || fits < 1 && leg > 1 {
			return false
		}
		leg = int(max(1, min(fits, 4*float64(leg), math.MaxInt32)))
	}
}
