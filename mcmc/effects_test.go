package mcmc_test

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var shortSeries = []float64{1, 3, 2, 5, 4, 4, 7, 5}

// countsOverTime has shocks that become states, which are whitened.
func countsOverTime() *model.Model {
	m := model.New()
	shocks := m.Param("shock", dist.Normal(0, m.Param("tau", dist.HalfNormal(1))), model.Size(len(shortSeries)))
	m.Observe("y", dist.PoissonLog(shocks.CumSum()), shortSeries)
	return m
}

// heavyIntercept has effects that are integrated out beside one that is whitened.
func heavyIntercept() *model.Model {
	m := model.New()
	effects := m.Param("theta", dist.Normal(m.Param("mu", dist.StudentT(3, 0, 5)), m.Param("tau", dist.HalfNormal(5))), model.Size(8))
	m.Observe("y", dist.Normal(effects, schoolErrors), schoolEffects)
	return m
}

func TestEffectsBehindASparseProductAreIntegratedOut(t *testing.T) {
	m := model.New()
	effects := m.Param("theta", dist.Normal(0, m.Param("tau", dist.HalfNormal(5))), model.Size(3))
	row, col := autodiff.Const([]int{0, 1, 1, 2, 3, 3}), autodiff.Const([]int{0, 0, 1, 2, 1, 2})
	mean := autodiff.SparseMatVec(4, row, col, autodiff.Const([]float64{1, 0.5, 0.5, 1, 0.2, 0.8}), effects)
	m.Observe("y", dist.Normal(mean, 1), []float64{1, 2, -1, 0})
	posterior, err := target.Of(m, target.Recentred)
	require.NoError(t, err)
	assert.Equal(t, 1, target.NewMarginal(posterior.NewEvaluator(), true).Dim())
}

func TestDrawsRecordTheDensitiesOfTheModelAsWritten(t *testing.T) {
	schools := func(values []float64) (sum float64) {
		for i, theta := range values[2:] {
			sum += distuv.Normal{Mu: theta, Sigma: schoolErrors[i]}.LogProb(schoolEffects[i])
		}
		return sum
	}
	for name, c := range map[string]struct {
		m             *model.Model
		logLikelihood func(values []float64) float64
	}{
		"integrated": {schoolsAsWritten(), schools},
		"both":       {heavyIntercept(), schools},
		"whitened": {countsOverTime(), func(values []float64) (sum float64) {
			level := 0.0
			for i, shock := range values[1:] {
				level += shock
				sum += distuv.Poisson{Lambda: math.Exp(level)}.LogProb(shortSeries[i])
			}
			return sum
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := target.Of(c.m, target.AsWritten)
			require.NoError(t, err)
			e, position, gradient := p.NewEvaluator(), make([]float64, p.Dim()), make([]float64, p.Dim())
			tr := inMemory(t, c.m, mcmc.Options{Chains: 2, Draws: 300, KeepWarmup: true})
			for _, part := range []*trace.Trace{tr.Warmup(), tr} {
				stats, err := part.Stats(1)
				require.NoError(t, err)
				values := make([]float64, part.Width())
				for draw, stat := range stats {
					require.NoError(t, part.ReadDraw(values, 1, draw))
					given, rest := map[string][]float64{}, values
					for _, v := range part.Variables() {
						given[v.Name], rest = rest[:v.Size()], rest[v.Size():]
					}
					require.NoError(t, p.Unconstrain(position, given))
					require.InEpsilon(t, c.logLikelihood(values), stat.LogLikelihood, 1e-9, "draw %d of %d", draw, len(stats))
					require.InDelta(t, e.LogDensityGradient(position, gradient), stat.LogDensity, 1e-6*(1+math.Abs(stat.LogDensity)), "draw %d of %d", draw, len(stats))
				}
			}
		})
	}
}

func TestFlatCoefficientsBesideEffectsAreNamedIfUnidentified(t *testing.T) {
	for name, c := range map[string]struct {
		mean  func(m *model.Model) model.Expr
		names []string
	}{
		"two intercepts": {func(m *model.Model) model.Expr {
			return m.Param("first", dist.Flat()).Add(m.Param("second", dist.Flat()))
		}, []string{"first", "second"}},
		"a level with no rows": {func(m *model.Model) model.Expr {
			return m.Param("level", dist.Flat(), model.Size(3)).Gather(autodiff.Const([]int{0, 1, 0, 1, 0, 1, 0, 1}))
		}, []string{"level[2]"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := model.New()
			effects := m.Param("effect", dist.Normal(0, m.Param("tau", dist.HalfNormal(5))), model.Size(8))
			m.Observe("y", dist.Normal(effects.Add(c.mean(m)), schoolErrors), schoolEffects)
			_, err := mcmc.Sample(t.Context(), m, mcmc.Options{})
			require.ErrorIs(t, err, mcmc.ErrImproper)
			for _, name := range c.names {
				assert.ErrorContains(t, err, name)
			}
			assert.NotContains(t, err.Error(), "effect")
		})
	}
}

// Much of this posterior lies where the steps are too small for the integral to keep any digits.
func TestAWalkOfVagueScaleIsRightOrReported(t *testing.T) {
	const noise = 2
	var moments [3]float64
	for logScale := -70.0; logScale < 10; logScale += 0.01 { // a Kalman filter at each
		mean, variance, density := 0.0, 25.0, distuv.Normal{Sigma: 10}.Prob(logScale)
		for _, y := range shortSeries {
			total := variance + noise*noise
			density *= distuv.Normal{Mu: mean, Sigma: math.Sqrt(total)}.Prob(y)
			mean += variance / total * (y - mean)
			variance = variance*noise*noise/total + math.Exp(2*logScale)
		}
		for k := range moments {
			moments[k] += density * math.Pow(logScale, float64(k))
		}
	}
	mean := moments[1] / moments[0]
	want := mctest.Reference{Mean: mean, SD: math.Sqrt(moments[2]/moments[0] - mean*mean)}

	for name, walk := range map[string]func(m *model.Model, scale model.Expr) model.Expr{
		"states": func(m *model.Model, scale model.Expr) model.Expr {
			return m.Param("level", dist.GaussianRandomWalk(0, scale, dist.Normal(0, 5)), model.Size(8))
		},
		"shocks": func(m *model.Model, scale model.Expr) model.Expr {
			return autodiff.Concat(m.Param("first", dist.Normal(0, 5)), scale.Mul(m.Param("z", dist.Normal(0, 1), model.Size(7)))).CumSum()
		},
	} {
		for seed := range uint64(2) {
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				m := model.New()
				m.Observe("y", dist.Normal(walk(m, m.Param("log scale", dist.Normal(0, 10)).Exp()), noise), shortSeries)
				tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
				if err != nil {
					require.ErrorIs(t, err, mcmc.ErrUnreliable)
					t.Log(err)
					return
				}
				var family mctest.Family
				family.Trace(tr, "log scale", want)
				assert.NoError(t, family.Wrong())
			})
		}
	}
}

// The square has the wrong sign for a normal term, and only the fourth power makes the density proper.
func TestAConvexSquareIsNotTakenForAPrecision(t *testing.T) {
	m := model.New()
	x := m.Param("x", dist.Flat(), model.Size(3))
	m.AddLogPrior("wells", x.Square().Sub(x.Square().Square()))
	m.Derived("square", x.At(0).Square())
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{})
	require.NoError(t, err)

	moment := func(power float64) float64 {
		return quad.Fixed(func(x float64) float64 { return math.Pow(x, power) * math.Exp(x*x-x*x*x*x) }, -4, 4, 200, nil, 0)
	}
	mean := moment(2) / moment(0)
	chains, err := tr.Chains("square")
	require.NoError(t, err)
	var family mctest.Family
	family.Chains("square", chains, mctest.Reference{Mean: mean, SD: math.Sqrt(moment(4)/moment(0) - mean*mean)})
	require.NoError(t, family.Err())
}

// The column's mean is a million times its sd, so each chain starts again and only whitens.
func TestARunStoppedAsItTurnsToWhiteningResumesExactly(t *testing.T) {
	m := model.New()
	column := m.Data("column", shortSeries).Shift(1e7)
	line := m.Param("intercept", dist.Flat()).Add(m.Param("slope", dist.Flat()).Mul(column))
	effects := m.Param("effect", dist.Normal(0, m.Param("tau", dist.HalfNormal(5))), model.Size(8))
	m.Observe("y", dist.Normal(effects.Add(line), schoolErrors), schoolEffects)
	options := mcmc.Options{Chains: 1, Draws: 300}
	straight, err := mcmc.Sample(t.Context(), m, options)
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopping, path := options, filepath.Join(t.TempDir(), "run")
	stopping.Progress = func(p mcmc.Progress) {
		if p.Warming && p.Restarts > 0 {
			cancel()
		}
	}
	_, err = mcmc.SampleTo(ctx, m, path, stopping)
	require.ErrorIs(t, err, context.Canceled)
	resumed, err := mcmc.Resume(t.Context(), m, path, options)
	require.NoError(t, err)
	assert.Equal(t, straight.Work(), resumed.Work())
	tracetest.RequireSame(t, straight, resumed)
}
