package mcmc

import (
	"math"
	"slices"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/inference/verdict"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

const (
	// The draws are reviewed once each chain has reviewDraws, or all of them if that is fewer.
	reviewDraws = 1000
	mostRetunes = 2
	// They mix badly with an effective size under poorShare of their number, and
	// retuning aims for aimedShare, by up to mostStride iterations for each draw.
	poorShare, aimedShare = 0.1, 0.2
	mostStride            = 32

	// Retuning may take workFactor times the first attempt's gradients, or as many as
	// make about spareWork nanoseconds if that is more.
	workFactor = 10
	spareWork  = 1e9
	// retunedWarmup is about how many iterations it takes.
	retunedWarmup = 700
)

// A plan says how the chains are to sample. It follows from the draws alone, so
// that every process reaches the same one.
type plan struct {
	// Final says that these draws will not be discarded.
	Final   bool
	Retunes int
	// Cautious asks for smaller steps than the last attempt's.
	Cautious bool
	// Stride is the number of iterations for each draw, or 0 for 1.
	Stride int
	// Limit is the gradients that all chains and attempts may take, up to the review.
	Limit float64
}

func (p plan) final() plan {
	p.Final = true
	return p
}

func (p plan) follows(other plan) bool {
	return p.Retunes > other.Retunes || p.Retunes == other.Retunes && p.Final && !other.Final
}

// settle samples and retunes until the plan is final, and reports whether it is.
// A retuned chain always samples afresh: to keep some of the poor draws would be selection.
func (r *run) settle() (bool, error) {
	draws := min(r.goal, reviewDraws)
	if !r.options.retunes() || draws < verdict.FewestDraws {
		return true, r.adopt(plan{Final: true})
	}
	for {
		all, err := r.adoptLatest()
		if err != nil || r.chains[0].Plan.Final {
			return true, err
		}
		began := r.chains[0].Attempt.Draws
		if !r.reachInTime(draws) {
			if r.ctx.Err() != nil || r.alone() || !r.failed() {
				return false, nil
			}
			return true, r.adopt(r.chains[0].Plan.final()) // The others finish.
		}
		if r.alone() && began < draws {
			return false, nil
		}
		if r.alone() && slices.ContainsFunc(all, func(s *status) bool { return s.Plan != r.chains[0].Plan || s.Attempt.Draws < draws }) {
			return false, nil
		}
		if err := r.review(all); err != nil {
			return false, err
		}
	}
}

// review judges the draws, and has the chains follow the plan that they call for.
func (r *run) review(all []*status) error {
	before := r.chains[0].Plan
	v, err := r.judge(all)
	if r.alone() { // Another process may have been quicker, and changed the draws as they were read.
		_, errOthers := r.adoptLatest()
		if errOthers != nil || r.chains[0].Plan != before {
			return errOthers
		}
	}
	if err != nil {
		return err
	}
	next := r.nextPlan(all, v)
	if next.Final {
		r.verdict, r.judged = v, all[0].Attempt.Draws
	} else if r.disk != nil {
		// Whenever this process dies, a chain that is not yet rewound must be where it is now.
		if _, err := r.disk.flush(r.chains); err != nil {
			return err
		}
	}
	return r.adopt(next)
}

func (r *run) nextPlan(all []*status, v verdict.Verdict) plan {
	now := all[0].Plan
	var draws, spent, sampling float64
	faults, iterations := r.countFaults(all)
	for _, s := range all {
		draws += float64(s.Attempt.Draws)
		spent += float64(s.Work.WarmupGradients + s.Work.SamplingGradients)
		sampling += float64(s.Work.SamplingGradients)
	}
	slow := v.Unmixed || v.ESS < poorShare*draws
	// No tuning joins modes, removes a wall or mends a gradient.
	hopeless := v.Broken || v.Modes || verdict.TooManyDivergent(faults[transition.Wall]+faults[transition.BadGradient], iterations)
	if now.Retunes == mostRetunes || hopeless || !slow && faults[transition.Curvature] == 0 {
		return now.final()
	}

	stride := float64(max(1, now.Stride))
	next := plan{Retunes: now.Retunes + 1, Cautious: faults[transition.Curvature] > 0, Stride: int(stride), Limit: now.Limit}
	if now.Retunes == 0 {
		next.Limit = spent + max(workFactor*spent, spareWork/r.stepCost())
	}
	// The cost of an iteration of every chain. A cautious one takes about twice the steps.
	pace := sampling / (draws * stride) * float64(len(all))
	if next.Cautious {
		pace *= 2
	}
	warmup := retunedWarmup * pace / float64(r.options.Thin)
	perStride := pace * draws / float64(len(all))
	affordable := math.Floor((min(next.Limit-spent, r.gradientsInTime(spent)) - warmup) / perStride)
	if affordable < stride {
		return now.final()
	}
	if slow {
		wanted := math.Ceil(stride * max(2, aimedShare*draws/v.ESS))
		next.Stride = int(min(wanted, affordable, mostStride))
	}
	return next
}

// stepCost is the nominal time of a step, in nanoseconds.
func (r *run) stepCost() float64 {
	return target.MarginalCost(r.posterior) + 100 + 2*float64(r.posterior.Dim())
}

// gradientsInTime is how many more gradients should fit easily within the time budget, or
// before the deadline of a run that cannot be resumed. Chains in separate processes must
// agree, and so cannot ask the clock.
func (r *run) gradientsInTime(spent float64) float64 {
	deadline, limited := r.deadline, r.options.TimeBudget > 0
	if !r.resumable() {
		deadline, limited = r.ctx.Deadline()
	}
	if !limited || r.alone() {
		return math.Inf(1)
	}
	return (spent - r.spentBefore) * float64(time.Until(deadline)) / float64(2*max(1, time.Since(r.began)))
}

// adoptLatest has the chains follow the latest plan of any, which another process
// or an earlier one may have made. It returns every chain's status.
func (r *run) adoptLatest() ([]*status, error) {
	all, err := r.statuses()
	if err != nil {
		return nil, err
	}
	latest := all[0].Plan
	for _, s := range all {
		if s.Plan.follows(latest) {
			latest = s.Plan
		}
	}
	return all, r.adopt(latest)
}

// adopt gives the chains a plan. If it is for a new attempt, their draws become warm-up.
func (r *run) adopt(next plan) error {
	for _, c := range r.chains {
		if !next.follows(c.Plan) || c.err != nil {
			continue
		}
		if next.Retunes == c.Plan.Retunes {
			c.Plan = next
			continue
		}
		c.Work.WarmupIterations += c.Attempt.Draws * r.stride(c.Plan)
		c.Work.WarmupGradients += c.Work.SamplingGradients
		c.Work.SamplingGradients = 0
		c.Work.Restarts++
		c.Plan = next
		c.Retuning = true
		c.Haunts = append(c.Haunts, c.Attempt.haunt())
		c.Attempt = attempt{}
		if c.stored == nil {
			r.recorder.Chain(c.index).Reset()
		} else if err := c.stored.rewind(c); err != nil {
			return err
		}
	}
	return nil
}
