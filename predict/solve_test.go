package predict_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/ode"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func TestAFailedSolveGivesItsCause(t *testing.T) {
	m := model.New()
	k := m.Param("k", dist.Uniform(1, 2))
	explosive := func(_, y model.Expr, _ ...model.Expr) model.Expr { return k.Mul(y.Square()) }
	level := ode.System{Rate: explosive, Initial: autodiff.Const(1)}.Solve(m.Data("t", []float64{3}))
	m.Observe("y", dist.Normal(level, 1), []float64{1})
	_, err := predict.Prior(t.Context(), m, predict.Options{})
	assert.ErrorContains(t, err, "the solution may grow without bound")
}
