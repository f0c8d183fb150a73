package mcmc_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// Under truncation a huge predictor and a huge scale make a long shelf, which a random start would lead to.
// A chain whose four starts all end there still warms up slowly, so this counts such chains.
func TestUnscaledColumnsSeldomSlowAChainsWarmup(t *testing.T) {
	warmupGradients := func(year, income func(z float64) float64) (chains []int) {
		r := rand.New(rand.NewPCG(3, 4))
		var years, incomes, entries, times, groups []float64
		for len(times) < 300 {
			x, z, entry := r.NormFloat64(), r.NormFloat64(), r.Float64()
			if time := math.Exp(1 + x/2 - z/3 + r.NormFloat64()); time > entry {
				years, incomes = append(years, year(x)), append(incomes, income(z))
				entries, times = append(entries, entry), append(times, time)
				groups = append(groups, float64(len(times)%20))
			}
		}
		m := model.New()
		effects := m.Param("effects", dist.Normal(0, m.Param("spread", dist.HalfNormal(10))), model.Size(20))
		mu := m.Param("intercept", dist.Normal(0, 2000)).Add(effects.Gather(m.Data("group", groups))).
			Add(m.Param("by_year", dist.Normal(0, 10/(year(1)-year(0)))).Mul(m.Data("year", years))).
			Add(m.Param("by_income", dist.Normal(0, 10/(income(1)-income(0)))).Mul(m.Data("income", incomes)))
		lifetime := dist.LogNormal(mu, m.Param("sigma", dist.HalfStudentT(3, 10)))
		m.Observe("time", dist.Truncated(lifetime, m.Data("entry", entries), math.Inf(1)), times)
		for seed := range uint64(6) {
			for _, work := range must.Get(mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed, Draws: 200})).Work() {
				chains = append(chains, work.WarmupGradients)
			}
		}
		return chains
	}
	standard := func(z float64) float64 { return z }
	scaled := warmupGradients(standard, standard)
	unscaled := warmupGradients(func(z float64) float64 { return 2000 + 10*z }, func(z float64) float64 { return 5e4 + 2e4*z })
	slow := slices.DeleteFunc(unscaled, func(gradients int) bool { return gradients < 10*slices.Max(scaled) })
	require.LessOrEqual(t, len(slow), 2, "of %d chains", len(scaled))
}

// The prior reaches far beyond the posterior, and beyond where the function is defined.
func TestAPanicAtAStartFromThePriorIsSpared(t *testing.T) {
	tabulated := func(x float64) float64 {
		if math.Abs(x) > 50 {
			panic("beyond the table")
		}
		return x
	}
	m := model.New()
	mu := m.Param("x", dist.Normal(100, 30)).Map("tabulated", tabulated, func(float64) float64 { return 1 })
	m.Observe("y", dist.Normal(mu, 0.1), []float64{1})
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: 1})
	require.NoError(t, err)
	require.InDelta(t, 1, stat.Mean(must.Get(tr.Values("x")), nil), 0.02)
}
