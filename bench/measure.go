package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/cputime"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	// leastTime is how long a short run is repeated for, so that the clock's
	// resolution does not matter and garbage collection is paid for.
	leastTime = 200 * time.Millisecond
	// slowFit is the CPU time beyond which a case gets only one seed.
	slowFit = 20 * time.Second
)

// A verdict says how far a case's figures can be trusted. A wrong posterior has
// none: it is an error.
type verdict string

const (
	right       verdict = "right"       // within Monte Carlo error of the reference
	unchecked   verdict = "unchecked"   // there is no reference
	inefficient verdict = "inefficient" // too few effective draws to check
	unreliable  verdict = "unreliable"  // some seed gave mcmc.ErrUnreliable
)

// figures describe one fit. The gradients count warm-up.
type figures struct {
	speed, seconds, minESS, maxRHat, leapfrogs                  float64
	gradients, essPerGradient, gradientNanoseconds, divergences float64
}

// result holds, for each figure, the median over the seeds.
type result struct {
	name    string
	verdict verdict
	seeds   int
	figures
}

func measure(ctx context.Context, c suite.Case, data suite.Data, seeds int) (result, error) {
	var runs []figures
	var family mctest.Family
	reliable := true
	for seed := range uint64(seeds) {
		tr, spent, err := timedFit(ctx, c, data, seed+1)
		if err != nil && !errors.Is(err, mcmc.ErrUnreliable) {
			return result{}, err
		}
		reliable = reliable && err == nil
		summary := diagnostics.Summarize(tr)
		if c.HasReference() {
			if err := c.Compare(&family, summary); err != nil {
				return result{}, err
			}
		}
		run := score(tr, summary, spent.Seconds())
		run.gradientNanoseconds, err = gradientTime(c.Build(data), tr)
		if err != nil {
			return result{}, err
		}
		runs = append(runs, run)
		if seed == 0 && spent > slowFit {
			break
		}
	}
	r := result{name: c.Name, verdict: right, seeds: len(runs), figures: medians(runs)}
	switch {
	case !reliable:
		r.verdict = unreliable
	case !c.HasReference():
		r.verdict = unchecked
	case family.Inefficient() != nil:
		r.verdict = inefficient
	case family.Wrong() != nil:
		return result{}, fmt.Errorf("the posterior is wrong, so there is no speed: %w", family.Wrong())
	}
	return r, nil
}

// timedFit returns a fit's trace and error, and the CPU time of building and sampling the model.
func timedFit(ctx context.Context, c suite.Case, data suite.Data, seed uint64) (*trace.Trace, time.Duration, error) {
	start := cputime.Used()
	for repeats := time.Duration(1); ; repeats++ {
		tr, err := mcmc.Sample(ctx, c.Build(data), mcmc.Options{Seed: seed})
		spent := cputime.Used() - start
		if spent >= leastTime || err != nil {
			return tr, spent / repeats, err
		}
	}
}

func score(tr *trace.Trace, summary diagnostics.Summary, seconds float64) figures {
	f := figures{seconds: seconds}
	f.minESS, f.maxRHat = mctest.LeastESS(summary.Rows)
	for _, work := range tr.Work() {
		f.gradients += float64(work.WarmupGradients + work.SamplingGradients)
		f.leapfrogs += float64(work.SamplingGradients) / float64(tr.Len())
	}
	for _, chain := range summary.Chains {
		f.divergences += float64(chain.Divergences)
	}
	f.speed = f.minESS / seconds
	f.essPerGradient = f.minESS / f.gradients
	return f
}

// gradientTime returns the nanoseconds of one gradient at a draw of the trace.
func gradientTime(m *model.Model, tr *trace.Trace) (float64, error) {
	p, err := target.Of(m, target.Recentred)
	if err != nil {
		return 0, err
	}
	values := map[string][]float64{}
	for _, v := range tr.Variables() {
		draws, err := tr.Draws(v.Name)
		if err != nil {
			return 0, err
		}
		if v.Role == trace.Parameter {
			values[v.Name] = draws[0]
		}
	}
	e, position, gradient := p.NewEvaluator(), make([]float64, p.Dim()), make([]float64, p.Dim())
	if err := p.Unconstrain(position, values); err != nil {
		return 0, err
	}
	const batch = 100
	start, count := time.Now(), 0
	for ; time.Since(start) < leastTime/10; count += batch {
		for range batch {
			e.LogDensityGradient(position, gradient)
		}
	}
	return float64(time.Since(start)) / float64(count), nil
}

func medians(runs []figures) figures {
	fields := func(f *figures) []*float64 {
		return []*float64{
			&f.speed, &f.seconds, &f.minESS, &f.maxRHat, &f.leapfrogs,
			&f.gradients, &f.essPerGradient, &f.gradientNanoseconds, &f.divergences,
		}
	}
	var median figures
	for k, field := range fields(&median) {
		values := make([]float64, len(runs))
		for i := range runs {
			values[i] = *fields(&runs[i])[k]
		}
		slices.Sort(values)
		*field = (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return median
}
