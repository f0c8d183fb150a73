package mcmc_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// growing returns a regression with effects by group, on the first rows of an endless table.
func growing(rows, groups int, binary bool) *model.Model {
	r := rand.New(rand.NewPCG(1, 2))
	x, y, group := make([]float64, rows), make([]float64, rows), make([]int, rows)
	for i := range rows {
		x[i], group[i] = 3+r.NormFloat64(), r.IntN(max(1, groups))
		y[i] = 0.5*x[i] - 1 + math.Sin(float64(group[i])) + r.NormFloat64()
		if binary {
			y[i] = max(0, math.Copysign(1, y[i]))
		}
	}
	m := model.New()
	mean := m.Param("a", dist.Normal(0, 5)).Add(m.Param("b", dist.Normal(0, 5)).Mul(m.Data("x", x)))
	if groups > 0 {
		effects := m.Param("effect", dist.Normal(0, m.Param("tau", dist.HalfNormal(1))), model.Size(groups))
		mean = mean.Add(effects.Gather(m.Index("group", model.Size(groups), group)))
	}
	if binary {
		m.Observe("y", dist.BernoulliLogit(mean), y)
	} else {
		m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(2))), y)
	}
	return m
}

func fitted(t *testing.T, m *model.Model, options mcmc.Options) *trace.Trace {
	t.Helper()
	tr, err := mcmc.Sample(t.Context(), m, options)
	require.NoError(t, err)
	return tr
}

func gradientsOf(tr trace.Source) (warmup, sampling int) {
	for _, work := range tr.Work() {
		warmup += work.WarmupGradients
		sampling += work.SamplingGradients
	}
	return warmup, sampling
}

func TestARefitSpendsUnderAQuarterOfTheWarmup(t *testing.T) {
	for name, c := range map[string]struct {
		groups int
		binary bool
	}{"linear": {0, false}, "logistic": {0, true}, "linear groups": {30, false}, "logistic groups": {30, true}} {
		t.Run(name, func(t *testing.T) {
			before, m := growing(1000, c.groups, c.binary), growing(1010, c.groups, c.binary)
			var cold, coldSampling, warm, warmSampling int
			for seed := range uint64(6) { // One fit's share is too noisy to judge by.
				earlier := fitted(t, before, mcmc.Options{Seed: 2 * seed})
				warmup, sampling := gradientsOf(fitted(t, m, mcmc.Options{Seed: 2*seed + 1}))
				cold += warmup
				coldSampling += sampling
				warmup, sampling = gradientsOf(fitted(t, m, mcmc.Options{Seed: 2*seed + 1, Earlier: earlier}))
				warm += warmup
				warmSampling += sampling
			}
			t.Logf("warm-up %d for %d, sampling %d for %d", warm, cold, warmSampling, coldSampling)
			assert.Less(t, 4*warm, cold)
			assert.Less(t, warm+warmSampling, cold+coldSampling)
		})
	}
}

// visits has the posterior Gamma(2 + count·days, 1 + days).
func visits(name string, count float64, days int) *model.Model {
	counts := make([]float64, days)
	for i := range counts {
		counts[i] = count
	}
	m := model.New()
	m.Observe("visits", dist.Poisson(m.Param(name, dist.Gamma(2, 1))), counts)
	return m
}

func TestARefitIsRightWhateverCameBefore(t *testing.T) {
	negative := model.New()
	negative.Param("rate", dist.Normal(0, 1))
	exact := distuv.Gamma{Alpha: 2 + 3*101, Beta: 1 + 101}
	for name, before := range map[string]*model.Model{
		"fewer rows": visits("rate", 3, 100), "far off": visits("rate", 3000, 100), "wider": visits("rate", 3, 1),
		"narrower": visits("rate", 3, 100000), "another name": visits("pace", 3, 100), "another support": negative,
	} {
		t.Run(name, func(t *testing.T) {
			tr := fitted(t, visits("rate", 3, 101), mcmc.Options{Seed: 1, Earlier: fitted(t, before, mcmc.Options{})})
			row, err := diagnostics.Summarize(tr).Row("rate")
			require.NoError(t, err)
			const effective = 1000
			require.Greater(t, row.BulkESS, float64(effective))
			assert.InDelta(t, exact.Mean(), row.Mean, 4*exact.StdDev()/math.Sqrt(effective))
			assert.InEpsilon(t, exact.StdDev(), row.SD, 4/math.Sqrt(2*effective))
			assert.Equal(t, name == "fewer rows", tr.Work()[0].WarmupIterations <= 10, "only a like posterior is recalled")
		})
	}
}

var refits = flag.Int("refits", 100, "replications in the calibration of refits")

// If truths come from the prior, their quantiles in the posterior are uniform.
func TestARefitIsCalibrated(t *testing.T) {
	const rows, groups = 101, 5
	r := rand.New(rand.NewPCG(5, 6))
	scores, recalled := map[string][]float64{}, 0
	for replication := range *refits {
		truth := map[string]float64{"mu": r.NormFloat64(), "tau": math.Abs(r.NormFloat64())}
		y, group, effects := make([]float64, rows), make([]int, rows), make([]float64, groups)
		for g := range effects {
			effects[g] = truth["mu"] + truth["tau"]*r.NormFloat64()
		}
		truth["effect[0]"] = effects[0]
		for i := range y {
			group[i] = i % groups
			y[i] = distuv.Poisson{Lambda: math.Exp(effects[group[i]]), Src: r}.Rand()
		}
		var tr *trace.Trace
		for _, n := range []int{rows - 1, rows} {
			m := model.New()
			effect := m.Param("effect", dist.Normal(m.Param("mu", dist.Normal(0, 1)), m.Param("tau", dist.HalfNormal(1))), model.Size(groups))
			m.Observe("y", dist.PoissonLog(effect.Gather(m.Index("group", model.Size(groups), group[:n]))), y[:n])
			tr = fitted(t, m, mcmc.Options{Chains: 1, Seed: uint64(replication), Earlier: tr})
		}
		if tr.Work()[0].WarmupIterations <= 50 {
			recalled++
		}
		for name, value := range truth {
			draws, err := tr.Values(name)
			require.NoError(t, err)
			below := floats.Count(func(draw float64) bool { return draw < value }, draws)
			scores[name] = append(scores[name], distuv.UnitNormal.Quantile((float64(below)+0.5)/float64(len(draws)+1)))
		}
	}
	assert.Greater(t, 2*recalled, *refits)
	for name, z := range scores {
		mean, sd := stat.MeanStdDev(z, nil)
		t.Logf("%s: scores have mean %.3f and sd %.3f; %d of %d recalled", name, mean, sd, recalled, len(z))
		assert.InDelta(t, 0, mean, 4/math.Sqrt(float64(len(z))), name)
		assert.InDelta(t, 1, sd, 4/math.Sqrt(float64(2*len(z))), name)
	}
}

func TestARefitReadsEveryKindOfParameter(t *testing.T) {
	m := model.New()
	low := m.Param("low", dist.Normal(0, 1))
	for i := range 40 { // a plate
		m.Param(fmt.Sprint("each", i), dist.Normal(low, 1))
	}
	m.Derived("twice", low.Scale(2))
	m.Param("above", dist.Uniform(low, low.Shift(1)))
	m.Param("shares", dist.Dirichlet([]float64{5, 6, 7}), model.Size(3))
	m.Param("correlation", dist.LKJCholesky(5), model.Size(3, 3))
	m.Param("table", dist.Gamma(5, 1), model.Size(2, 3))
	earlier := fitted(t, m, mcmc.Options{})
	for _, work := range fitted(t, m, mcmc.Options{Seed: 1, Earlier: earlier}).Work() {
		assert.LessOrEqual(t, work.WarmupIterations, 50)
	}
	assert.Equal(t, 60, fitted(t, m, mcmc.Options{Seed: 1, Earlier: earlier, Warmup: 60}).Work()[0].WarmupIterations)
}

func TestARefitFromAStoreIsOneFromMemory(t *testing.T) {
	before, m := growing(300, 5, false), growing(303, 5, false)
	stored, err := mcmc.SampleTo(t.Context(), before, filepath.Join(t.TempDir(), "earlier"), mcmc.Options{})
	require.NoError(t, err)
	refit, err := mcmc.SampleTo(t.Context(), m, filepath.Join(t.TempDir(), "refit"), mcmc.Options{Earlier: stored})
	require.NoError(t, err)
	want, err := fitted(t, m, mcmc.Options{Earlier: fitted(t, before, mcmc.Options{})}).Values("tau")
	require.NoError(t, err)
	got, err := refit.Values("tau")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestANilEarlierFitIsNone(t *testing.T) {
	m := visits("rate", 3, 10)
	assert.Equal(t, fitted(t, m, mcmc.Options{}).Work(), fitted(t, m, mcmc.Options{Earlier: (*trace.Trace)(nil)}).Work())
}
