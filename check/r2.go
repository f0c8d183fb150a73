package check

import (
	"context"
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

// averages are over the posterior, for all rows.
type averages struct {
	arguments, fitted []float64
	r2                *R2
}

// average takes as many draws as a fixed amount of work allows.
func (e *examination) average(ctx context.Context) (a averages, err error) {
	const work, costOfARow, fewestDraws, mostDraws = 2e7, 12, 16, 1000
	rows := len(e.responses)
	draws := int(min(max(work/(e.arguments.cost+costOfARow*float64(rows)), fewestDraws), mostDraws))
	draws = min(draws, e.arguments.draws.Len())
	v := e.view(nil)
	mean, sd := v.dist.Moments(v.responses)
	censored := families.IsMarked(e.dist)
	outputs := []autodiff.Expr{mean}
	if censored {
		outputs = append(outputs, sd.Square())
	}
	moments, err := v.compile(outputs...)
	if err != nil {
		return a, err
	}
	a.fitted = make([]float64, rows)
	scratch := make([]float64, rows)
	var shares []float64
	defined := 0
	for k := range draws {
		arguments := e.arguments.at(k, draws)
		if a.arguments == nil {
			a.arguments = make([]float64, len(arguments))
		}
		vec.Axpy(a.arguments, 1/float64(draws), arguments, a.arguments)
		values := moments(arguments)
		explained := e.variance(scratch, values[0])
		if !vec.Finite(explained) {
			continue
		}
		defined++
		vec.Add(a.fitted, a.fitted, values[0])
		var left float64
		if censored {
			left = e.mean(values[1])
		} else {
			vec.Sub(scratch, e.responses, values[0])
			left = e.variance(scratch, scratch)
		}
		if share := explained / (explained + left); vec.Finite(share) {
			shares = append(shares, share)
		}
	}
	vec.Scale(a.fitted, 1/float64(defined), a.fitted)
	if !e.categorical && 2*len(shares) > draws {
		a.r2 = &R2{Draws: shares}
		a.r2.Mean, a.r2.SD = stat.MeanStdDev(shares, nil)
	}
	return a, ctx.Err()
}

func (s *subject) mean(x []float64) float64 {
	if s.weights == nil {
		return vec.Sum(x) / float64(len(x))
	}
	return vec.Dot(s.weights, x) / vec.Sum(s.weights)
}

// variance overwrites scratch, which may be x.
func (s *subject) variance(scratch, x []float64) float64 {
	vec.Affine(scratch, 1, x, -s.mean(x))
	if s.weights == nil {
		return vec.Dot(scratch, scratch) / float64(len(x))
	}
	vec.Mul(scratch, scratch, scratch)
	return s.mean(scratch)
}
