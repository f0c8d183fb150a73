package library

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

const eulerMascheroni = 0.5772156649015329

// lawMoments are closed forms from Stan's parameterisations. Arguments of type int are written as such.
var lawMoments = []struct {
	family         string
	args           []any
	mean, variance float64
}{
	{"normal", []any{-0.5, 1.5}, -0.5, 2.25},
	{"std_normal", nil, 0, 1},
	{"student_t", []any{12.0, -0.5, 1.5}, -0.5, 2.25 * 12 / 10},
	{"double_exponential", []any{-0.5, 1.5}, -0.5, 4.5},
	{"logistic", []any{-0.5, 1.5}, -0.5, 0.75 * math.Pi * math.Pi},
	{"gumbel", []any{-0.5, 1.5}, -0.5 + 1.5*eulerMascheroni, 0.375 * math.Pi * math.Pi},
	{"skew_normal", []any{-0.5, 1.5, 0.75}, -0.5 + 0.9*math.Sqrt(2/math.Pi), 2.25 * (1 - 0.72/math.Pi)},
	{"exp_mod_normal", []any{-0.5, 1.5, 0.5}, 1.5, 6.25},
	{"skew_double_exponential", []any{-0.5, 1.5, 0.25}, 1.5, 10},
	{"von_mises", []any{-0.5, 0.0}, 2*math.Pi - 0.5, math.Pi * math.Pi / 3},
	{"von_mises", []any{9.5, 1e4}, 9.5 - 2*math.Pi, 1e-4},
	{"lognormal", []any{-0.5, 0.5}, math.Exp(-0.375), math.Expm1(0.25) * math.Exp(-0.75)},
	{"exponential", []any{2.0}, 0.5, 0.25},
	{"gamma", []any{3.0, 2.0}, 1.5, 0.75},
	{"chi_square", []any{3.5}, 3.5, 7},
	{"inv_gamma", []any{13.0, 6.0}, 0.5, 0.25 / 11},
	{"inv_chi_square", []any{22.0}, 0.05, 2.0 / 400 / 18},
	{"scaled_inv_chi_square", []any{22.0, 2.0}, 4.4, 2 * 4.4 * 4.4 / 18},
	{"weibull", []any{2.0, 3.0}, 1.5 * math.SqrtPi, 9 * (1 - math.Pi/4)},
	{"frechet", []any{10.0, 3.0}, 3 * math.Gamma(0.9), 9 * (math.Gamma(0.8) - math.Gamma(0.9)*math.Gamma(0.9))},
	{"loglogistic", []any{3.0, 12.0}, math.Pi / 4 / math.Sin(math.Pi/12), 3*math.Pi - math.Pow(math.Pi/4/math.Sin(math.Pi/12), 2)},
	{"rayleigh", []any{2.0}, math.Sqrt(2 * math.Pi), 8 - 2*math.Pi},
	{"pareto", []any{2.0, 11.0}, 2.2, 0.44 / 9},
	{"pareto_type_2", []any{-0.5, 2.0, 11.0}, -0.3, 0.44 / 9},
	{"beta", []any{2.0, 3.0}, 0.4, 0.04},
	{"beta_proportion", []any{0.4, 5.0}, 0.4, 0.04},
	{"uniform", []any{-1.0, 5.0}, 2, 3},
	{"bernoulli", []any{0.3}, 0.3, 0.21},
	{"bernoulli_logit", []any{math.Log(3)}, 0.75, 0.1875},
	{"binomial", []any{40, 0.3}, 12, 8.4},
	{"beta_binomial", []any{10, 2.0, 3.0}, 4, 6},
	{"poisson", []any{2.5}, 2.5, 2.5},
	{"poisson_log", []any{math.Log(40)}, 40, 40},
	{"neg_binomial", []any{3.0, 0.5}, 6, 18},
	{"neg_binomial_2", []any{6.0, 3.0}, 6, 18},
	{"neg_binomial_2_log", []any{math.Log(6), 3.0}, 6, 18},
	{"beta_neg_binomial", []any{5.0, 11.0, 4.0}, 2, 2 * 15 * 14.0 / (10 * 9)},
	{"yule_simon", []any{11.0}, 1.1, 1.21 / 9},
	{"hypergeometric", []any{5, 4, 6}, 2, 2.0 / 3},
	{"hypergeometric", []any{500_000, 400_000, 600_000}, 200_000, 60_000},
	{"discrete_range", []any{-2, 4}, 1, 4},
	{"categorical", []any{[]float64{0.25, 0, 0.75}}, 2.5, 0.75},
	{"categorical_logit", []any{[]float64{0, 0, math.Ln2}}, 2.25, 0.6875},
	{"ordered_logistic", []any{1.0, []float64{1 - math.Log(3), 1}}, 2.25, 0.6875},
	{"ordered_probit", []any{1.0, []float64{1 - 0.6744897501960817, 1}}, 2.25, 0.6875},
}

// drawsInALoop records n calls at one place, as generated quantities do, and evaluates them.
func drawsInALoop(t *testing.T, m *eager.Machine, name string, n int, args ...any) []float64 {
	var (
		kinds  []string
		values []value.Value
	)
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			kinds, values = append(kinds, "int"), append(values, intValue(arg))
		case float64:
			kinds, values = append(kinds, "real"), append(values, value.Scalar(arg))
		case []float64:
			kinds, values = append(kinds, "vector"), append(values, value.Vector(arg))
		}
	}
	call := builtin(name, strings.Join(kinds, ", "))
	drawn, err := recordedExpr(m, autodiff.Const(0), func(r *record.Recorder, _ value.Value) value.Value {
		return inALoop(r, n, func(int) value.Value { return call(r, values) })
	}).Eval()
	require.NoError(t, err)
	return drawn
}

func TestDrawsHaveTheirMoments(t *testing.T) {
	const n = 4000
	var family mctest.Family
	compare := func(name string, values []float64, want float64) {
		mean, sd := stat.MeanStdDev(values, nil)
		family.Estimate(name, mean, sd/math.Sqrt(n), want, 0)
	}
	m := eager.New(1)
	for _, c := range lawMoments {
		drawn := drawsInALoop(t, m, c.family+"_rng", n, c.args...)
		compare(fmt.Sprint("mean of ", c.family, c.args), drawn, c.mean)
		for i, y := range drawn {
			drawn[i] = (y - c.mean) * (y - c.mean)
		}
		compare(fmt.Sprint("variance of ", c.family, c.args), drawn, c.variance)
	}
	// Half of a Cauchy is within one scale of its location.
	within := drawsInALoop(t, m, "cauchy_rng", n, -0.5, 1.5)
	for i, y := range within {
		within[i] = oneIf(math.Abs(y+0.5) < 1.5)
	}
	compare("cauchy", within, 0.5)
	assert.NoError(t, family.Err())
}

func TestEachElementIsDrawnFromItsOwnArguments(t *testing.T) {
	m, far := eager.New(1), value.Vector([]float64{-90, 90, -90})
	drawn := builtin("normal_rng", "vector, real")(m, []value.Value{far, value.Scalar(1e-9)})
	assert.InDeltaSlice(t, far.Cells, drawn.Cells, 1e-7)
	x, beta := value.Value{Shape: []int{3, 1}, Cells: []float64{200, 0, 0}}, value.Vector([]float64{1})
	assert.Equal(t, []float64{1, 1, 0}, builtin("bernoulli_logit_glm_rng", "matrix, vector, vector")(m, []value.Value{x, far, beta}).Cells)
	assert.Empty(t, builtin("poisson_rng", "vector")(m, []value.Value{value.New(0)}).Cells)
}

func TestABadArgumentSpoilsOnlyItsOwnDraw(t *testing.T) {
	rates := autodiff.Input("rates", 3)
	counts := recordedExpr(eager.New(1), rates, func(r *record.Recorder, rates value.Value) value.Value {
		return builtin("poisson_rng", "vector")(r, []value.Value{rates})
	})
	program, err := autodiff.CompileValues([]value.Expr{counts}, rates)
	require.NoError(t, err)
	assert.Equal(t, "[0 NaN 0]", fmt.Sprint(program.NewEvaluator().Values([]float64{0, -1, 0})))
}

func TestDrawsRejectWhatOnlyTheRunShows(t *testing.T) {
	for _, c := range []lawCall{
		{Name: "normal_rng", Types: "real, real", Args: []any{0.0, 0.0}},
		{Name: "uniform_rng", Types: "real, real", Args: []any{2.0, 1.0}},
		{Name: "poisson_log_rng", Types: "real", Args: []any{30.0}},
		{Name: "hypergeometric_rng", Types: "int, int, int", Args: []any{9.0, 4.0, 4.0}},
		{Name: "categorical_rng", Types: "vector", Args: []any{[]any{0.2, 0.3}}},
		{Name: "ordered_probit_rng", Types: "real, vector", Args: []any{0.0, []any{1.0, 1.0}}},
	} {
		m := eager.New(1)
		stop := stopOf(func() { c.call(m, m.Track(slices.Clone(c.reals()))) })
		if assert.NotNil(t, stop, c.Name) {
			assert.True(t, stop.Rejects, c.Name)
		}
	}
}
