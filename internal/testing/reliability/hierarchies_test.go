package reliability_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A truth is what is known of a posterior. A quantity is an element of the trace,
// or a function of one with lighter tails, as in "sqrt tau".
type truth struct {
	moments map[string]mctest.Reference
	tails   []lowerTail
}

type lowerTail struct {
	quantity     string
	bound, share float64
}

func quantityOf(t *testing.T, tr *trace.Trace, name string) [][]float64 {
	prefix, element, _ := strings.Cut(name, " ")
	f := map[string]func(float64) float64{"log": math.Log, "sqrt": math.Sqrt, "atanh": math.Atanh}[prefix]
	if f == nil {
		return chainsOf(t, tr, name)
	}
	return mapChains(chainsOf(t, tr, element), f)
}

func mapChains(chains [][]float64, f func(float64) float64) (mapped [][]float64) {
	for _, chain := range chains {
		values := make([]float64, len(chain))
		for i, x := range chain {
			values[i] = f(x)
		}
		mapped = append(mapped, values)
	}
	return mapped
}

// eachFit fits a model with each seed. At most 1 fit in 20 may have a divergence.
func eachFit(t *testing.T, m *model.Model, short int, visit func(seed uint64, tr *trace.Trace)) {
	fits, divergent, gradients := 0, 0, 0
	for seed := range seeds(short) {
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
		require.NotNil(t, tr, "seed %d: %v", seed, err)
		assert.NoError(t, err, "seed %d", seed)
		fits++
		divergent += min(1, diagnostics.Divergences(tr))
		for _, work := range tr.Work() {
			gradients += work.WarmupGradients + work.SamplingGradients
		}
		visit(seed, tr)
	}
	t.Logf("%d of %d seeds have a divergence; %d gradients a fit", divergent, fits, gradients/fits)
	assert.LessOrEqual(t, divergent, (fits+19)/20, "seeds with a divergence")
}

// check compares each fit's means with the truth. Sds and tails are compared over
// all fits together, since one fit says too little of their errors.
func (want truth) check(t *testing.T, m *model.Model) {
	var family mctest.Family
	var speed efficiency
	names := slices.Sorted(maps.Keys(want.moments))
	pooled := map[string][][]float64{}
	eachFit(t, m, 2, func(seed uint64, tr *trace.Trace) {
		var fit mctest.Family
		for _, name := range names {
			chains := quantityOf(t, tr, name)
			pooled[name] = append(pooled[name], chains...)
			label := fmt.Sprintf("%s, seed %d,", name, seed)
			family.Mean(label, chains, want.moments[name].Mean, 0)
			fit.Mean(name, chains, want.moments[name].Mean, 0)
		}
		speed.add(t, seed, &fit)
	})
	for _, name := range names {
		family.Chains(name, pooled[name], want.moments[name])
	}
	for _, tail := range want.tails {
		row := diagnostics.Describe(mapChains(pooled[tail.quantity], func(x float64) float64 {
			if x < tail.bound {
				return 1
			}
			return 0
		}))
		family.Estimate(fmt.Sprintf("P(%s < %.3g)", tail.quantity, tail.bound), row.Mean, row.MCSEMean, tail.share, 0)
	}
	conclude(t, &family)
	speed.conclude(t)
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// A spelling declares Normal(0, sd) effects.
type spelling func(m *model.Model, name string, sd model.Expr, size int) model.Expr

var spellings = []struct {
	name    string
	effects spelling
}{
	{"centred", func(m *model.Model, name string, sd model.Expr, size int) model.Expr {
		return m.Param(name, dist.Normal(0, sd), model.Size(size))
	}},
	{"non-centred", func(m *model.Model, name string, sd model.Expr, size int) model.Expr {
		return m.Derived(name, sd.Mul(m.Param(name+"_z", dist.Normal(0, 1), model.Size(size))))
	}},
}

// The data hardly rule out a scale of 0, so log tau has a long shelf below its mode.
func TestHierarchyKeepsTheLowerTailOfItsScale(t *testing.T) {
	y := make([]float64, 20)
	for i := range y {
		y[i] = 1.65 * distuv.UnitNormal.Quantile((float64(i)+0.5)/20)
	}
	const step, bound = 0.01, -3
	var sum quadrature
	below := 0.0
	for logTau := -70 + step/2; logTau < 10; logTau += step {
		variance := math.Exp(2 * logTau)
		logDensity := logNormal(logTau, 0, 10)
		for _, value := range y {
			logDensity += logNormal(value, 0, math.Sqrt(1+variance))
		}
		kept := variance / (1 + variance)
		sum.add(math.Exp(logDensity), moments{"log_tau": {logTau}, "effect[0]": {kept * y[0], kept}})
		if logTau < bound {
			below = sum.mass
		}
	}
	want := truth{sum.references(), []lowerTail{{"log_tau", bound, below / sum.mass}}}
	for _, s := range spellings {
		t.Run(s.name, func(t *testing.T) {
			m := model.New()
			tau := m.Param("log_tau", dist.Normal(0, 10)).Exp()
			m.Observe("y", dist.Normal(s.effects(m, "effect", tau, len(y)), 1), y)
			want.check(t, m)
		})
	}
}

func TestHierarchyWithoutDataKeepsItsPrior(t *testing.T) {
	want := truth{moments: map[string]mctest.Reference{"tau": {Mean: math.Sqrt(2 / math.Pi), SD: math.Sqrt(1 - 2/math.Pi)}}}
	for _, share := range []float64{0.02, 0.1, 0.95} {
		want.tails = append(want.tails, lowerTail{"tau", distuv.UnitNormal.Quantile((1 + share) / 2), share})
	}
	for _, c := range []struct {
		name  string
		size  int
		prior func(tau model.Expr) dist.Distribution
	}{
		{"zero sum", 5, dist.ZeroSumNormal[model.Expr]},
		{"truncated", 30, func(tau model.Expr) dist.Distribution { return dist.Truncated(dist.Normal(3, tau), 0, math.Inf(1)) }},
		{"truncated twice", 30, func(tau model.Expr) dist.Distribution { return dist.Truncated(dist.Normal(3, tau), 1, 4) }},
		{"truncated lognormal", 8, func(tau model.Expr) dist.Distribution { return dist.Truncated(dist.LogNormal(1, tau), 1, 9) }},
		{"random walk", 6, func(tau model.Expr) dist.Distribution { return dist.GaussianRandomWalk(0, tau, dist.Normal(0, 1)) }},
		{"autoregression", 6, func(tau model.Expr) dist.Distribution { return dist.AR(0, []float64{0.8}, tau, dist.Normal(0, 1)) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			skipIfShort(t)
			m := model.New()
			m.Param("effect", c.prior(m.Param("tau", dist.HalfNormal(1))), model.Size(c.size))
			want.check(t, m)
		})
	}
}
