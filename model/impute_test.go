package model_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// At weight 1 the missing value integrates to 1, and says nothing about sigma.
func TestMissingResponsesCountOnce(t *testing.T) {
	for _, weights := range []model.Option{model.Weights(3), model.Weights([]float64{3, 0.2})} {
		m := model.New()
		sigma := m.Param("log_sigma", dist.Flat()).Exp()
		m.Observe("y", dist.Normal(0, sigma), []float64{2, math.NaN()}, weights, model.ImputeMissing())
		requireDensity(t, compile(t, m), func(p []float64) float64 {
			return 3*logNormalDensity(2, 0, math.Exp(p[0])) + logNormalDensity(p[1], 0, math.Exp(p[0]))
		})
	}
	m := model.New()
	m.ObserveMatrix("y", dist.MvNormal(0, autodiff.Const([]float64{1, 1}).Diag()), mat.NewDense(2, 2, []float64{1, 2, math.NaN(), 4}),
		model.Weights([]float64{1, 3}), model.ImputeMissing())
	assert.ErrorContains(t, m.Err(), "row 1, column 0 is missing from an observation of weight 3")
}

func TestMissingValuesTakeTheBoundOfTheirColumn(t *testing.T) {
	m := model.New()
	bounded := dist.Bounded(dist.MvNormal(0, autodiff.Const([]float64{1, 1}).Diag()), []float64{0, 1}, math.Inf(1))
	m.ObserveMatrix("y", bounded, mat.NewDense(2, 2, []float64{1, 2, 3, math.NaN()}), model.ImputeMissing())
	requireDensity(t, compile(t, m), func(p []float64) float64 {
		return logNormalDensity(1, 0, 1) + logNormalDensity(2, 0, 1) + logNormalDensity(3, 0, 1) + logNormalDensity(1+math.Exp(p[0]), 0, 1) + p[0]
	})
}
