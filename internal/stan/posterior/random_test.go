package posterior_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
)

// author writes programs whose loops mix independent work, sums, recurrences and branches.
type author struct{ *rand.Rand }

// In the loops n is from 4 to N and k from 1 to K. Every value stays moderate.
const frame = `
functions {
  real clip(real x, real top) { if (x > top) return top; if (x < -top) return -top; return x; }
  real weigh(vector v, real by) { real s = 0; for (e in v) s += e * by; return s / rows(v); }
}
data { int N; int K; vector[N] x; matrix[N, K] X; array[N] int g; array[N] int flag; }
parameters { real a; real<lower=0> s; vector[K] b; vector[N] z; }
transformed parameters {
  vector[N] u = x;
  vector[N] v = z;
  matrix[N, K] M = X;
  real carry = a;
  %s
}
model { real lp = 0; %s target += lp; }
generated quantities { real total = sum(u) + sum(M) + carry; }
`

func (a author) oneOf(options ...string) string { return options[a.IntN(len(options))] }

func (a author) expression(depth int, inner bool) string {
	if depth == 0 {
		if inner && a.IntN(2) == 0 {
			return a.oneOf("b[k]", "X[n, k]", "M[n - 1, k]", "M[n - 1, K + 1 - k]", "M[n, k]", "X[n, k] * b[k]")
		}
		return a.oneOf("a", "s", "0.3", "x[n]", "z[n]", "b[g[n]]", "u[n]", "u[n - 1]", "u[n - 3]", "v[n - 1]", "v[n - 2]",
			"v[2]", "carry", "X[n] * b", "log_sum_exp(M[n - 1]) / 3", "weigh(b, x[n])", "mean(u[n - 3:n - 1])", "sum(b[1:g[n]])")
	}
	form := a.oneOf("(%s + %s) / 2", "0.5 * (%s - %s)", "tanh(%s * %s)", "sin(%s) * cos(%s)", "clip(%s, 0.5 + square(tanh(%s)))",
		"(flag[n] ? %s : %s)", "(z[n] > a ? %s : %s)", "0.3 * log_sum_exp(%s, %s)")
	return fmt.Sprintf(form, a.expression(depth-1, inner), a.expression(a.IntN(depth), inner))
}

func (a author) assignment(inner bool) string {
	e := a.expression(a.IntN(3), inner)
	switch a.IntN(7) {
	case 0:
		return fmt.Sprintf("if (%s) { %s } else { %s }", a.oneOf("flag[n]", "z[n] > 0.1", "n % 3 == 0", "n > 20 && z[n] < a"),
			a.assignment(inner), a.assignment(inner))
	case 1:
		if !inner {
			return fmt.Sprintf("for (k in 1:%s) { %s }", a.oneOf("K", "g[n]"), a.assignment(true))
		}
	case 2:
		return a.oneOf("u[n]", "v[n]", "carry") + " += 0.01 * " + e + ";"
	}
	if inner && a.IntN(2) == 0 {
		return "M[n, k] = tanh(" + e + ");"
	}
	return a.oneOf("u[n]", "v[n]", "carry", "M[n, g[n]]") + " = 0.6 * " + e + ";"
}

func (a author) increment() string {
	return fmt.Sprintf(a.oneOf("x[n] ~ normal(%s, s);", "z[n] ~ normal(%s, s);", "lp += 0.5 * bernoulli_logit_lpmf(flag[n] | %s);",
		"target += -square(%s);", "if (z[n] > a) lp -= cauchy_lpdf(v[n] | %s, 2);", "lp = 0.9 * lp + normal_lpdf(u[n] | %s, 1);"),
		a.expression(a.IntN(2), false))
}

func (a author) loops(statement func() string) string {
	var text strings.Builder
	for range 1 + a.IntN(2) {
		text.WriteString("for (n in 4:N) {\n")
		for range 1 + a.IntN(3) {
			text.WriteString(statement() + "\n")
		}
		text.WriteString("}\n")
	}
	return text.String()
}

func (a author) normals(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = 0.7 * a.NormFloat64()
	}
	return values
}

func (a author) data(rows, columns int) map[string]any {
	matrix, groups, flags := make([][]float64, rows), make([]int, rows), make([]int, rows)
	for n := range rows {
		matrix[n], groups[n], flags[n] = a.normals(columns), 1+a.IntN(columns), min(1, a.IntN(40))
	}
	return map[string]any{"N": rows, "K": columns, "x": a.normals(rows), "X": matrix, "g": groups, "flag": flags}
}

func requireClose(t *testing.T, want, got []float64, source string) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= 1e-9*(1+math.Abs(want[i]))) {
			require.Failf(t, "the recording differs from the interpreter", "element %d is %v, not %v, in %s", i, got[i], want[i], source)
		}
	}
}

func TestRecordedProgramsMatchTheInterpreter(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			a := author{rand.New(rand.NewPCG(seed, 0))}
			source := fmt.Sprintf(frame, a.loops(func() string { return a.assignment(false) }), a.loops(a.increment))
			data := a.data([]int{5, 40, 90, 300}[seed%4], 1+a.IntN(4))
			a.requireSameAsInterpreted(t, source, data)
		})
	}
}

func (a author) requireSameAsInterpreted(t *testing.T, source string, data map[string]any) {
	recorded := build(t, source, data, posterior.Options{})
	require.Empty(t, recorded.Interpreted, source)
	fast, plain := density(t, recorded), density(t, build(t, source, data, posterior.Options{Interpret: true}))
	answers := func(d *posterior.Density, from, to []float64) []float64 {
		gradient := make([]float64, d.Dim())
		_, values := d.Values(to, 0)
		change := -d.LogDensityGradient(from, gradient, true)
		change += d.LogDensityGradient(to, gradient, true)
		return append(append(gradient, values...), change)
	}
	from, to := a.normals(fast.Dim()), a.normals(fast.Dim())
	requireClose(t, answers(plain, from, to), answers(fast, from, to), source)
}
