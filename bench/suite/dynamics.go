package suite

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/ode"
)

// Dynamics returns two of posteriordb's differential equations, solved with error control.
// Their references are worked out from its draws.
func Dynamics() []Case {
	return []Case{
		{"lotka_volterra" + adaptiveSuffix, func(d Data) *model.Model { return haresAndLynxes(d, adaptiveSteps) }, "hudson_lynx_hare", nil},
		{"one_comp", saturableElimination, "one_comp_mm_elim_abs", nil},
	}
}

const adaptiveSuffix = "_adaptive"

// adaptiveSteps has the settings of posteriordb's program.
func adaptiveSteps(change func(model.Expr) model.Expr, initial model.Expr, years []float64) model.Expr {
	return ode.System{
		Rate:    func(_, z model.Expr, _ ...model.Expr) model.Expr { return change(z) },
		Initial: initial, RelTol: 1e-5, AbsTol: 1e-3, MaxSteps: 500,
	}.Solve(autodiff.Const(years))
}

// saturableElimination follows one dose of a drug that is absorbed at first order, and
// eliminated by Michaelis-Menten kinetics.
func saturableElimination(d Data) *model.Model {
	m := model.New()
	absorption := m.Param("k_a", dist.HalfCauchy(1))
	half := m.Param("K_m", dist.HalfCauchy(1))
	most := m.Param("V_m", dist.HalfCauchy(1))
	sigma := m.Param("sigma", dist.HalfCauchy(1))
	dose, volume := d.number("D"), d.number("V")
	concentration := ode.System{
		Rate: func(t, c model.Expr, _ ...model.Expr) model.Expr {
			absorbed := absorption.Mul(t).Neg().Exp().Mul(absorption).Scale(dose / volume)
			return absorbed.Sub(most.Scale(1 / volume).Mul(c).Div(half.Add(c)))
		},
		Initial: autodiff.Const(0), Start: autodiff.Const(d.number("t0")), Stiff: true,
	}.Solve(column(m, d, "times"))
	m.Observe("C_hat", dist.LogNormal(concentration.Log(), sigma), d.vector("C_hat"))
	m.Derived("log_K_m", half.Log()) // These two have no finite sd to compare.
	m.Derived("log_V_m", most.Log())
	return m
}
