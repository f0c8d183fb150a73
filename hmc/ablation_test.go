package hmc_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
	"github.com/kurumi-mcmc/kurumi/bench/torture"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

var (
	ablate        = flag.String("ablate", "", "take away, one at a time, the rules whose names match this `pattern`")
	ablationSeeds = flag.Uint64("seeds", 4, "fits of each model in the ablation")
)

var ablations = []struct {
	rule   string
	remove func()
}{
	{"leave modes without mass", func() { hmc.Rules.ModeGap = math.Inf(1) }},
	{"share out rival modes", func() { hmc.Rules.RivalGap = 0 }},
	{"hold the scales", func() { hmc.Rules.HoldScales = false }},
	{"forget the way in", func() { hmc.Rules.ForgetDrift = false }},
	{"short trees at first", func() { hmc.Rules.ShortTrees = false }},
	{"more draws for misfit", func() { hmc.Rules.MisfitDraws = 0 }},
	{"more draws for correlations", func() { hmc.Rules.DimDraws = 0 }},
	{"more draws for a slow coordinate", func() { hmc.Rules.SlowDraws = 0 }},
	{"deflation", func() { hmc.Rules.StiffRatio = math.Inf(1) }},
	{"held-out draws", func() { hmc.Rules.HeldOutNoise = 1e100 }},
	{"largest step", func() { hmc.Rules.MaxStep = 1.41 }},
	{"reopen the step after a refit", func() { hmc.Rules.StepTrust, hmc.Rules.CloseMisfit = 1e9, 0 }},
	{"rotating integrator", func() { hmc.Rules.RotationShare = 0 }},
	{"minimum trajectory length", func() { hmc.Rules.TimePerWidth = 0 }},
	{"step refinement", func() { hmc.Rules.Halvings = 0 }},
	{"penalty for cut trajectories", func() { hmc.Rules.CutPenalty = 0 }},
	{"long moves", func() { hmc.Rules.TailPatience = 0 }},
	{"quarter turns", func() { hmc.Rules.TurnMisfit = 0 }},
}

// An outcome has, for each model, the mean log of its least ESS per gradient, and
// counts the fits that went badly.
type outcome struct {
	efficiency                    map[string]float64
	silentWrong, diverged, failed int
}

func (o *outcome) add(name string, ess float64, gradients, divergences int, failed bool) {
	o.efficiency[name] += math.Log(max(1, ess)/float64(gradients)) / float64(*ablationSeeds)
	o.diverged += min(1, divergences)
	if failed {
		o.failed++
	}
}

func (o *outcome) fit(t *testing.T, name string, m *model.Model, seed uint64) {
	tr, failure := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
	_, ess, err := diagnostics.LowestESS(tr, 1)
	require.NoError(t, err)
	gradients := 0
	for _, work := range tr.Work() {
		gradients += work.WarmupGradients + work.SamplingGradients
	}
	o.add(name, ess, gradients, diagnostics.Divergences(tr), failure != nil)
}

// wideRegression has 900 rows and 300 columns of noise.
func wideRegression() *model.Model {
	random, x, y := stream.New(1, 0), mat.NewDense(900, 300, nil), make([]float64, 900)
	random.Normals(x.RawMatrix().Data)
	random.Normals(y)
	m := model.New()
	mean := m.Matrix("x", x).MatMul(m.Param("b", dist.Normal(0, 1), model.Size(300)))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(1))), y)
	return m
}

// correlatedLogistic has 3,000 rows, and 70 columns of which neighbours are correlated.
func correlatedLogistic() *model.Model {
	random, x, y := stream.New(1, 0), mat.NewDense(3000, 70, nil), make([]float64, 3000)
	for i := range y {
		value := 0.0
		for j := range 70 {
			value = 0.9*value + random.NormFloat64()
			x.Set(i, j, value)
		}
		y[i] = float64(random.IntN(2))
	}
	m := model.New()
	m.Observe("y", dist.BernoulliLogit(m.Matrix("x", x).MatMul(m.Param("b", dist.Normal(0, 1), model.Size(70)))), y)
	return m
}

// against gives the geometric mean of the models' ratios, and the model with the lowest.
func (o *outcome) against(all *outcome) string {
	mean, lowest, worst := 0.0, math.Inf(1), ""
	for name, efficiency := range o.efficiency {
		change := efficiency - all.efficiency[name]
		mean += change / float64(len(o.efficiency))
		if change < lowest {
			lowest, worst = change, name
		}
	}
	return fmt.Sprintf("%.2f | %.2g on %s | %d | %d | %d", math.Exp(mean), math.Exp(lowest), worst, o.silentWrong, o.diverged, o.failed)
}

func fitOutsideModels(t *testing.T) *outcome {
	o := &outcome{efficiency: map[string]float64{}}
	tooSlow := []string{"ovarian", "bym2", "uk_drivers", "election88", "hier_2pl", "latent_reg_irt", "accel_gp", "accel_splines"}
	for _, c := range suite.Unseen() {
		if slices.Contains(tooSlow, c.Name) {
			continue
		}
		data, err := c.Load(os.Getenv("KURUMI_POSTERIORDB"))
		require.NoError(t, err)
		for seed := range *ablationSeeds {
			o.fit(t, c.Name, c.Build(data), seed)
		}
	}
	for seed := range *ablationSeeds {
		o.fit(t, "wide_regression", wideRegression(), seed)
		o.fit(t, "correlated_logistic", correlatedLogistic(), seed)
	}
	targets, err := torture.Choose(
		"wide_tail", "wide_tail_rotated", "cauchy", "plateau", "vanishing_scale", "eight_schools_centred", "precise_groups_noncentred",
		"rosenbrock", "stiff_sum", "rotated_scales", "mixed_units", "uncentred_regression", "sum_of_rates", "far_modes", "remote_mode",
		"tall_empty_mode", "distant_data", "frequency", "poisson_rates", "log_gamma",
	)
	require.NoError(t, err)
	for _, target := range targets {
		for seed := range *ablationSeeds {
			r, err := target.Fit(t.Context(), seed)
			require.NoError(t, err)
			o.add(target.Name, r.LeastESS, r.Gradients, r.Divergences, r.Verdict == torture.Failed)
			if r.Wrong && r.Verdict == torture.Silent {
				o.silentWrong++
			}
		}
	}
	return o
}

// TestAblation makes the table of docs/sampler.md, from models outside the benchmark.
func TestAblation(t *testing.T) {
	if *ablate == "" {
		t.Skip("set -ablate . and KURUMI_POSTERIORDB to run this")
	}
	pattern, err := regexp.Compile(*ablate)
	require.NoError(t, err)
	defaults := *hmc.Rules
	defer func() { *hmc.Rules = defaults }()
	all := fitOutsideModels(t)
	t.Logf("| none | %s |", all.against(all))
	for _, a := range ablations {
		if pattern.MatchString(a.rule) {
			*hmc.Rules = defaults
			a.remove()
			t.Logf("| %s | %s |", a.rule, fitOutsideModels(t).against(all))
		}
	}
}
