package mcmc_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func TestNealsFunnel(t *testing.T) {
	m := model.New()
	v := m.Param("v", dist.Normal(0, 3))
	m.Param("x", dist.Normal(0, v.Scale(0.5).Exp()), model.Size(9))
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{})
	require.NoError(t, err)

	var family mctest.Family
	family.Trace(tr, "v", mctest.Reference{Mean: 0, SD: 3})
	inNeck, err := tr.Chains("v")
	require.NoError(t, err)
	for _, chain := range inNeck {
		for i, v := range chain {
			if chain[i] = 0; v < -5 {
				chain[i] = 1
			}
		}
	}
	neck := diagnostics.Describe(inNeck)
	family.Estimate("P(v < -5)", neck.Mean, neck.MCSEMean, distuv.Normal{Sigma: 3}.CDF(-5), 0)
	assert.NoError(t, family.Err())
	assert.Len(t, tr.Variables(), 2, "the trace shows only the user's variables")
}

// unevenGroups has effects that the data pin down beside ones that they hardly touch.
func unevenGroups() (m *model.Model, ys, errors []float64) {
	r := stream.New(1, 0)
	for i := range 12 {
		errors = append(errors, []float64{0.01, 30}[i%2])
		ys = append(ys, 5+r.NormFloat64()+errors[i]*r.NormFloat64())
	}
	m = model.New()
	effect := m.Param("effect", dist.Normal(m.Param("mean", dist.Flat()), m.Param("spread", dist.HalfNormal(2))), model.Size(12))
	m.Observe("y", dist.Normal(effect, errors), ys)
	return m, ys, errors
}

// Neither centring all of these effects nor none of them would suit them.
func TestEffectsOfUnevenPrecision(t *testing.T) {
	m, ys, errors := unevenGroups()
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{})
	require.NoError(t, err)

	// With the effects and their mean integrated out, the spread is left for quadrature.
	var moments [3]float64
	for spread := 0.0005; spread < 20; spread += 0.001 {
		var precision, weighted, squares, logScales float64
		for i, y := range ys {
			variance := spread*spread + errors[i]*errors[i]
			precision, weighted, squares = precision+1/variance, weighted+y/variance, squares+y*y/variance
			logScales += math.Log(variance)
		}
		density := math.Exp(-(spread*spread/4 + logScales + math.Log(precision) + squares - weighted*weighted/precision) / 2)
		for k := range moments {
			moments[k] += density * math.Pow(spread, float64(k))
		}
	}
	mean := moments[1] / moments[0]
	var family mctest.Family
	family.Trace(tr, "spread", mctest.Reference{Mean: mean, SD: math.Sqrt(moments[2]/moments[0] - mean*mean)})
	assert.NoError(t, family.Err())
	for _, work := range tr.Work() {
		assert.Less(t, work.SamplingGradients, 16_000)
	}
}

func TestAChainResumesWithItsWhitening(t *testing.T) {
	m, _, _ := unevenGroups()
	p, err := target.Of(m, target.Recentred)
	require.NoError(t, err)
	newChain := func() *hmc.Chain {
		chain, err := hmc.NewChain(target.NewMarginal(p.NewEvaluator(), false), make([]float64, p.Dim()), 1, 0, hmc.Config{})
		require.NoError(t, err)
		return chain
	}
	straight, resumed := newChain(), newChain()
	for range 300 {
		resumed, err = hmc.Resume(target.NewMarginal(p.NewEvaluator(), false), resumed.State(), hmc.Config{})
		require.NoError(t, err)
		for _, chain := range []*hmc.Chain{straight, resumed} {
			_, err := chain.Next()
			require.NoError(t, err)
		}
	}
	assert.NotEmpty(t, resumed.State().Adaptation.Settings)
	assert.Equal(t, straight.Position(), resumed.Position())
}
