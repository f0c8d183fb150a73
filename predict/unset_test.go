package predict_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

// In these tests the old data are as long as the new, so no shape gives them away.

func TestStandInDataAreNeverUsed(t *testing.T) {
	build := func(x, offset, y []float64) *model.Model {
		m := model.New()
		mean := m.Param("b", dist.Normal(0, 1)).Mul(m.Data("x", x)).Add(m.Data("offset", offset))
		m.Observe("y", dist.Normal(mean, 1), y, model.Weights(m.Data("weight", y).Abs()))
		return m
	}
	one := []float64{1}
	fit := must.Get(predict.NewFitWithoutData(build(one, one, one), sample(build(lineX, lineX, lineY))))
	_, err := fit.Predict(predict.Options{}, model.Set("x", one))
	assert.ErrorContains(t, err, `"offset", which is only a stand-in`)
	_, err = fit.Predict(predict.Options{}, model.Set("x", one), model.Set("offset", one))
	assert.NoError(t, err, "a prediction reads no weights")
}

func TestHeldOutRowsTakeNoFittedResponsesOrWeights(t *testing.T) {
	x, y := model.Set("x", lineY), model.Set("y", lineX)
	_, err := roughFit(line(lineX, lineY)).LogLikelihood(x)
	assert.ErrorContains(t, err, "have no responses")

	weights := []float64{1, 0, 1, 2, 1, 1, 1, 1, 1, 1}
	_, err = roughFit(line(lineX, lineY, model.Weights(weights))).LogLikelihood(x, y)
	assert.ErrorContains(t, err, "weights are those of the fitted rows")
	_, err = roughFit(line(lineX, lineY, model.Weights(0.5))).LogLikelihood(x, y)
	assert.NoError(t, err)

	m := model.New()
	m.Observe("y", dist.Normal(m.Param("mu", dist.Flat()), 1), lineY, model.Weights(m.Data("weight", weights)))
	_, err = roughFit(m).LogLikelihood(y, model.Set("weight", weights))
	assert.NoError(t, err)
}

func TestMovedLabelsNeedTheirIndex(t *testing.T) {
	fit := roughFit(groups(true))
	_, err := fit.Predict(predict.Options{}, model.Set("group", []string{"new", "a", "b", "c"}))
	assert.ErrorContains(t, err, `set "group_of" too`)
	for _, labels := range [][]string{{"a", "b", "c", "new"}, {"d", "b", "e"}} {
		_, err = fit.Predict(predict.Options{}, model.Set("group", labels))
		assert.NoError(t, err)
	}
}

func TestOtherLabelsNeedTheirCovariates(t *testing.T) {
	build := func(declared bool) *predict.Fit {
		m := model.New()
		group, covariate := m.Dim("group", []string{"a", "b"}), autodiff.Const([]float64{0, 10})
		if declared {
			covariate = m.Data("covariate", []float64{0, 10})
		}
		level := m.Param("z", dist.Normal(0, 1), group).Add(covariate)
		m.Observe("y", dist.Normal(level.Gather(m.Index("group_of", group, []int{0, 1, 1})), 0.1), []float64{1, 11, 11})
		return fitOf(m)
	}
	labels, index := model.Set("group", []string{"b", "a"}), model.Set("group_of", []int{0, 1})
	for _, declared := range []bool{true, false} {
		_, err := build(declared).Predict(predict.Options{}, labels, index)
		assert.ErrorContains(t, err, "follow its fitted labels")
	}
	p := must.Get(build(true).Predict(predict.Options{}, labels, index, model.Set("covariate", []float64{10, 0})))
	assert.InDelta(t, 11, must.Get(p.Intervals(t.Context(), "y", 0.9))[0].Mean, 0.1)
}
