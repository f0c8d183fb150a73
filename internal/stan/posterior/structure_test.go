package posterior_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

const rows = "data { int N; int K; vector[N] x; matrix[N, K] X; array[N] int g; array[N] int flag; }\n"

func rowsOf(count int) map[string]any { return author{rand.New(rand.NewPCG(1, 2))}.data(count, 3) }

func TestPriorsAndLikelihoodsAreRecovered(t *testing.T) {
	const declared = rows + "parameters { vector[K] b; real<lower=0> s; }"
	hierarchy := []string{"parameter s Exponential", "parameter b Normal", "observation Normal"}
	for body, want := range map[string][]string{
		"model { b ~ normal(0, s); s ~ exponential(1); x ~ normal(b[g], 1); }":                                                   hierarchy,
		"model { for (k in 1:K) b[k] ~ normal(0, s); s ~ exponential(1); for (n in 1:N) x[n] ~ normal(b[g[n]], 1); }":            hierarchy,
		"model { b[2:] ~ normal(0, s); b[1] ~ normal(1, 2); target += exponential_lpdf(s | 1) + normal_lpdf(x | b[g], 1); }":     hierarchy,
		"model { real lp = exponential_lpdf(s | 1); lp += normal_lpdf(b | 0, s); target += lp + 2 * normal_lpdf(x | b[g], 1); }": hierarchy,
		// Each of two priors that need each other is left as a term.
		"model { b ~ normal(0, s); s ~ lognormal(b[1], 1); }":               {"parameter s HalfFlat", "parameter b Normal", "prior term"},
		"model { b[2:] ~ normal(b[:K - 1], 1); s ~ cauchy(0, 1); }":         {"parameter b Flat", "parameter s HalfCauchy", "prior term"},
		"model { target += 0.5 * normal_lpdf(b | 0, 1); s ~ gamma(2, 1); }": {"parameter b Flat", "parameter s Gamma", "prior term"},
	} {
		definition, err := build(t, declared+body, rowsOf(10), posterior.Options{}).Model.Definition()
		require.NoError(t, err)
		var got []string
		for _, site := range definition.Sites {
			words := []string{site.Kind.String(), site.Name, site.Dist.Name()}
			if strings.Contains(site.Name, " ") {
				words[1] = ""
			}
			if site.Dist.Err() != nil {
				words[2] = ""
			}
			if site.Name != "the constant terms" {
				got = append(got, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
			}
		}
		assert.Equal(t, want, got, body)
	}
}

// instructions counts the lines of the compiled log density.
func instructions(t *testing.T, source string, count int) int {
	t.Helper()
	p := build(t, source, rowsOf(count), posterior.Options{})
	require.Empty(t, p.Interpreted)
	compiled, err := p.Model.Compile()
	require.NoError(t, err)
	return strings.Count(compiled.String(), "\n")
}

func TestProgramsDoNotGrowWithTheirLoops(t *testing.T) {
	for _, body := range []string{
		"for (n in 1:N) flag[n] ~ bernoulli_logit(X[n] * b + a);",
		"for (n in 1:N) { real mu = a; for (k in 1:K) mu += X[n, k] * b[k]; flag[n] ~ poisson_log(mu); }",
		"real lp = 0; for (n in 1:N) lp += flag[n] ? student_t_lpdf(x[n] | 3, a, 1) : -square(b[g[n]]); target += lp;",
		"for (n in 1:N) { vector[K] lp; for (k in 1:K) lp[k] = normal_lpdf(x[n] | b[k], 1); target += log_sum_exp(lp) - a^2; }",
		"for (n in 1:N) if (x[n] > a) x[n] ~ logistic(b[1], 1); else x[n] ~ logistic(b[2], 1);",
		"real e = 0; real f = 0; for (n in 1:N) { real next = x[n] - a * tanh(e) - b[1] * f; f = e; e = next; e ~ normal(0, 1); }",
		`vector[K] lp = b;
		 for (n in 1:N) { vector[K] next; for (k in 1:K) next[k] = log_sum_exp(lp + k * b) + normal_lpdf(x[n] | k * a, 1); lp = next; }
		 target += log_sum_exp(lp);`,
	} {
		source := rows + "parameters { real a; vector[K] b; } model { " + body + " }"
		assert.LessOrEqual(t, instructions(t, source, 3000), 20+instructions(t, source, 600), body)
	}
}

func TestALoopOverRowsIsFolded(t *testing.T) {
	for _, body := range []string{
		"real mu = 0; for (k in 1:K) mu += X[n, k] * b[1, k]; x[n] ~ normal(mu, s);",
		"x[n] ~ normal(X[n] * b[g[n]], s);",
	} {
		source := rows + "parameters { array[K] vector[K] b; real<lower=0> s; } model { for (n in 1:N) { " + body + " } }"
		compiled, err := build(t, source, rowsOf(777), posterior.Options{}).Model.Compile()
		require.NoError(t, err)
		assert.NotContains(t, compiled.String(), "777 rows")
		author{rand.New(rand.NewPCG(3, 4))}.requireSameAsInterpreted(t, source, rowsOf(90))
	}
}

func TestAMatrixThatALoopMakesAtEachTurnIsMadeOnce(t *testing.T) {
	const declared = rows + "parameters { vector[K] b; vector<lower=0>[K] s; cholesky_factor_corr[K] L; corr_matrix[K] O; } model { "
	for _, body := range []string{
		"for (n in 1:N) X[n] ~ multi_normal_cholesky(b, diag_pre_multiply(s, L));",
		"for (n in 1:N) X[n] ~ multi_normal(b * x[n], quad_form_diag(O, s));",
		"for (n in 1:N) X[n] ~ multi_student_t(4, b, L * L' + diag_matrix(s));",
		"for (k in 1:K) for (n in 1:N) if (g[n] == k) X[n] ~ multi_normal(b, s[k] * O);",
		"for (n in 1:N) X[n] ~ multi_normal(b, s[g[n]] * O);",
		"for (n in 1:N) target += matrix_exp(g[n] * L)[g[n], 1] * x[n];",
		// Here it is the same only for a while.
		"for (n in 1:N) X[n] ~ normal(append_row(b[1:2], flag[n]) .* (s + g[n]), 1);",
	} {
		source := declared + body + " }"
		assert.LessOrEqual(t, instructions(t, source, 1200), 20+instructions(t, source, 600), body)
		author{rand.New(rand.NewPCG(3, 4))}.requireSameAsInterpreted(t, source, rowsOf(90))
	}
}

func TestOnlyABlockWhoseCourseVariesIsInterpreted(t *testing.T) {
	p := build(t, `parameters { real<lower=0> x; }
		transformed parameters { real y = x; while (y > 1) y /= 2; }
		model { y ~ normal(0, 1); }
		generated quantities { real z = 2 * y; }`, nil, posterior.Options{})
	assert.Equal(t, []syntax.Block{syntax.TransformedParameters}, p.Interpreted)

	// At x = e², y is x/8, and the log density has the derivative 1 − y² by log x.
	const y = 7.38905609893065 / 8
	d, gradient := density(t, p), []float64{0}
	d.LogDensityGradient([]float64{2}, gradient, true)
	assert.InDelta(t, 1-y*y, gradient[0], 1e-14)
	_, values := d.Values([]float64{2}, 0)
	assert.InDeltaSlice(t, []float64{8 * y, y, 2 * y}, values, 1e-14)
}

func TestEachDrawOfASimulatedSeriesIsItsOwn(t *testing.T) {
	const steps = 2000
	_, walk := density(t, build(t, fmt.Sprintf(`generated quantities {
		vector[%d] y; y[1] = 0; for (n in 2:rows(y)) y[n] = normal_rng(0.5 * y[n - 1], 1); }`, steps), nil, posterior.Options{})).Values(nil, 1)
	var squares, lagged float64
	for n := 2; n < steps; n++ {
		shock := walk[n] - walk[n-1]/2
		squares += shock * shock / steps
		lagged += shock * (walk[n-1] - walk[n-2]/2) / steps
	}
	assert.InDelta(t, 1, squares, 4*0.032) // √(2/steps)
	assert.InDelta(t, 0, lagged, 4*0.023)  // √(1/steps)
}

func TestAChoiceAmongVeryManyIsInterpreted(t *testing.T) {
	p := build(t, `transformed data { array[60, 60, 60] real table = rep_array(1.5, 60, 60, 60); }
		generated quantities { int k = discrete_range_rng(1, 60); real y = table[k, k, k]; }`, nil, posterior.Options{})
	assert.Equal(t, []syntax.Block{syntax.GeneratedQuantities}, p.Interpreted)
	_, values := density(t, p).Values(nil, 1)
	assert.InDelta(t, 1.5, values[1], 0)
}
