package model_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestPriorsRecordTheirFamilyAndLocation(t *testing.T) {
	m := model.New()
	m.Param("pair", dist.Normal([]float64{0, 5}, 2))
	m.Param("shared", dist.Normal(3, 1), model.Size(2))
	m.Param("rate", dist.Exponential(4))
	assert.Equal(t, []trace.Prior{
		{Name: "pair", SD: []float64{2, 2}, Family: "Normal", Location: []float64{0, 5}},
		{Name: "shared", SD: []float64{1, 1}, Family: "Normal", Location: []float64{3, 3}},
		{Name: "rate", SD: []float64{0.25}, Family: "Exponential"},
	}, compile(t, m).Priors())
}

func TestNonCentredEffectsAreKnownByTheirUse(t *testing.T) {
	type expr = autodiff.Expr
	type parts struct {
		*model.Model
		z, tau, x, of expr
	}
	for name, c := range map[string]struct {
		mean func(p parts) expr
		want bool
	}{
		"scaled":          {func(p parts) expr { return p.tau.Mul(p.z).Gather(p.of) }, true},
		"gathered first":  {func(p parts) expr { return p.z.Gather(p.of).Mul(p.tau.Exp()) }, true},
		"by a precision":  {func(p parts) expr { return p.z.Div(p.tau.Sqrt()) }, true},
		"slopes":          {func(p parts) expr { return p.z.Gather(p.of).Mul(p.x.Mul(p.tau)) }, true},
		"a walk":          {func(p parts) expr { return p.z.CumSum().Mul(p.tau) }, true},
		"about their sum": {func(p parts) expr { return p.z.Sub(p.z.Mean()).Mul(p.tau) }, true},
		"correlated":      {func(p parts) expr { return p.x.Outer(p.x).AddDiag(p.tau).Cholesky().MatMul(p.z) }, true},
		"in a recursion": {func(p parts) expr {
			return autodiff.Scan(func(s expr, in ...expr) expr { return s.Scale(0.5).Add(p.tau.Mul(in[0])) }, autodiff.Const(0), p.z)
		}, true},
		"in another prior":      {func(p parts) expr { return p.Param("level", dist.Normal(p.z.Mul(p.tau), 1)) }, true},
		"by indicators":         {func(p parts) expr { return p.x.Diag().MatMul(p.z).Mul(p.tau) }, true},
		"by a known factor":     {func(p parts) expr { return p.x.Outer(p.x).AddDiag(p.x).Cholesky().MatMul(p.z).Mul(p.tau) }, true},
		"by one of many scales": {func(p parts) expr { return p.z.Mul(p.Param("sds", dist.HalfNormal(1), model.Size(5)).At(0)) }, true},

		"scaled after covariates": {func(p parts) expr { return p.x.Outer(p.x).MatMul(p.z).Mul(p.Param("g", dist.Beta(2, 2))) }, false},
		"covariates on the right": {func(p parts) expr { return p.z.MatMul(p.x.Outer(p.x)).Mul(p.tau) }, false},
		"coefficients":            {func(p parts) expr { return p.x.Outer(p.x).MatMul(p.z) }, false},
		"scaled by data":          {func(p parts) expr { return p.z.Mul(p.x).Add(p.tau) }, false},
		"of a fitted column":      {func(p parts) expr { return p.z.Gather(p.of).Mul(p.x.Pow(p.tau)) }, false},
		"of imputed data": {func(p parts) expr {
			return p.z.Mul(p.Observe("gaps", dist.Normal(0, 1), []float64{1, math.NaN(), 2}, model.ImputeMissing()))
		}, false},
		"through a link": {func(p parts) expr { return p.z.Sigmoid().Mul(p.tau) }, false},
		"only recorded":  {func(p parts) expr { p.Derived("scaled", p.z.Mul(p.tau)); return p.z }, false},
	} {
		for _, prior := range []dist.Distribution{dist.Normal(0, 1), dist.Normal(0, 1.0001), dist.StudentT(4, 0, 1)} {
			p := parts{Model: model.New()}
			p.z = p.Param("z", prior, model.Size(3))
			p.tau = p.Param("tau", dist.HalfNormal(1))
			p.x = p.Data("x", []float64{1, 2, 3})
			p.of = p.Data("of", []float64{0, 2, 1})
			p.Observe("y", dist.Normal(c.mean(p), p.tau), []float64{1, 0, 2})
			priors := compile(t, p.Model).Priors()
			assert.Equal(t, c.want, priors[0].NonCentred, name)
			assert.False(t, priors[1].NonCentred, name)
		}
	}
}

func TestScalarsAreEffectsOnlyIfTheyShareAScale(t *testing.T) {
	for groups, want := range map[int]bool{1: false, 4: true, 40: true} {
		m := model.New()
		tau := m.Param("tau", dist.HalfNormal(1))
		for g := range groups {
			m.Observe(fmt.Sprint("y", g), dist.Normal(tau.Mul(m.Param(fmt.Sprint("z", g), dist.Normal(0, 1))), 1), []float64{1})
		}
		assert.Equal(t, want, compile(t, m).Priors()[1].NonCentred)
	}
}

func TestALatentCovariateIsNoScale(t *testing.T) {
	m := model.New()
	values := []float64{1, 0, 2, 4, 3, 1}
	b1, b2 := m.Param("b1", dist.Normal(0, 1)), m.Param("b2", dist.Normal(0, 1))
	x := m.Param("x", dist.Normal(values, 0.5))
	m.Observe("y", dist.Normal(b1.Mul(x).Add(b2.Mul(x.Square())), 1), values)
	for _, prior := range compile(t, m).Priors() {
		assert.False(t, prior.NonCentred, prior.Name)
	}
}
