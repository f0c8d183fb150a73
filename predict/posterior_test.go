package predict_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func slopeThroughZero(t *testing.T) (*model.Model, *trace.Trace) {
	m := model.New()
	slope := m.Param("slope", dist.Normal(0, 10))
	m.Derived("twice", slope.Scale(2))
	m.Observe("y", dist.Normal(slope.Mul(m.Data("x", []float64{1, 2, 3})), 1), []float64{1, 3, 2})
	return m, must.Get(mcmc.Sample(t.Context(), m, mcmc.Options{Draws: 200}))
}

func TestDrawsThatStayWhereTheyAreGiveTheSameAnswers(t *testing.T) {
	m, tr := slopeThroughZero(t)
	answers := func() (all []any) {
		fit := must.Get(predict.NewFit(m, tr))
		for _, draws := range []int{0, 90} {
			p := must.Get(fit.Predict(predict.Options{Draws: draws}, model.Set("x", []float64{4, 5})))
			all = append(all, p.Lengths(), must.Get(p.Intervals(t.Context(), "y", 0.9)))
		}
		return append(all, must.Get(fit.LOO(t.Context())).Points)
	}
	copied := answers()
	predict.CopyNoDraws(t)
	assert.Equal(t, copied, answers())
}

func TestAMeasureOfTheDistributionHasNoNoise(t *testing.T) {
	m, tr := slopeThroughZero(t)
	p := must.Get(must.Get(predict.NewFit(m, tr)).Predict(predict.Options{}, model.Set("x", []float64{4})))
	above := must.Get(p.Of("y", func(d dist.Distribution, _ autodiff.Expr) autodiff.Expr {
		return d.LogSurvival(autodiff.Const([]float64{5})).Exp()
	}))
	grown := must.Get(p.Of("y", func(_ dist.Distribution, y autodiff.Expr) autodiff.Expr { return y.Exp() }))
	first := func(p *predict.Prediction) float64 { return must.Get(must.Get(p.Trace(t.Context())).Values("y[0]"))[0] }
	assert.InEpsilon(t, distuv.UnitNormal.CDF(4*must.Get(tr.Values("slope"))[0]-5), first(above), 1e-10)
	assert.InEpsilon(t, math.Exp(first(p)), first(grown), 1e-12)
	_, err := p.Of("twice", nil)
	assert.ErrorContains(t, err, "no observation")
}
