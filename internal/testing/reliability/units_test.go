package reliability_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A unit turns a standard value z into offset + scale·z.
type unit struct{ scale, offset float64 }

func (u unit) of(standard []float64) []float64 {
	values := make([]float64, len(standard))
	for i, z := range standard {
		values[i] = u.offset + u.scale*z
	}
	return values
}

// units are those of two columns and a response.
type units struct{ first, second, response unit }

var awkwardUnits = map[string]units{
	"standard":           {unit{1, 0}, unit{1, 0}, unit{1, 0}},
	"mixed columns":      {unit{1e-8, 0}, unit{1e8, 0}, unit{1, 0}},
	"huge responses":     {unit{1e-8, 3e-8}, unit{1e8, 3e8}, unit{1e8, 1e9}},
	"tiny responses":     {unit{1e-8, 3e-8}, unit{1e8, 3e8}, unit{1e-8, 1e-7}},
	"all huge":           {unit{1e8, 0}, unit{1e8, 1e9}, unit{1e8, 0}},
	"all tiny":           {unit{1e-8, 0}, unit{1e-8, 1e-7}, unit{1e-8, 0}},
	"years":              {unit{5, 2000}, unit{1e4, 5e4}, unit{1e5, 3e5}},
	"a year of times":    {unit{1e7, 1.7e9}, unit{1, 0}, unit{1, 20}},
	"an hour of times":   {unit{1e3, 1.7e9}, unit{1, 0}, unit{1, 20}},
	"times as responses": {unit{1, 0}, unit{1e3, 1.7e9}, unit{60, 1.7e9}},
}

func (u units) linear(m *model.Model) model.Expr {
	first := m.Param("first", dist.Flat()).Mul(m.Data("x1", u.first.of(sample.first)))
	return first.Add(m.Param("second", dist.Flat()).Mul(m.Data("x2", u.second.of(sample.second))))
}

// standardise returns a draw's value as it would be in standard units. The priors
// are flat or follow the units, so its posterior is the same in all of them.
func (u units) standardise(name string, draw func(string) float64) float64 {
	value := draw(name)
	switch name {
	case "first":
		value *= u.first.scale
	case "second":
		value *= u.second.scale
	case "intercept":
		value += draw("first")*u.first.offset + draw("second")*u.second.offset - u.response.offset
	case "tau": // Its long tail makes one run's MCSE of an sd too uncertain; its root has none.
		return math.Sqrt(value / u.response.scale)
	}
	return value / u.response.scale
}

func linearIn(u units, m *model.Model) {
	mean := m.Param("intercept", dist.Flat()).Add(u.linear(m))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfFlat())), u.response.of(sample.linear))
}

func logisticIn(u units, m *model.Model) {
	m.Observe("y", dist.BernoulliLogit(m.Param("intercept", dist.Flat()).Add(u.linear(m))), sample.binary)
}

func hierarchyIn(u units, m *model.Model) {
	tau := m.Param("tau", dist.HalfNormal(u.response.scale))
	level := m.Param("level", dist.Normal(m.Param("intercept", dist.Flat()), tau), model.Size(groups))
	mean := level.Gather(autodiff.Const(sample.group)).Add(u.linear(m))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfFlat())), u.response.of(sample.grouped))
}

func TestRegressionsFitInAnyUnits(t *testing.T) {
	var family mctest.Family
	var speed efficiency
	for _, regression := range []struct {
		name    string
		declare func(units, *model.Model)
		want    map[string]mctest.Reference
	}{
		{"linear", linearIn, exactLinear(t)},
		{"logistic", logisticIn, exactLogistic()},
		{"hierarchy", hierarchyIn, exactHierarchy(t)},
	} {
		for name, u := range awkwardUnits {
			if regression.name == "logistic" {
				u.response = unit{1, 0}
			}
			t.Run(regression.name+"/"+name, func(t *testing.T) {
				m := model.New()
				regression.declare(u, m)
				for seed := range seeds(1) {
					tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
					if !assert.NoError(t, err, "seed %d", seed) {
						continue
					}
					draws := map[string][][]float64{}
					for quantity := range regression.want {
						draws[quantity] = chainsOf(t, tr, quantity)
					}
					var fit mctest.Family
					for quantity, want := range regression.want {
						chains := chainsOf(t, tr, quantity)
						for c, chain := range chains {
							for i := range chain {
								chain[i] = u.standardise(quantity, func(name string) float64 { return draws[name][c][i] })
							}
						}
						family.Chains(fmt.Sprintf("%s, seed %d: %s", t.Name(), seed, quantity), chains, want)
						fit.Chains(quantity, chains, want)
					}
					speed.add(t, seed, &fit)
				}
			})
		}
	}
	conclude(t, &family)
	speed.conclude(t)
}
