package predict_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func TestStrictLabelsRefuseOnlyNewGroups(t *testing.T) {
	m := model.New()
	stores, days := m.Dim("store", []string{"Kyoto", "Nara"}), m.Dim("day", []string{"Mon", "Tue"})
	level := m.Param("level", dist.Normal(0, 1), stores)
	m.Observe("y", dist.Normal(level.Gather(m.Index("store_of", stores, []int{0, 1}, days)), 1), []float64{1, 2}, days)
	fit := roughFit(m)
	ask := func(strict bool, labels ...string) (*predict.Prediction, error) {
		return fit.Predict(predict.Options{StrictLabels: strict},
			model.Set("store", labels), model.Set("day", []string{"Wed"}), model.Set("store_of", []int{0}))
	}
	assert.Equal(t, traceOf(ask(false, "Nara", "Kyoto")), traceOf(ask(true, "Nara", "Kyoto")))

	_, err := ask(false, "Nara", "Kyotto")
	assert.NoError(t, err)
	_, err = ask(true, "Nara", "Kyotto")
	assert.ErrorIs(t, err, predict.ErrUnknownLabel)
	assert.ErrorContains(t, err, `store "Kyotto" (did you mean "Kyoto"?)`)
}
