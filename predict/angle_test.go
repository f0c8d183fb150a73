package predict_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

// So concentrated a von Mises is normal, with variance 1/kappa, and the mean of four adds a quarter.
func TestAPredictedAngleHasNoSeam(t *testing.T) {
	m := model.New()
	mu := m.Param("mu", dist.VonMises(0, 0))
	m.Observe("y", dist.VonMises(mu, 400), []float64{3.08, 3.1, 3.14, 3.16 - 2*math.Pi})
	prediction := must.Get(fitOf(m).Predict(predict.Options{}))
	got, sd := must.Get(prediction.Intervals(t.Context(), "y", 0.94))[0], math.Sqrt(1.25/400)
	const fewestEffective = 1000
	assert.InDelta(t, 3.12, got.Mean, 4*sd/math.Sqrt(fewestEffective))
	assert.InDelta(t, sd, got.SD, 4*sd/math.Sqrt(2*fewestEffective))
	assert.Greater(t, got.High, math.Pi)
	assert.True(t, must.Get(predict.Prior(t.Context(), m, predict.Options{Draws: 1})).Variables()[0].Angle)
}
