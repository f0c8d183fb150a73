package evidence_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/evidence"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var seeds = flag.Int("evidence-seeds", 1, "fits of each closed form")

func estimate(t *testing.T, m *model.Model, seed uint64) evidence.Estimate {
	t.Helper()
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
	require.NoError(t, err)
	e, err := evidence.Bridge(t.Context(), m, tr, evidence.Options{Seed: seed})
	require.NoError(t, err)
	return e
}

func TestClosedFormsAreWithinTheStatedError(t *testing.T) {
	var family mctest.Family
	for _, form := range closedForms {
		m := model.New()
		want := form.declare(m)
		var squaredMisses, variances []float64
		for seed := range uint64(*seeds) {
			got := estimate(t, m, seed)
			family.Estimate(form.name, got.Log, got.MCSE, want, 0)
			assert.Less(t, got.MCSE, 0.05, form.name)
			squaredMisses = append(squaredMisses, (got.Log-want)*(got.Log-want))
			variances = append(variances, got.MCSE*got.MCSE)
		}
		t.Logf("%-22s exact %9.3f, RMS error %.4f, stated %.4f", form.name, want,
			math.Sqrt(stat.Mean(squaredMisses, nil)), math.Sqrt(stat.Mean(variances, nil)))
	}
	assert.NoError(t, family.Wrong())
}

func TestANormalPosteriorIsExact(t *testing.T) {
	m := model.New()
	want := normalMean(m)
	assert.InDelta(t, want, estimate(t, m, 0).Log, 1e-9)
}

// Without data the evidence is 1, unless a density, a Jacobian or a plate has lost a constant.
func TestEveryKindOfPriorIntegratesToOne(t *testing.T) {
	scale := func(m *model.Model) model.Expr { return m.Param("scale", dist.LogNormal(0, 0.3)) }
	factor := func(m *model.Model) model.Expr { return m.Param("L", dist.LKJCholesky(3), model.Size(3, 3)) }
	var family mctest.Family
	for name, declare := range map[string]func(m *model.Model){
		"truncated":    func(m *model.Model) { m.Param("x", dist.Truncated(dist.Normal(1, scale(m)), 0, 2), model.Size(2)) },
		"moving bound": func(m *model.Model) { m.Param("x", dist.Uniform(0, scale(m))) },
		"positive": func(m *model.Model) {
			s := scale(m)
			m.Param("x", dist.HalfNormal(s))
			m.Param("y", dist.LogNormal(1, s))
			m.Param("z", dist.Gamma(3, s))
		},
		"ordered":         func(m *model.Model) { m.Param("x", dist.Ordered(dist.Normal(0, scale(m))), model.Size(2, 3)) },
		"ordered between": func(m *model.Model) { m.Param("x", dist.Ordered(dist.Beta(2, 3)), model.Size(3)) },
		"zero sum":        func(m *model.Model) { m.Param("x", dist.ZeroSumNormal(scale(m)), model.Size(4)) },
		"correlated":      func(m *model.Model) { m.Param("x", dist.MvNormalCholesky(0, factor(m)), model.Size(2, 3)) },
		"walk": func(m *model.Model) {
			m.Param("x", dist.GaussianRandomWalk(0, scale(m), dist.Normal(0, 2)), model.Size(5))
		},
		"plate": func(m *model.Model) {
			s := scale(m)
			for i := range 33 {
				m.Param(fmt.Sprint("x", i), dist.Logistic(i, s))
			}
		},
	} {
		m := model.New()
		declare(m)
		got := estimate(t, m, 0)
		family.Estimate(name, got.Log, got.MCSE, 0, 0)
	}
	assert.NoError(t, family.Wrong())
}

// The draws are autocorrelated, as from a slow sampler, and exactly from a Gamma(1, 1) posterior.
func TestTheStatedErrorAllowsForAutocorrelation(t *testing.T) {
	const repeats = 60
	m := model.New()
	m.Param("x", dist.Exponential(1))
	r := rand.New(rand.NewPCG(3, 3))
	chiSquared := 0.0
	for seed := range uint64(repeats) {
		chain, z := make([]float64, 4000), r.NormFloat64()
		for i := range chain {
			z = 0.8*z + 0.6*r.NormFloat64()
			chain[i] = -math.Log(distuv.UnitNormal.Survival(z))
		}
		tr := must.Get(trace.FromChains(map[string][][]float64{"x": {chain}}))
		e := must.Get(evidence.Bridge(t.Context(), m, tr, evidence.Options{Seed: seed}))
		chiSquared += e.Log * e.Log / (e.MCSE * e.MCSE)
	}
	assert.InDelta(t, 0.5, distuv.ChiSquared{K: repeats}.CDF(chiSquared), 0.4995)
}

func TestManyCoordinatesTakeADiagonalProposal(t *testing.T) {
	m := model.New()
	y := make([]float64, 1200)
	m.Observe("y", dist.Normal(m.Param("x", dist.Normal(0, 3), model.Size(len(y))), 4), y)
	exact := model.New()
	exact.Param("x", dist.Normal(0, 2.4), model.Size(len(y)))
	tr := must.Get(predict.Prior(t.Context(), exact, predict.Options{Draws: 200}))
	e := must.Get(evidence.Bridge(t.Context(), m, tr, evidence.Options{}))
	assert.InDelta(t, 1200*distuv.Normal{Sigma: 5}.LogProb(0), e.Log, 1e-8)
}

func TestAStoreGivesWhatItsTraceDoes(t *testing.T) {
	m := model.New()
	betaBinomial(m)
	s := must.Get(mcmc.SampleTo(t.Context(), m, filepath.Join(t.TempDir(), "fit.zarr"), mcmc.Options{}))
	assert.Equal(t,
		must.Get(evidence.Bridge(t.Context(), m, must.Get(s.Load()), evidence.Options{})),
		must.Get(evidence.Bridge(t.Context(), m, s, evidence.Options{})))
}

func TestImproperAndUnnormalisedModelsAreRefusedByName(t *testing.T) {
	pair := model.Size(2)
	for want, declare := range map[string]func(m *model.Model){
		`parameter "x": Flat is improper`:      func(m *model.Model) { m.Param("x", dist.Flat()) },
		`parameter "x": HalfFlat is improper`:  func(m *model.Model) { m.Param("x", dist.GaussianRandomWalk(0, 1, dist.HalfFlat()), pair) },
		`parameter "x": Bounded has no normal`: func(m *model.Model) { m.Param("x", dist.Bounded(dist.Normal(0, 1), 0, 1)) },
		`parameter "x": the mass of Ordered`:   func(m *model.Model) { m.Param("x", dist.Ordered(dist.Normal([]float64{0, 1}, 1))) },
		`prior term "penalty"`:                 func(m *model.Model) { m.AddLogPrior("penalty", m.Param("x", dist.Normal(0, 1)).Square().Neg()) },
		`observation "y": Bounded`: func(m *model.Model) {
			m.Observe("y", dist.Bounded(dist.Normal(m.Param("x", dist.Normal(0, 1)), 1), 0, 1), []float64{0.5})
		},
	} {
		m := model.New()
		declare(m)
		_, err := evidence.Bridge(t.Context(), m, nil, evidence.Options{})
		assert.ErrorIs(t, err, evidence.ErrImproper)
		assert.ErrorContains(t, err, want)
	}
}

func TestASeriesMayConditionOnItsFirstValue(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.GaussianRandomWalk(m.Param("drift", dist.Normal(0, 3)), 4, dist.Flat()), []float64{7, 9})
	assert.InDelta(t, distuv.Normal{Sigma: 5}.LogProb(2), estimate(t, m, 0).Log, 1e-9)
}

func TestChainsInDifferentModesAreUnreliable(t *testing.T) {
	m := model.New()
	m.Param("x", dist.Mixture([]float64{0.999, 0.001}, dist.Normal(-50, 1), dist.Normal(50, 0.001)))
	m.Param("y", dist.Normal(0, 1))
	r := rand.New(rand.NewPCG(4, 4))
	chain := func(mean, sd float64) []float64 {
		x := make([]float64, 500)
		for i := range x {
			x[i] = mean + sd*r.NormFloat64()
		}
		return x
	}
	tr := must.Get(trace.FromChains(map[string][][]float64{"x": {chain(-50, 1), chain(50, 0.001)}, "y": {chain(0, 1), chain(0, 1)}}))
	_, err := evidence.Bridge(t.Context(), m, tr, evidence.Options{})
	assert.ErrorIs(t, err, evidence.ErrUnreliable)
}

func TestMistakesAreErrors(t *testing.T) {
	m := model.New()
	betaBinomial(m)
	tr := must.Get(mcmc.Sample(t.Context(), m, mcmc.Options{}))
	try := func(ctx context.Context, m *model.Model, draws trace.Draws) error {
		_, err := evidence.Bridge(ctx, m, draws, evidence.Options{})
		return err
	}
	constant := func(p float64) trace.Draws {
		return must.Get(trace.FromChains(map[string][][]float64{"p": {must.Get(autodiff.Const(p).Broadcast(300).Eval())}}))
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, try(cancelled, m, tr), context.Canceled)
	assert.ErrorIs(t, try(t.Context(), m.With(model.Set("y", []float64{9})), tr), predict.ErrMismatch)
	assert.ErrorContains(t, try(t.Context(), m, must.Get(tr.Thin(100))), "40 draws are too few")
	assert.ErrorContains(t, try(t.Context(), m, constant(0.3)), "p do not vary")
	assert.ErrorContains(t, try(t.Context(), m, constant(1)), "edge")
	assert.ErrorContains(t, try(nil, m, tr), "context is nil")
	assert.Error(t, try(t.Context(), nil, tr))
	assert.Error(t, try(t.Context(), m, nil))
}
