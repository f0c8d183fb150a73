package mcmc_test

import (
	"archive/zip"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/inference/identity"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A variation gives each number of a model by name, and so can change one.
type variation map[string]float64

func (v variation) of(name string, usual float64) float64 { return usual + v[name] }

// variedModels are stored in the archive as the first release sampled them.
var variedModels = map[string]func(v variation) *model.Model{
	// The first release's test point lies beyond the wall, where the log density is −∞.
	"walled": func(v variation) *model.Model {
		m := model.New()
		top := m.Param("top", dist.LogNormal(v.of("prior", 4), 1))
		m.Observe("y", dist.Uniform(0, top.Scale(v.of("formula", 1))), []float64{12, 61, 33, 48, 70, v.of("response", 25)})
		return m
	},
	"varied": func(v variation) *model.Model {
		m := model.New()
		cities := m.Dim("city", []string{"Kyoto", "Lima"})
		city := m.Index("city_of", cities, []int{0, 1, int(v.of("index", 0)), 1})
		x := m.Matrix("x", mat.NewDense(4, 2, []float64{1, 0, 0, 1, -1, v.of("data", 0.5), 0.3, -1}))
		level := m.Param("level", dist.Normal(0, m.Param("spread", dist.Gamma(v.of("prior", 20), 20))), cities)
		b := m.Param("b", dist.Normal(0, 1), model.Size(2))
		slope := v.of("function", 1)
		bent := x.MatMul(b).Map("bent", func(x float64) float64 { return slope * x }, func(float64) float64 { return slope })
		step := func(state autodiff.Expr, in ...autodiff.Expr) autodiff.Expr {
			return state.Scale(v.of("formula", 0.5)).Add(in[0])
		}
		mean := level.Gather(city).Add(autodiff.Scan(step, autodiff.Const(0), bent))
		weights := model.Weights([]float64{1, 1, v.of("weight", 2), 1})
		y := m.Observe("y", dist.Normal(mean, 1), []float64{1, math.NaN(), v.of("response", 0.5), -1}, model.ImputeMissing(), weights)
		m.Observe("bearing", dist.VonMises(m.Param("heading", dist.VonMises(0, 1)), 5), []float64{0.2, 0.4})
		m.Derived("residual", y.Sub(mean).At(int(v.of("element", 0))))
		return m
	},
}

var variations = map[string][]string{
	"walled": {"prior", "formula", "response"},
	"varied": {"index", "data", "prior", "function", "formula", "weight", "response", "element"},
}

func TestOnlyTheSameModelContinuesARunOfTheFirstRelease(t *testing.T) {
	archive, err := zip.OpenReader("testdata/first_release_models.zip")
	require.NoError(t, err)
	defer archive.Close()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, archive))

	for name, build := range variedModels {
		path := filepath.Join(folder, name)
		options := must.Get(mcmc.OptionsOf(must.Get(store.Open(path))))
		options.Store.MixKernels = true
		options.Draws = 2000
		for _, changed := range variations[name] {
			_, err := mcmc.Resume(t.Context(), build(variation{changed: 1}), path, options)
			assert.ErrorIs(t, err, mcmc.ErrMismatch, "%s, with another %s", name, changed)
		}
		_, err := mcmc.Resume(t.Context(), build(variation{"response": 1e-12}), path, options)
		assert.ErrorContains(t, err, `the observed data "y" has changed`)
		s, err := mcmc.Resume(t.Context(), build(nil), path, options)
		require.NoError(t, err, name)
		assert.Equal(t, []int{2000, 2000}, s.Lengths())
	}
	var family mctest.Family
	family.Trace(must.Get(store.Load(filepath.Join(folder, "walled"))), "top", mctest.Reference{Mean: 82.6, SD: 14.5}) // by quadrature
	assert.NoError(t, family.Err())
}

func TestAnyChangeToAModelChangesItsIdentity(t *testing.T) {
	identify := func(m *model.Model) identity.Identity { return must.Get(identity.Of(m, &mcmc.Options{Thin: 1})) }
	for name, build := range variedModels {
		earlier := identify(build(nil))
		assert.NoError(t, identify(build(nil)).Continues(earlier))
		for _, changed := range variations[name] {
			assert.ErrorIs(t, identify(build(variation{changed: 1})).Continues(earlier), mcmc.ErrMismatch, "%s, with another %s", name, changed)
		}
	}
}

func TestOnlyAGoFunctionIsKnownByATestPoint(t *testing.T) {
	for name, want := range map[string]bool{"walled": false, "varied": true} {
		text := must.Get(json.Marshal(must.Get(identity.Of(variedModels[name](nil), &mcmc.Options{Thin: 1}))))
		assert.Equal(t, want, strings.Contains(string(text), "Probe"), name)
	}
}

func TestAFamilyOfYourOwnIsKnownByItsFormula(t *testing.T) {
	identify := func(power float64) identity.Identity {
		family := &dist.Family{Name: "Normal", LogDensity: func(x dist.Expr, _ []dist.Expr) dist.Expr {
			return x.Abs().Pow(autodiff.Const(power)).Neg()
		}}
		m := model.New()
		m.Param("x", dist.Bounded(family.New(), -1, 1))
		return must.Get(identity.Of(m, &mcmc.Options{Thin: 1}))
	}
	assert.NoError(t, identify(2).Continues(identify(2)))
	assert.ErrorContains(t, identify(3).Continues(identify(2)), `the density of "x" has changed`)
}
