package stan

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func modelOf(t *testing.T, source string, options ...Option) *model.Model {
	t.Helper()
	program, err := Parse("p.stan", source)
	require.NoError(t, err)
	m, err := program.Model(nil, options...)
	require.NoError(t, err)
	return m
}

func drawsOf(t *testing.T, source string, options ...Option) *trace.Trace {
	t.Helper()
	tr, err := mcmc.Sample(t.Context(), modelOf(t, source, options...), mcmc.Options{Chains: 2})
	require.NoError(t, err)
	return tr
}

func valuesOf(t *testing.T, tr *trace.Trace, name string) []float64 {
	t.Helper()
	values, err := tr.Values(name)
	require.NoError(t, err)
	return values
}

func TestRejectionsTruncateThePosterior(t *testing.T) {
	bothWays(t, func(t *testing.T, how Option) {
		m := modelOf(t, `parameters { real x; } transformed parameters { real<upper=0.5> same = x; }
			model { x ~ normal(0, 1); if (x < -1) reject("low"); }`, how)
		tr, _ := mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 2, Warmup: 200}) // Steps over the walls count as divergences.
		var family mctest.Family
		family.Trace(tr, "x", mctest.Reference{Mean: -0.206631, SD: 0.415660}) // of a standard normal between -1 and 0.5
		assert.NoError(t, family.Err())
	})
}

func TestGeneratedDrawsAreIndependent(t *testing.T) {
	bothWays(t, func(t *testing.T, how Option) {
		tr := drawsOf(t, `functions { real noise_rng() { return normal_rng(0, 1); } }
			parameters { real x; } model { x ~ normal(1, 1); }
			generated quantities {
				real total = x;
				for (n in 1:3) total += noise_rng() + normal_rng(0, 1);
				total += sum(normal_rng([0, 0], 1));
				real walk = 0;
				for (n in 1:50) walk = normal_rng(walk, 1);
				real mixed = bernoulli_rng(0.5) ? normal_rng(3, 1) : normal_rng(-3, 1);
			}`, how)
		var family mctest.Family
		family.Trace(tr, "total", mctest.Reference{Mean: 1, SD: 3})
		family.Trace(tr, "walk", mctest.Reference{SD: math.Sqrt(50)})
		family.Trace(tr, "mixed", mctest.Reference{SD: math.Sqrt(10)})
		assert.NoError(t, family.Err())
		assert.InDelta(t, 0, stat.Correlation(valuesOf(t, tr, "total"), valuesOf(t, tr, "walk"), nil), 4/math.Sqrt(2000))
	})
}

func TestARejectedDrawHasNoGeneratedQuantities(t *testing.T) {
	for _, statement := range []string{`if (x < 0) reject("negative");`, "real<lower=0> same = x;"} {
		bothWays(t, func(t *testing.T, how Option) {
			tr := drawsOf(t, "parameters { real x; } model { x ~ normal(0, 1); } generated quantities { real twice = 2 * x; "+statement+" }", how)
			want := valuesOf(t, tr, "x")
			for i, x := range want {
				want[i] = 2 * x
				if x < 0 {
					want[i] = math.NaN()
				}
			}
			assert.True(t, floats.Same(want, valuesOf(t, tr, "twice")), statement)
		})
	}
}

func TestAProgramWithoutParametersSimulates(t *testing.T) {
	bothWays(t, func(t *testing.T, how Option) {
		var family mctest.Family
		family.Trace(drawsOf(t, "generated quantities { int n = poisson_rng(4); }", how), "n", mctest.Reference{Mean: 4, SD: 2})
		assert.NoError(t, family.Err())
	})
}

func TestTheSeedFixesTransformedData(t *testing.T) {
	printed := func(seed uint64) string {
		var out strings.Builder
		modelOf(t, `transformed data { print([1, 2.5], " ", (1, {2}), " ", uniform_rng(0, 1)); } parameters { real x; }`, Seed(seed), Print(&out))
		return out.String()
	}
	assert.Regexp(t, `^\[1,2.5\] \(1,\[2\]\) 0\.\d+\n$`, printed(1))
	assert.Equal(t, printed(1), printed(1))
	assert.NotEqual(t, printed(1), printed(2))
}

func TestMAPLeavesOutTheJacobianOfAConstraint(t *testing.T) {
	bothWays(t, func(t *testing.T, how Option) {
		mode, err := optimize.MAP(t.Context(), modelOf(t, `parameters { real<lower=0> rate; simplex[2] p; }
			model { rate ~ gamma(3, 2); p ~ dirichlet([2, 4]'); } generated quantities { real twice = 2 * rate; }`, how), optimize.Options{})
		require.NoError(t, err)
		for name, want := range map[string]float64{"rate": 1, "p[1]": 0.25, "twice": 2} {
			got, err := mode.Value(name)
			require.NoError(t, err)
			assert.InDelta(t, want, got, 1e-5, name)
		}
	})
}
