package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var seeds = []uint64{1, 2, 3}

// leastTime is how long a short run is repeated for, so that the clock's
// resolution does not matter and garbage collection is paid for.
const leastTime = 200 * time.Millisecond

// result holds, for each figure, the median over the seeds.
type result struct {
	name                                             string
	speed, seconds, minESS, maxRHat, leapfrogs       float64
	essPerGradient, gradientNanoseconds, divergences float64
}

func measure(ctx context.Context, c suite.Case, data suite.Data) (result, error) {
	var runs []result
	var family mctest.Family
	for _, seed := range seeds {
		var tr *trace.Trace
		var err error
		start, repeats := cpuTime(), 0
		for ; cpuTime()-start < leastTime; repeats++ {
			if tr, err = mcmc.Sample(ctx, c.Build(data), mcmc.Options{Seed: seed}); err != nil {
				return result{}, err
			}
		}
		seconds := (cpuTime() - start).Seconds() / float64(repeats)
		summary := diagnostics.Summarize(tr)
		if err := c.Compare(&family, summary); err != nil {
			return result{}, err
		}
		r := score(tr, summary, seconds)
		if r.gradientNanoseconds, err = gradientTime(c.Build(data), tr); err != nil {
			return result{}, err
		}
		runs = append(runs, r)
	}
	if err := family.Err(); err != nil {
		return result{}, fmt.Errorf("the posterior is wrong, so there is no speed: %w", err)
	}
	return medians(c.Name, runs), nil
}

func score(tr *trace.Trace, summary diagnostics.Summary, seconds float64) result {
	r := result{seconds: seconds, minESS: math.Inf(1)}
	for _, row := range summary.Rows {
		if row.Role == trace.Parameter {
			r.minESS, r.maxRHat = min(r.minESS, row.BulkESS, row.TailESS), max(r.maxRHat, row.RHat)
		}
	}
	warmup, sampling := 0, 0
	for _, work := range tr.Work() {
		warmup, sampling = warmup+work.WarmupGradients, sampling+work.SamplingGradients
	}
	for _, chain := range summary.Chains {
		r.divergences += float64(chain.Divergences)
	}
	r.speed, r.leapfrogs = r.minESS/seconds, float64(sampling)/float64(tr.Len())
	r.essPerGradient = r.minESS / float64(warmup+sampling)
	return r
}

// gradientTime returns the nanoseconds of one gradient at a draw of the trace.
func gradientTime(m *model.Model, tr *trace.Trace) (float64, error) {
	p, err := m.CompileRecentred()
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

func medians(name string, runs []result) result {
	figures := func(r *result) []*float64 {
		return []*float64{&r.speed, &r.seconds, &r.minESS, &r.maxRHat, &r.leapfrogs, &r.essPerGradient, &r.gradientNanoseconds, &r.divergences}
	}
	median := result{name: name}
	for k, figure := range figures(&median) {
		values := make([]float64, len(runs))
		for i := range runs {
			values[i] = *figures(&runs[i])[k]
		}
		slices.Sort(values)
		*figure = values[len(values)/2]
	}
	return median
}
