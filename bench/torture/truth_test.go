package torture

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/model"
)

// Importance sampling reaches each truth from the target's compiled density alone,
// so it shares nothing with the closed forms and quadratures, nor with the sampler.
func TestTruthsAgreeWithImportanceSampling(t *testing.T) {
	var family mctest.Family
	for i, target := range all() {
		propose := proposals[target.Name]
		require.NotNil(t, propose, "%s needs a proposal", target.Name)
		values, weights := importanceSample(t, target, propose, stream.New(1, i))
		require.Greater(t, 1/floats.Dot(weights, weights), 0.05*float64(len(weights)), "%s needs a closer proposal", target.Name)
		for k, q := range target.watch() {
			check := func(what string, want float64, f func(v float64) float64) {
				terms := tabulate(len(weights), func(i float64) float64 { return f(values[k][int(i)]) })
				mean, variance := stat.Mean(terms, weights), 0.0
				for i, w := range weights {
					variance += square(w * (terms[i] - mean))
				}
				family.Estimate(target.Name+": "+what+" of "+q.name, mean, math.Sqrt(variance), want, 0)
			}
			if !math.IsInf(q.variance, 1) {
				check("mean", q.mean, func(v float64) float64 { return v })
			}
			if !math.IsInf(q.fourth, 1) {
				check("variance", q.variance, func(v float64) float64 { return square(v - q.mean) })
			}
			for _, c := range q.cuts {
				check("a probability", c.below, c.indicator)
			}
		}
	}
	require.NoError(t, family.Err())
}

// importanceSample returns the draws of each watched quantity, and weights that sum to 1.
func importanceSample(t *testing.T, hard Target, propose proposal, r *stream.Stream) (values [][]float64, weights []float64) {
	p, quantities := jointDensity(t, hard), hard.watch()
	e, gradient := p.NewEvaluator(), make([]float64, p.Dim())
	values = make([][]float64, len(quantities))
	for range min(max(1_000_000/p.Dim(), 1000), 40_000) {
		s := &simulator{Stream: r}
		x, logWeight := propose(s), 0.0
		if !s.conjugate {
			logWeight = e.Gradient(x, gradient) - s.logDensity
		}
		weights = append(weights, logWeight)
		for k, q := range quantities {
			values[k] = append(values[k], q.of(x))
		}
	}
	total := floats.LogSumExp(weights)
	for i := range weights {
		weights[i] = math.Exp(weights[i] - total)
	}
	return values, weights
}

// jointDensity compiles the target's log density on its parameters' own scale.
func jointDensity(t *testing.T, hard Target) *autodiff.Program {
	definition, err := hard.model().Definition()
	require.NoError(t, err)
	var parameters []model.Expr
	total := autodiff.Const(0)
	for _, site := range definition.Sites {
		term := site.Value
		if site.Kind == target.Parameter {
			parameters = append(parameters, site.Value)
		}
		if site.Kind == target.Parameter || site.Kind == target.Observation {
			term = site.Dist.LogDensity(site.Value)
		}
		total = total.Add(term.Sum())
	}
	p, err := autodiff.Compile(total, parameters...)
	require.NoError(t, err, hard.Name)
	return p
}

func TestGradientsAgreeWithDifferences(t *testing.T) {
	for i, hard := range all() {
		p, err := target.Of(hard.model(), target.Plain)
		require.NoError(t, err)
		if p.Variables()[0].Name != "x" {
			continue // Only a bare density has a gradient written by hand.
		}
		e, r := p.NewEvaluator(), stream.New(2, i)
		gradient, direction, moved := make([]float64, p.Dim()), make([]float64, p.Dim()), make([]float64, p.Dim())
		for range 20 {
			const step = 1e-6
			x := proposals[hard.Name](&simulator{Stream: r})
			r.Normals(direction)
			ahead := e.LogDensityGradient(floats.AddScaledTo(moved, x, step, direction), gradient)
			behind := e.LogDensityGradient(floats.AddScaledTo(moved, x, -step, direction), gradient)
			e.LogDensityGradient(x, gradient)
			require.InDelta(t, (ahead-behind)/(2*step), floats.Dot(gradient, direction), 1e-5*(1+floats.Norm(gradient, 2)), hard.Name)
		}
	}
}

func TestQuadratureAgreesWithClosedForms(t *testing.T) {
	for name, pair := range map[string][2]law{
		"normal":  {normal(3, 2), integrated(-20, 30, func(x float64) float64 { return -square(x-3) / 8 })},
		"gamma":   {gamma(5, 2), integrated(0, 30, func(x float64) float64 { return 4*math.Log(x) - 2*x })},
		"student": {student(10, 1, 2), integrated(-200, 200, func(x float64) float64 { return -5.5 * math.Log1p(square(x-1)/40) })},
	} {
		figures := func(l law) []float64 {
			return []float64{l.mean, l.variance, l.fourth, l.cuts[0].at, l.cuts[1].at, l.cuts[2].at}
		}
		require.InEpsilonSlice(t, figures(pair[0]), figures(pair[1]), 1e-4, name)
	}
}
