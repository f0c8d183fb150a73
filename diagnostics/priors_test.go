package diagnostics_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

var studyRuns = flag.Int("prior-study", 0, "simulated data sets for each model in the study of false prior conflicts")

// summarizeFit tolerates unreliable draws, which a study must count too.
func summarizeFit(t *testing.T, m *model.Model, options mcmc.Options) diagnostics.Summary {
	t.Helper()
	tr, err := mcmc.Sample(t.Context(), m, options)
	if err != nil {
		require.ErrorIs(t, err, mcmc.ErrUnreliable)
	}
	return diagnostics.Summarize(tr)
}

func findingOf(s diagnostics.Summary, kind diagnostics.Kind) diagnostics.Finding {
	if i := slices.IndexFunc(s.Findings, func(f diagnostics.Finding) bool { return f.Kind == kind }); i >= 0 {
		return s.Findings[i]
	}
	return diagnostics.Finding{}
}

func eightPoints(t *testing.T, coefficient dist.Distribution, noise float64) diagnostics.Summary {
	m := model.New()
	x := m.Data("x", []float64{0.01482, 0.00784, 0.08450, 0.12902, -0.02953, 0.07912, -0.01812, 0.07341})
	line := m.Param("intercept", coefficient).Add(m.Param("slope", coefficient).Mul(x))
	m.Observe("y", dist.Normal(line, m.Param("sigma", dist.HalfNormal(noise))), []float64{311, 122, 243, 248, 91, 281, 142, 295})
	return summarizeFit(t, m, mcmc.Options{Seed: 1})
}

func TestNormalPriorsConflictWithTheEightPoints(t *testing.T) {
	s := eightPoints(t, dist.Normal(0, 1), 1)
	conflict, wide := findingOf(s, diagnostics.PriorConflict), findingOf(s, diagnostics.Uncontracted)
	assert.Equal(t, []string{"sigma", "intercept"}, conflict.Variables)
	sigma, err := s.Row("sigma")
	require.NoError(t, err)
	assert.Contains(t, conflict.Message, fmt.Sprintf("holds it at %.1f when the data would put it higher", sigma.Mean))
	assert.ElementsMatch(t, []string{"intercept", "slope"}, wide.Variables)
	assert.Contains(t, wide.Message, "still as wide as their priors")
	assert.Contains(t, conflict.Message, fmt.Sprintf("sigma (own-prior sensitivity %.2f,", s.Sensitivities[2].OwnPrior))
	assert.InEpsilon(t, 1.9, s.Sensitivities[2].Prior, 0.15)
	assert.InDelta(t, 0, s.Sensitivities[1].Contraction, 0.15)
	assert.Contains(t, s.String(), "Findings:")
}

func TestHalfNormalConflictsWithTheEightPoints(t *testing.T) {
	s := eightPoints(t, dist.Flat(), 1)
	require.Len(t, s.Findings, 1)
	assert.Equal(t, []string{"sigma"}, findingOf(s, diagnostics.PriorConflict).Variables)
	assert.InEpsilon(t, 1.0, s.Sensitivities[2].Prior, 0.15)

	text, err := json.Marshal(s)
	require.NoError(t, err)
	assert.Contains(t, string(text), `"kind":"prior_conflict"`)
	assert.Contains(t, string(text), `"contraction":null`)
}

func TestWiderPriorsDoNotConflictWithTheEightPoints(t *testing.T) {
	s := eightPoints(t, dist.Flat(), 100)
	assert.Zero(t, findingOf(s, diagnostics.PriorConflict))
	assert.Equal(t, []string{"sigma"}, findingOf(s, diagnostics.InformativePrior).Variables)
	assert.NotContains(t, s.String(), "conflict")
	for _, noise := range []float64{1e3, 1e5} {
		s = eightPoints(t, dist.Flat(), noise)
		assert.Zero(t, findingOf(s, diagnostics.PriorConflict))
		assert.Zero(t, findingOf(s, diagnostics.InformativePrior))
	}
}

func normals(r *rand.Rand, n int, sd float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = sd * r.NormFloat64()
	}
	return x
}

// glm simulates coefficients of the given sd, and fits them under Normal(0, prior).
func glm(family string, rows, columns int, truth, prior float64) func(*rand.Rand) *model.Model {
	return func(r *rand.Rand) *model.Model {
		x, y := mat.NewDense(rows, columns, normals(r, rows*columns, 1)), make([]float64, rows)
		mat.NewVecDense(rows, y).MulVec(x, mat.NewVecDense(columns, normals(r, columns, truth)))
		m := model.New()
		eta := m.Matrix("x", x).MatMul(m.Param("beta", dist.Normal(0, prior), model.Size(columns)))
		eta = eta.Add(m.Param("intercept", dist.StudentT(3, 0, 2.5)))
		likelihood := dist.BernoulliLogit(eta)
		for i := range y {
			switch family {
			case "normal":
				y[i] += 0.5 + r.NormFloat64()
			case "logistic":
				y[i] = math.Floor(r.Float64() + 1/(1+math.Exp(-y[i])))
			case "poisson":
				rate := math.Exp(y[i])
				for y[i] = -1; rate > 0; y[i]++ {
					rate -= r.ExpFloat64()
				}
			}
		}
		switch family {
		case "normal":
			likelihood = dist.Normal(eta, m.Param("sigma", dist.Exponential(1)))
		case "poisson":
			likelihood = dist.PoissonLog(eta)
		}
		m.Observe("y", likelihood, y)
		return m
	}
}

func hierarchy(centred bool, groups, each int, spread float64, prior dist.Distribution) func(*rand.Rand) *model.Model {
	return func(r *rand.Rand) *model.Model {
		levels, y, group := normals(r, groups, spread), normals(r, groups*each, 1), make([]float64, groups*each)
		for i := range y {
			group[i], y[i] = float64(i%groups), y[i]+1+levels[i%groups]
		}
		m := model.New()
		mu, tau := m.Param("mu", dist.Normal(0, 5)), m.Param("tau", prior)
		var level model.Expr
		if centred {
			level = m.Param("level", dist.Normal(mu, tau), model.Size(groups))
		} else {
			level = mu.Add(tau.Mul(m.Param("z", dist.Normal(0, 1), model.Size(groups))))
		}
		m.Observe("y", dist.Normal(level.Gather(m.Data("group", group)), m.Param("sigma", dist.HalfNormal(2.5))), y)
		return m
	}
}

// Run with -prior-study 200 -v for the rate of each model.
func TestWellSpecifiedModelsSeldomConflict(t *testing.T) {
	weak := dist.HalfNormal(2.5)
	models := map[string]func(*rand.Rand) *model.Model{
		"regression, 8 rows":          glm("normal", 8, 1, 1, 2.5),
		"regression, 200 rows":        glm("normal", 200, 5, 1, 2.5),
		"regression, wide":            glm("normal", 40, 30, 1, 1),
		"logistic":                    glm("logistic", 60, 4, 1, 2.5),
		"logistic, truth from prior":  glm("logistic", 60, 2, 2.5, 2.5),
		"Poisson":                     glm("poisson", 50, 3, 0.5, 1),
		"centred, 4 groups":           hierarchy(true, 4, 5, 1, dist.HalfCauchy(2.5)),
		"centred, 40 groups":          hierarchy(true, 40, 5, 1, weak),
		"non-centred, 2 groups":       hierarchy(false, 2, 10, 1, dist.HalfNormal(1)),
		"non-centred, 8 faint groups": hierarchy(false, 8, 2, 0.2, dist.HalfCauchy(5)),
		"non-centred, 60 groups":      hierarchy(false, 60, 4, 1, weak),
	}
	runs, options := 2, mcmc.Options{Chains: 2, Draws: 400}
	if *studyRuns > 0 {
		runs, options = *studyRuns, mcmc.Options{}
	}
	total := 0
	for name, simulate := range models {
		counts := map[diagnostics.Kind]int{}
		for run := range uint64(runs) {
			options.Seed = run
			for _, f := range summarizeFit(t, simulate(rand.New(rand.NewPCG(run, 1))), options).Findings {
				counts[f.Kind]++
			}
		}
		t.Logf("%s, in %d runs: %v", name, runs, counts)
		total += counts[diagnostics.PriorConflict]
		if *studyRuns > 0 {
			assert.Less(t, float64(counts[diagnostics.PriorConflict]), 0.05*float64(runs), name)
		}
	}
	assert.Less(t, float64(total), 0.05*float64(runs*len(models)))
}

func TestConflictsAreTracedToTheirPrior(t *testing.T) {
	for name, c := range map[string]struct {
		simulate func(*rand.Rand) *model.Model
		culprit  string
	}{
		"centred":      {hierarchy(true, 12, 8, 5, dist.HalfNormal(0.2)), "tau"},
		"non-centred":  {hierarchy(false, 12, 8, 5, dist.HalfNormal(0.2)), "tau"},
		"coefficients": {glm("normal", 200, 20, 3, 1), `beta\[\d+\] `},
	} {
		s := summarizeFit(t, c.simulate(rand.New(rand.NewPCG(1, 1))), mcmc.Options{Draws: 500})
		assert.Regexp(t, c.culprit, findingOf(s, diagnostics.PriorConflict).Message, name)
	}
}

func TestManyNonCentredEffectsRaiseNoPriorFinding(t *testing.T) {
	m := hierarchy(false, 600, 3, 0.7, dist.HalfNormal(2.5))(rand.New(rand.NewPCG(1, 1)))
	s := summarizeFit(t, m, mcmc.Options{Chains: 2, Draws: 500})
	for _, kind := range []diagnostics.Kind{diagnostics.PriorConflict, diagnostics.InformativePrior, diagnostics.Uncontracted} {
		assert.Zero(t, findingOf(s, kind))
	}
}

func TestNotesLeaveAFitHealthy(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("mu", dist.Normal(0, 1)), 10), []float64{3})
	s := summarizeFit(t, m, mcmc.Options{})
	require.Len(t, s.Findings, 1)
	assert.True(t, s.Findings[0].IsNote())
	assert.Contains(t, s.String(), "Notes:\n- The data taught almost nothing about mu")
	assert.Contains(t, s.String(), "\n\nNo problems found in the sampling or the priors.")
}
