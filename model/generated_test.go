package model_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A generated model is a hierarchy that can be written with a site for each
// group, as a Go loop does, or with vectors.
type generated struct {
	name string
	// effects declares the parameters of the groups, and returns them.
	effects func(param func(name string, prior dist.Distribution) model.Expr, mu, tau model.Expr) []model.Expr
	// likelihood is that of rows with the given effects and positive covariate.
	likelihood func(effects []model.Expr, x, tau model.Expr) dist.Distribution
	rows       func(group int) int
	shuffled   bool // all parameters come first, and then the observations in any order
}

type declarer = func(name string, prior dist.Distribution) model.Expr

func effectsOf(prior func(mu, tau model.Expr) dist.Distribution) func(declarer, model.Expr, model.Expr) []model.Expr {
	return func(param declarer, mu, tau model.Expr) []model.Expr {
		return []model.Expr{param("theta", prior(mu, tau))}
	}
}

func generatedModels() []generated {
	centred := effectsOf(dist.Normal[model.Expr, model.Expr])
	known := func(e []model.Expr, x, _ model.Expr) dist.Distribution { return dist.Normal(e[0], x) }
	line := func(e []model.Expr, x, tau model.Expr) dist.Distribution {
		return dist.Normal(e[0].Add(e[1].Mul(x)), tau)
	}
	counts := func(e []model.Expr, x, _ model.Expr) dist.Distribution { return dist.Poisson(e[0].Mul(x)) }
	interleaved := func(param declarer, mu, tau model.Expr) []model.Expr {
		return []model.Expr{param("a", dist.Normal(mu, tau)), param("b", dist.Normal(0, tau))}
	}
	nonCentred := func(param declarer, mu, tau model.Expr) []model.Expr {
		return []model.Expr{mu.Add(tau.Mul(param("z", dist.Normal(0, 1))))}
	}
	one := func(int) int { return 1 }
	ragged := func(group int) int { return 1 + group%7 }
	return []generated{
		{"centred", centred, known, one, false},
		{"non-centred", nonCentred, known, one, false},
		{"non-centred and shuffled", nonCentred, known, one, true},
		{"ragged", centred, known, ragged, false},
		{"shuffled", centred, known, one, true},
		{"gamma-Poisson", effectsOf(func(mu, tau model.Expr) dist.Distribution { return dist.Gamma(mu.Exp(), tau) }), counts, one, false},
		{"lognormal-Poisson", effectsOf(dist.LogNormal[model.Expr, model.Expr]), counts, ragged, true},
		{"Student", effectsOf(func(mu, tau model.Expr) dist.Distribution { return dist.StudentT(4, mu, tau) }), known, one, false},
		{"truncated", effectsOf(func(mu, tau model.Expr) dist.Distribution { return dist.Truncated(dist.Normal(mu, tau), 0, 9) }), known, one, false},
		{"interleaved", interleaved, line, one, false},
		{"interleaved and ragged", interleaved, line, ragged, false},
		{"interleaved and non-centred", func(param declarer, mu, tau model.Expr) []model.Expr {
			return []model.Expr{mu.Add(tau.Mul(param("a", dist.Normal(0, 1)))), tau.Mul(param("b", dist.Normal(0, 1)))}
		}, line, one, false},
		{"interleaved under two means", func(param declarer, mu, tau model.Expr) []model.Expr {
			return []model.Expr{param("a", dist.Normal(mu, tau)), param("b", dist.Normal(tau, tau))}
		}, line, one, false},
		{"nested", func(param declarer, mu, tau model.Expr) []model.Expr {
			return []model.Expr{param("inner", dist.Normal(param("outer", dist.Normal(mu, tau)), tau))}
		}, known, one, false},
	}
}

func (g generated) data(group int) (x, y []float64) {
	for row := range g.rows(group) {
		x = append(x, 0.5+float64((31*group+17*row)%1009)/500)
		y = append(y, float64((7*group+3*row)%5))
	}
	return x, y
}

func hyperparameters() (m *model.Model, mu, tau model.Expr) {
	m = model.New()
	return m, m.Param("mu", dist.Normal(0, 5)), m.Param("tau", dist.HalfNormal(1))
}

func (g generated) loop(groups int) *model.Model {
	m, mu, tau := hyperparameters()
	effects := make([][]model.Expr, groups)
	observe := func(i int) {
		x, y := g.data(i)
		covariate := autodiff.Const(x)
		if len(x) == 1 {
			covariate = autodiff.Const(x[0])
		}
		m.Observe(fmt.Sprint("y", i), g.likelihood(effects[i], covariate, tau), y)
	}
	for i := range groups {
		effects[i] = g.effects(func(name string, prior dist.Distribution) model.Expr { return m.Param(fmt.Sprint(name, i), prior) }, mu, tau)
		if !g.shuffled {
			observe(i)
		}
	}
	if g.shuffled {
		for _, i := range random().Perm(groups) {
			observe(i)
		}
	}
	return m
}

func (g generated) vectors(groups int) *model.Model {
	m, mu, tau := hyperparameters()
	effects := g.effects(func(name string, prior dist.Distribution) model.Expr { return m.Param(name, prior, model.Size(groups)) }, mu, tau)
	var xs, ys []float64
	var index []int
	for i := range groups {
		x, y := g.data(i)
		xs = append(xs, x...)
		ys = append(ys, y...)
		for range x {
			index = append(index, i)
		}
	}
	for k, effect := range effects {
		effects[k] = effect.Gather(autodiff.Const(index))
	}
	m.Observe("y", g.likelihood(effects, autodiff.Const(xs), tau), ys)
	return m
}

func recentred(t testing.TB, m *model.Model) *target.Posterior {
	p, err := target.Of(m, target.Recentred)
	require.NoError(t, err)
	return p
}

func bytesAllocated(f func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

// instrumented reports a build for the race detector, which allocates more than a user's.
func instrumented() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestGeneratedModelsCompileAsVectorsDo(t *testing.T) {
	const groups = 500
	for _, g := range generatedModels() {
		t.Run(g.name, func(t *testing.T) {
			var loop *target.Posterior
			m := g.loop(groups)
			bytes := bytesAllocated(func() { loop = recentred(t, m) })
			vectors := recentred(t, g.vectors(groups))
			cost := 1.2 * vectors.NewEvaluator().Cost()
			if loop.Dim() > 2+groups { // coordinates that are interleaved need a gather each way
				cost += 0.8 * float64(loop.Dim())
			}
			assert.Less(t, loop.NewEvaluator().Cost(), cost)
			assert.Less(t, strings.Count(loop.String(), "\n"), 2*strings.Count(vectors.String(), "\n"))
			if !instrumented() {
				assert.Less(t, bytes/float64(loop.Dim()), 15_000.0, "150 MB for 10,000 parameters")
			}
			m = g.loop(4 * groups)
			assert.Less(t, bytesAllocated(func() { recentred(t, m) }), 5*bytes)
		})
	}
}

func BenchmarkGenerated(b *testing.B) {
	for _, g := range generatedModels() {
		for _, groups := range []int{10_000, 100_000} {
			name := fmt.Sprintf("%s/%d/", g.name, groups)
			b.Run(name+"build and compile", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					recentred(b, g.loop(groups))
				}
			})
			b.Run(name+"gradient", func(b *testing.B) { benchmarkGradient(b, recentred(b, g.loop(groups))) })
			b.Run(name+"gradient of vectors", func(b *testing.B) { benchmarkGradient(b, recentred(b, g.vectors(groups))) })
		}
	}
}

// In a chain each parameter is the location of the next, so no two sites share a plate.
func BenchmarkChainOf10000Parameters(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		m, level, tau := hyperparameters()
		for i := range 10_000 {
			level = m.Param(fmt.Sprint("level", i), dist.Normal(level, tau))
		}
		m.Observe("y", dist.Normal(level, 1), []float64{0.5})
		recentred(b, m)
	}
}
