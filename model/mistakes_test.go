package model_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

func TestMistakesNameTheVariableAndLine(t *testing.T) {
	nan, three := math.NaN(), []float64{1, 2, 3}
	type builder = func(m *model.Model, mu model.Expr)
	cases := []struct {
		build builder
		want  []string
	}{
		{func(m *model.Model, _ model.Expr) { m.Data("x", []float64{1, nan}) }, []string{`data "x"`, "row 1 is NaN"}},
		{func(m *model.Model, _ model.Expr) {
			m.Matrix("x", mat.NewDense(2, 2, []float64{0, math.Inf(1), nan, 0}))
		}, []string{`data "x"`, "row 0, column 1 is +Inf"}},
		{func(m *model.Model, _ model.Expr) { m.Matrix("x", nil) }, []string{`data "x"`, "nil"}},
		{func(m *model.Model, _ model.Expr) { m.Data("mu", three) }, []string{`"mu" is already in use`}},
		{func(m *model.Model, _ model.Expr) { m.Data(" ", three) }, []string{"the name is empty"}},
		{func(m *model.Model, _ model.Expr) { m.Dim("d", []string{"a", "b", "a"}) }, []string{`dimension "d"`, "rows 0 and 2"}},
		{func(m *model.Model, _ model.Expr) {
			m.Index("g", m.Dim("d", []string{"a", "b", "c", "d", "e"}), []int{0, 4, 5})
		}, []string{`index "g"`, "row 2 is 5"}},
		{func(m *model.Model, _ model.Expr) { m.Index("g", model.Dim{}, nil) }, []string{`index "g"`, "no dimension"}},
		{func(m *model.Model, _ model.Expr) { m.Param("s", dist.HalfNormal(0)) }, []string{`parameter "s"`, "sigma must be positive"}},
		{func(m *model.Model, _ model.Expr) {
			m.Param("s", dist.Normal(0, []float64{1, -2}))
		}, []string{`parameter "s"`, "row 1 is -2"}},
		{func(m *model.Model, _ model.Expr) { m.Param("s", dist.Normal(three, 1), model.Size(2)) }, []string{"a vector of 3", "a vector of 2"}},
		{func(m *model.Model, _ model.Expr) { m.Param("s", dist.Flat(), model.Size(-2)) }, []string{`parameter "s"`, "negative size"}},
		{func(m *model.Model, _ model.Expr) { m.Param("s", dist.Flat(), model.Size(make([]int, 17)...)) }, []string{`parameter "s"`, "at most 16"}},
		{func(m *model.Model, _ model.Expr) { m.Param("s", dist.Distribution{}) }, []string{`parameter "s"`, "before it was given"}},
		{func(m *model.Model, _ model.Expr) { m.Param("s", dist.Flat(), nil) }, []string{`parameter "s"`, "option is nil"}},
		{func(m *model.Model, _ model.Expr) { m.Param("s", dist.Flat(), model.Weights(2)) }, []string{"only an observation"}},
		{func(m *model.Model, mu model.Expr) { m.Param("z", dist.BernoulliLogit(mu)) }, []string{`parameter "z"`, "discrete", "dist.Mixture"}},
		{func(m *model.Model, mu model.Expr) {
			m.Observe("y", dist.Normal(mu.Mul(m.Data("x", three)), 1), three[:2])
		}, []string{`observation "y"`, "a vector of 3", "a vector of 2"}},
		{func(m *model.Model, mu model.Expr) {
			m.Observe("y", dist.Normal(mu.Broadcast(10, 1), 1), make([]float64, 10))
		}, []string{"a 10×1 matrix", "a vector of 10"}},
		{func(m *model.Model, mu model.Expr) {
			m.Observe("y", dist.Normal(mu, 1), []float64{1, nan})
		}, []string{`observation "y"`, "row 1 is NaN", "ImputeMissing"}},
		{func(m *model.Model, mu model.Expr) {
			m.Observe("y", dist.Normal(mu, 1), []float64{nan, math.Inf(-1)}, model.ImputeMissing())
		}, []string{"row 1 is -Inf"}},
		{func(m *model.Model, mu model.Expr) {
			m.Observe("y", dist.BernoulliLogit(mu), []float64{1, nan}, model.ImputeMissing())
		}, []string{"row 1 is missing", "discrete"}},
		{func(m *model.Model, mu model.Expr) { m.Observe("y", dist.BernoulliLogit(mu), three) }, []string{`observation "y"`, "row 1 is 2"}},
		{func(m *model.Model, mu model.Expr) { m.Observe("y", dist.BernoulliLogit(mu), []float64{0.5}) }, []string{"row 0 is 0.5"}},
		{func(m *model.Model, mu model.Expr) { m.Observe("y", dist.HalfNormal(mu), []float64{1, -1}) }, []string{"row 1 is -1"}},
		{func(m *model.Model, mu model.Expr) {
			m.Observe("y", dist.Normal(mu, 1), three, model.Weights([]float64{1, -1, 1}))
		}, []string{"weights", "row 1 is -1"}},
		{func(m *model.Model, mu model.Expr) {
			m.Observe("y", dist.Normal(mu, 1), three, model.Weights(three[:2]))
		}, []string{"the weights are a vector of 2"}},
		{func(m *model.Model, mu model.Expr) { m.ObserveExpr("y", dist.Normal(0, 1), mu) }, []string{"must be data"}},
		{func(m *model.Model, mu model.Expr) {
			m.Derived("d", mu.Broadcast(2).Add(autodiff.Const(three)))
		}, []string{`derived value "d"`, "Add: shapes differ"}},
		{func(m *model.Model, mu model.Expr) { m.Derived("d", mu, model.Size(2)) }, []string{"a vector of 2", "a scalar"}},
	}
	for _, c := range cases {
		m := model.New()
		c.build(m, m.Param("mu", dist.Flat()))
		first := m.Err()
		require.Error(t, first, c.want)
		assert.Regexp(t, `^mistakes_test.go:\d+: `, first)
		for _, want := range c.want {
			assert.ErrorContains(t, first, want)
		}
		m.Data("later", []float64{nan})
		_, err := target.Of(m.With(), target.Plain)
		assert.Equal(t, first, err, "the first mistake is kept")
	}
}

func TestRebindingMistakes(t *testing.T) {
	m := regression([]float64{1, 2}, []float64{3, 4})
	for want, bindings := range map[string][]model.Binding{
		`Set "z": the model has no data of that name; it has ["x" "y"]`: {model.Set("z", []int{1})},
		`Set "slope"`:               {model.Set("slope", []int{1})},
		"a string cannot be data":   {model.Set("x", "1, 2")},
		"cannot be set to labels":   {model.Set("x", []string{"a"})},
		"cannot be set to a 2×1":    {model.Set("x", mat.NewDense(2, 1, nil))},
		`data "x": row 1 is NaN`:    {model.Set("x", []float64{0, math.NaN()})},
		`observation "y"`:           {model.Set("x", []int{1, 2, 3})},
		`Set "x": "x" is set twice`: {model.Set("x", []int{1, 2}), model.Set("x", []int{1, 2})},
	} {
		assert.ErrorContains(t, m.With(bindings...).Err(), want)
	}
	assert.NoError(t, m.Err())
}

func TestModelsThatCannotBeCompiled(t *testing.T) {
	_, err := target.Of((*model.Model)(nil), target.Plain)
	assert.ErrorContains(t, err, "nil")
	_, err = target.Of(model.New(), target.Plain)
	assert.ErrorContains(t, err, "no parameters")
	m := model.New()
	m.Param("mine", dist.Normal(model.New().Param("theirs", dist.Flat()), 1))
	_, err = target.Of(m, target.Plain)
	assert.ErrorContains(t, err, `"theirs"`)
	assert.ErrorContains(t, err, `parameter "mine" uses a parameter that this model did not declare`)
	m = model.New()
	mine := m.Param("mine", dist.Normal(0, m.Param("spread", dist.HalfNormal(1))))
	m.Derived("sum", mine.Add(model.New().Param("theirs", dist.Flat())))
	_, err = target.Of(m, target.Recentred)
	assert.ErrorContains(t, err, `derived value "sum" uses a parameter that this model did not declare`)
}
