package model_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// cubeOf declares a 2×3×2 parameter whose prior has a mean for each element of the middle axis.
func cubeOf(prior func(mean, scale model.Expr) dist.Distribution) *model.Model {
	m := model.New()
	a, b, c := m.Dim("a", labelled("a", 2)), m.Dim("b", labelled("b", 3)), m.Dim("c", labelled("c", 2))
	mean := m.Array("mean", []float64{100, 100, 200, 200, 300, 300}, b, c)
	m.Param("x", prior(mean, m.Param("scale", dist.HalfNormal(1))), a, b, c)
	return m
}

var cubePriors = []func(mean, scale model.Expr) dist.Distribution{
	dist.Normal[model.Expr, model.Expr],
	func(mean, scale model.Expr) dist.Distribution {
		return dist.MvNormalCholesky(mean, autodiff.ConstArray([]float64{1, 0, 0.6, 0.8}, 2, 2).Mul(scale))
	},
}

func TestAnArrayStartsInItsPriorOrWhereItIsTold(t *testing.T) {
	for _, prior := range cubePriors {
		for _, p := range []*target.Posterior{compile(t, cubeOf(prior)), recentred(t, cubeOf(prior))} {
			e, values := p.NewEvaluator(), make([]float64, 13)
			e.Record(must.Get(p.PriorStart(random(), e, nil)), values, make([]float64, 1))
			for i, v := range values[1:] {
				assert.InDelta(t, 100*(1+i/2%3), v, 20)
			}
			given := slices.Clone(values[1:])
			slices.Reverse(given)
			e.Record(must.Get(p.Start(random(), e, map[string][]float64{"x": given})), values, make([]float64, 1))
			assert.InDeltaSlice(t, given, values[1:], 1e-9)
		}
	}
}

// Without data the scale keeps its prior, which a centred funnel would not show.
func TestAnArrayIsNonCentred(t *testing.T) {
	var family mctest.Family
	for _, prior := range cubePriors {
		tr, err := mcmc.Sample(t.Context(), cubeOf(prior), mcmc.Options{Seed: 1})
		require.NoError(t, err)
		family.Trace(tr, "scale", mctest.Reference{Mean: math.Sqrt(2 / math.Pi), SD: math.Sqrt(1 - 2/math.Pi)})
		for b := range 3 {
			family.Trace(tr, fmt.Sprintf("x[a1,b%d,c1]", b), mctest.Reference{Mean: float64(100 * (b + 1)), SD: 1})
		}
	}
	assert.NoError(t, family.Err())
}

func TestEquallyLongDimensionsAreNotMistakenForEachOther(t *testing.T) {
	for name, declare := range map[string]func(m *model.Model, g, k model.Dim, swapped bool){
		"a mean": func(m *model.Model, g, _ model.Dim, swapped bool) {
			x := m.Array("x", []float64{1, 2, 3, 7}, g, model.Size(2))
			if swapped {
				x = x.T()
			}
			m.Observe("y", dist.Normal(x.Add(m.Param("b", dist.Normal(0, 1))), 1), []float64{1, 2, 3, 7}, g, model.Size(2))
		},
		"a simplex": func(m *model.Model, g, k model.Dim, swapped bool) {
			prior := dist.Dirichlet(m.Array("alpha", []float64{1, 5}, k))
			if swapped {
				g, k = k, g
			}
			m.Param("p", prior, g, k)
		},
	} {
		mistake := func(swapped bool) error {
			m := model.New()
			declare(m, m.Dim("g", labelled("g", 2)), m.Dim("k", labelled("k", 2)), swapped)
			_, err := target.Of(m, target.Plain)
			return err
		}
		assert.NoError(t, mistake(false), name)
		assert.ErrorContains(t, mistake(true), "with On", name)
	}
}
