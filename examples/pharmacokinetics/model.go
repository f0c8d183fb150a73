package main

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/ode"
)

// populationModel has a drug that is swallowed, absorbed at first order, and eliminated by an
// enzyme that saturates. Patients differ in their volume and in their capacity to eliminate it.
func populationModel(s study) *model.Model {
	m := model.New()
	patients := m.Dim("patient", s.patients)
	absorption := m.Param("absorption", dist.LogNormal(0, 0.5)) // per hour
	half := m.Param("half", dist.LogNormal(math.Log(4), 0.5))   // mg/L at which elimination is at half its capacity
	varying := func(name string, guess float64) model.Expr {
		typical := m.Param(name+"_typical", dist.LogNormal(math.Log(guess), 0.5))
		spread := m.Param(name+"_spread", dist.HalfNormal(0.5))
		return m.Param("log_"+name, dist.Normal(typical.Log(), spread), patients).Exp()
	}
	volume := varying("volume", 30)     // L
	capacity := varying("capacity", 30) // mg per hour

	patient := m.Index("sampled", patients, s.sampled)
	amounts := ode.System{
		Rate: func(_, mg model.Expr, own ...model.Expr) model.Expr {
			gut, body := mg.At(0), mg.At(1)
			absorbed := absorption.Mul(gut)
			eliminated := own[0].Mul(body).Div(own[1].Add(body))
			return autodiff.Concat(absorbed.Neg(), absorbed.Sub(eliminated))
		},
		Initial: autodiff.Const([]float64{0, 0}),
		Args:    []model.Expr{capacity, half.Mul(volume)},
		Doses:   []ode.Dose{{Time: m.Data("dose_hour", s.doseHour), Amount: m.Data("dose", s.dose), Subject: m.Index("dosed", patients, s.dosed)}},
		RelTol:  1e-4, AbsTol: 1e-2, // far under the noise
	}.SolveEach(patient, m.Data("hour", s.hour))

	concentration := m.Derived("concentration", amounts.Col(1).Div(volume.Gather(patient)))
	m.Observe("measured", dist.LogNormal(concentration.Log(), m.Param("noise", dist.HalfNormal(0.5))), s.measured)
	return m
}
