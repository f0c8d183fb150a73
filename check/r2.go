package check

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// R2 is the Bayesian R² of Gelman, Goodrich, Gabry and Vehtari (2019). At each draw it is
// var(μ) / (var(μ) + var(y − μ)) over the rows, where μ is the expected response. If rows
// are censored, the model's own variance stands for var(y − μ).
type R2 struct {
	Mean, SD float64
	// Draws are at up to 1,000 of the posterior's, and at fewer the more rows there are.
	Draws []float64
}

// Interval returns the highest-density interval that has the given probability. If there are
// under 200 draws, which give poor quantiles, it is a normal's on the logit scale.
func (r *R2) Interval(mass float64) (low, high float64) {
	const fewestForQuantiles = 200
	if r == nil || len(r.Draws) == 0 || !(mass > 0 && mass < 1) {
		return math.NaN(), math.NaN()
	}
	tail := (1 - mass) / 2
	sorted := slices.Sorted(slices.Values(r.Draws))
	if len(sorted) >= fewestForQuantiles || len(sorted) == 1 || sorted[0] <= 0 || sorted[len(sorted)-1] >= 1 {
		low, high, _ = diagnostics.HDI(sorted, mass) // NaN if there are too few
		return low, high
	}
	for i, v := range sorted {
		sorted[i] = math.Log(v / (1 - v))
	}
	mean, sd := stat.MeanStdDev(sorted, nil)
	reach := -sd * special.NormalQuantile(tail)
	return 1 / (1 + math.Exp(reach-mean)), 1 / (1 + math.Exp(-reach-mean))
}

// row leaves out the figures that need whole chains.
func (r *R2) row(mass float64) *diagnostics.Row {
	none := math.NaN()
	row := &diagnostics.Row{
		Name: "R2", Role: trace.Derived, Mean: r.Mean, SD: r.SD,
		MCSEMean: none, MCSESD: none, BulkESS: none, TailESS: none, RHat: none,
	}
	row.HDILow, row.HDIHigh = r.Interval(mass)
	return row
}

// average sets the posterior means and R². It takes as many draws as a fixed amount of work allows.
func (e *examination) average(ctx context.Context, o *Observation) error {
	const work, costOfARow, fewestDraws, mostDraws = 2e7, 12, 12, 1000
	draws := int(min(max(work/(e.arguments.cost+costOfARow*float64(len(e.responses))), fewestDraws), mostDraws))
	var tally *r2Tally
	if e.categorical {
		draws /= 4 // They serve only to plot residuals.
	} else {
		var err error
		if tally, err = e.newR2Tally(); err != nil {
			return err
		}
	}
	draws = min(draws, e.arguments.draws.Len())
	for k := range draws {
		arguments := e.arguments.at(k, draws)
		if e.centre == nil {
			e.centre = make([]float64, len(arguments))
		}
		vec.Axpy(e.centre, 1/float64(draws), arguments, e.centre)
		if tally != nil {
			tally.add(arguments)
		}
	}
	if tally == nil || 2*len(tally.shares) <= draws {
		return ctx.Err()
	}
	e.fitted = tally.total
	vec.Scale(e.fitted, 1/float64(len(tally.shares)), e.fitted)
	if 2*tally.overshoots > len(tally.shares) {
		o.Skipped = append(o.Skipped, fmt.Sprintf("There is no R² for %s, as some predictions overshoot so far that the plain mean does better.", e.label()))
		return ctx.Err()
	}
	o.R2 = &R2{Draws: tally.shares}
	o.R2.Mean, o.R2.SD = stat.MeanStdDev(tally.shares, nil)
	return ctx.Err()
}

// An r2Tally gathers R² and the expected responses, at the draws where they are defined.
type r2Tally struct {
	*subject
	moments                formula // the mean and, if rows are censored, the variance
	shares, total, scratch []float64
	observed               float64 // the variance of the responses
	// overshoots counts the draws at which both μ and y − μ vary more than y does. As one μ
	// grows, the two become equal, so R² tends to 0.5 whatever the other rows do.
	overshoots int
}

func (s *subject) newR2Tally() (*r2Tally, error) {
	v := s.view(nil)
	mean, sd := v.dist.Moments(v.responses)
	outputs := []autodiff.Expr{mean}
	if families.IsMarked(s.dist) {
		outputs = append(outputs, sd.Square())
	}
	moments, err := v.compile(outputs...)
	t := &r2Tally{subject: s, moments: moments, total: make([]float64, len(s.responses)), scratch: make([]float64, len(s.responses))}
	t.observed = s.variance(t.scratch, s.responses)
	return t, err
}

func (t *r2Tally) add(arguments []float64) {
	moments := t.moments(arguments)
	explained := t.variance(t.scratch, moments[0])
	var left float64
	if len(moments) > 1 {
		left = t.mean(moments[1])
	} else {
		vec.Sub(t.scratch, t.responses, moments[0])
		left = t.variance(t.scratch, t.scratch)
		if min(explained, left) > t.observed {
			t.overshoots++
		}
	}
	if share := explained / (explained + left); vec.Finite(share) {
		t.shares = append(t.shares, share)
		vec.Add(t.total, t.total, moments[0])
	}
}

func (s *subject) mean(x []float64) float64 {
	if s.weights == nil {
		return vec.Sum(x) / float64(len(x))
	}
	return vec.Dot(s.weights, x) / vec.Sum(s.weights)
}

// variance overwrites scratch, which may be x. Without weights it leaves the deviations there.
func (s *subject) variance(scratch, x []float64) float64 {
	vec.Affine(scratch, 1, x, -s.mean(x))
	if s.weights == nil {
		return vec.Dot(scratch, scratch) / float64(len(x))
	}
	vec.Mul(scratch, scratch, scratch)
	return s.mean(scratch)
}
