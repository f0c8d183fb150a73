package suite

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// These capture-recapture data are padded with animals that were never caught,
// each of which exists with the probability "present".

func constantCapture(d Data) *model.Model {
	m := model.New()
	present := m.Param("present", dist.Uniform(0, 1))
	detection := m.Param("detection", dist.Uniform(0, 1))
	captures := m.Matrix("y", d.matrix("y")).RowSums()
	m.ObserveExpr("captures", dist.ZeroInflated(present, dist.Binomial(d.number("T"), detection)), captures)
	return m
}

// varyingCapture lets detection differ by occasion and by animal.
func varyingCapture(d Data) *model.Model {
	m := model.New()
	caught := m.Matrix("y", d.matrix("y"))
	present := m.Param("present", dist.Uniform(0, 1))
	detection := m.Param("detection", dist.Uniform(0, 1), model.Size(d.size("T")))
	spread := m.Param("spread", dist.Uniform(0, 5))
	animal := spread.Mul(m.Param("z", dist.Normal(0, 1), model.Size(d.size("M"))))
	logit := detection.Logit().ExpandRows(caught).Add(animal.ExpandCols(caught))
	ifPresent := present.Log().Add(caught.Mul(logit).Sub(logit.Softplus()).RowSums())
	seen := caught.RowSums().Greater(autodiff.Const(0))
	m.AddLogLikelihood("histories", autodiff.Where(seen, ifPresent, ifPresent.LogAddExp(present.Neg().Log1p())))
	return m
}
