package reliability_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

type marginal interface {
	Quantile(p float64) float64
	Mean() float64
	Variance() float64
}

func prior(d dist.Distribution) func(*model.Model) {
	return func(m *model.Model) { m.Param("x", d) }
}

// Each target has a quantity x whose marginal is known. Many are close enough to
// normal to tempt a sampler into treating them so.
var targets = []struct {
	name    string
	declare func(*model.Model)
	want    marginal
}{
	{"normal", prior(dist.Normal(0, 1)), distuv.UnitNormal},
	{"slightly skewed", prior(dist.Gamma(30, 1)), distuv.Gamma{Alpha: 30, Beta: 1}},
	{"skewed", prior(dist.Gamma(4, 1)), distuv.Gamma{Alpha: 4, Beta: 1}},
	{"very skewed", prior(dist.Gamma(0.5, 1)), distuv.Gamma{Alpha: 0.5, Beta: 1}},
	{"Gumbel", prior(dist.Gumbel(0, 1)), distuv.GumbelRight{Beta: 1}},
	{"Laplace", prior(dist.Laplace(0, 1)), distuv.Laplace{Scale: 1}},
	{"two bounds", prior(dist.Beta(0.5, 3)), distuv.Beta{Alpha: 0.5, Beta: 3}},
	{"t with 20", prior(dist.StudentT(20, 0, 1)), distuv.StudentsT{Sigma: 1, Nu: 20}},
	{"t with 8", prior(dist.StudentT(8, 0, 1)), distuv.StudentsT{Sigma: 1, Nu: 8}},
	{"t with 3", prior(dist.StudentT(3, 0, 1)), distuv.StudentsT{Sigma: 1, Nu: 3}},
	{"radius of 10 normals", func(m *model.Model) {
		m.Derived("x", m.Param("z", dist.Normal(0, 1), model.Size(10)).Square().Sum())
	}, distuv.ChiSquared{K: 10}},
	{"sum of 5 skewed", func(m *model.Model) {
		m.Derived("x", m.Param("z", dist.Gamma(10, 1), model.Size(5)).Sum())
	}, distuv.Gamma{Alpha: 50, Beta: 1}},
	{"one t among normals", func(m *model.Model) {
		m.Param("z", dist.Normal(0, 1), model.Size(8))
		m.Param("x", dist.StudentT(5, 0, 1))
	}, distuv.StudentsT{Sigma: 1, Nu: 5}},
	{"bent", func(m *model.Model) {
		m.Param("y", dist.Normal(m.Param("x", dist.Normal(0, 1)).Square().Scale(0.2), 1))
	}, distuv.UnitNormal},
	{"funnel", func(m *model.Model) {
		m.Param("z", dist.Normal(0, m.Param("x", dist.Normal(0, 3)).Scale(0.5).Exp()), model.Size(9))
	}, distuv.Normal{Sigma: 3}},
	// Nine rows and flat priors leave the mean with a t posterior.
	{"mean of few rows", func(m *model.Model) {
		m.Observe("y", dist.Normal(m.Param("x", dist.Flat()), m.Param("log_sigma", dist.Flat()).Exp()), []float64{-4, -3, -2, -1, 0, 1, 2, 3, 4})
	}, distuv.StudentsT{Sigma: math.Sqrt(60.0 / 8 / 9), Nu: 8}},
}

// A statistic is a function of x whose mean is known.
type statistic struct {
	name string
	of   func(x float64) float64
	want float64
}

func statistics(of marginal, tails []float64) []statistic {
	mean := of.Mean()
	all := []statistic{{"mean", func(x float64) float64 { return x }, mean}}
	// A variance has a standard error only if the fourth moment is finite, and a good
	// one only if the eighth is.
	if t, ok := of.(distuv.StudentsT); !ok || t.Nu >= 8 {
		all = append(all, statistic{"variance", func(x float64) float64 { return (x - mean) * (x - mean) }, of.Variance()})
	}
	for _, tail := range tails {
		for side, p := range map[float64]float64{-1: tail, 1: 1 - tail} {
			quantile := of.Quantile(p)
			all = append(all, statistic{fmt.Sprintf("share beyond the %v quantile", p), func(x float64) float64 {
				if side*(x-quantile) > 0 {
					return 1
				}
				return 0
			}, tail})
		}
	}
	return all
}

// Standard errors come from the spread between independent runs, so they owe
// nothing to an estimate of the effective sample size.
func TestPooledSeedsShowNoBiasInMomentsOrTails(t *testing.T) {
	tails := []float64{0.25, 0.05}
	if *seedsFlag >= 1000 {
		tails = append(tails, 0.01, 0.001)
	}
	var family mctest.Family
	for i, target := range targets {
		if testing.Short() && i%8 != 1 {
			continue
		}
		t.Run(target.name, func(t *testing.T) {
			m, all := build(target.declare), statistics(target.want, tails)
			means := make([][]float64, len(all))
			for seed := range seeds(16) {
				tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
				assert.NoError(t, err, "seed %d", seed)
				for _, chain := range chainsOf(t, tr, "x") {
					for i, s := range all {
						sum := 0.0
						for _, x := range chain {
							sum += s.of(x)
						}
						means[i] = append(means[i], sum/float64(len(chain)))
					}
				}
			}
			for i, s := range all {
				mean, sd := stat.MeanStdDev(means[i], nil)
				se := sd / math.Sqrt(float64(len(means[i])))
				t.Logf("%s: %.5g, want %.5g (%+.1f standard errors of %.2g)", s.name, mean, s.want, (mean-s.want)/se, se)
				family.Estimate(target.name+": "+s.name, mean, se, s.want, 0)
			}
		})
	}
	conclude(t, &family)
}
