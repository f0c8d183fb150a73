package torture

import (
	"context"
	"errors"
	"math"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Verdict is what a fit told its user.
type Verdict string

// The verdicts.
const (
	Silent Verdict = "silent" // no error, and no finding about the draws
	Warned Verdict = "warned" // a finding about the draws, but no error
	Failed Verdict = "error"
)

// Result is one judged fit.
type Result struct {
	Target  string  `json:"target"`
	Seed    uint64  `json:"seed"`
	Verdict Verdict `json:"verdict"`
	// Wrong is set if some estimate is beyond Monte Carlo error. Worst describes the furthest.
	Wrong bool   `json:"wrong"`
	Worst string `json:"worst,omitempty"`

	Findings    []diagnostics.Kind `json:"findings,omitempty"`
	Error       string             `json:"error,omitempty"`
	Gradients   int                `json:"gradients"` // of all chains, with warm-up
	LeastESS    float64            `json:"least_ess"` // bulk or tail, of any parameter
	Divergences int                `json:"divergences"`
}

// Fit samples the target with default options, on one core, and judges the draws.
// The sampler's error is part of the result; only a cancelled ctx is returned.
func (t Target) Fit(ctx context.Context, seed uint64) (Result, error) {
	tr, err := mcmc.Sample(ctx, t.model(), mcmc.Options{Seed: seed, Workers: 1})
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	return t.judge(seed, tr, err), nil
}

// judge classes any engine's draws, given the error that came with them.
func (t Target) judge(seed uint64, tr *trace.Trace, failure error) Result {
	r := Result{Target: t.Name, Seed: seed, Verdict: Silent}
	if tr.Len() > 0 {
		r.describe(tr)
		worst, wrong, err := furthest(t.watch(), tr)
		r.Worst, r.Wrong, failure = worst.String(), wrong, errors.Join(failure, err)
	}
	switch {
	case failure != nil:
		r.Verdict, r.Error = Failed, failure.Error()
	case len(r.Findings) > 0:
		r.Verdict = Warned
	}
	return r
}

// describe notes what a user would learn of the draws without knowing the truth.
func (r *Result) describe(tr *trace.Trace) {
	summary := diagnostics.Summarize(tr)
	for _, f := range summary.Findings {
		// The other findings about priors are notes.
		if !f.IsNote() && f.Kind != diagnostics.PriorConflict {
			r.Findings = append(r.Findings, f.Kind)
		}
	}
	least := math.Inf(1)
	for _, row := range summary.Rows {
		least = leastKnown(least, row.BulkESS, row.TailESS)
	}
	if !math.IsInf(least, 1) {
		r.LeastESS = math.Round(least)
	}
	for _, work := range tr.Work() {
		r.Gradients += work.WarmupGradients + work.SamplingGradients
	}
	r.Divergences = diagnostics.Divergences(tr)
}
