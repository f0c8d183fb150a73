package reliability_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/model"
)

const firstLevelSD, firstSlopeSD = 10.0, 1.0

// kalman filters y = level + the running sum of slope + noise, where level and slope
// are random walks. The state also keeps a copy of the middle trend, which smooths it.
func kalman(y []float64, levelSD, slopeSD, noise float64) (logLikelihood float64, given moments) {
	const trend, slope, middle = 0, 1, 2
	var mean [3]float64
	var cov [3][3]float64
	add := func(to, from int) {
		mean[to] += mean[from]
		for k := range cov {
			cov[to][k] += cov[from][k]
		}
		for k := range cov {
			cov[k][to] += cov[k][from]
		}
	}
	for i, value := range y {
		levelStep, slopeStep := levelSD, slopeSD
		if i == 0 {
			levelStep, slopeStep = firstLevelSD, firstSlopeSD
		}
		cov[trend][trend] += square(levelStep)
		cov[slope][slope] += square(slopeStep)
		add(trend, slope)
		if i == len(y)/2 {
			add(middle, trend)
		}
		surprise := value - mean[trend]
		variance := cov[trend][trend] + square(noise)
		logLikelihood += logNormal(surprise, 0, math.Sqrt(variance))
		shared := cov[trend]
		for j := range cov {
			mean[j] += shared[j] * surprise / variance
			for k := range cov {
				cov[j][k] -= shared[j] * shared[k] / variance
			}
		}
	}
	return logLikelihood, moments{
		fmt.Sprintf("trend[%d]", len(y)/2): {mean[middle], cov[middle][middle]},
		fmt.Sprintf("trend[%d]", len(y)-1): {mean[trend], cov[trend][trend]},
		fmt.Sprintf("slope[%d]", len(y)-1): {mean[slope], cov[slope][slope]},
	}
}

func TestHierarchyOfRandomWalksMatchesTheKalmanFilter(t *testing.T) {
	skipIfShort(t)
	random := stream.New(1, 0)
	y := make([]float64, 200)
	trend, slope := 5.0, 0.1
	for i := range y {
		slope += 0.02 * random.NormFloat64()
		trend += slope + 0.2*random.NormFloat64()
		y[i] = trend + 0.5*random.NormFloat64()
	}
	scales := []string{"level_sd", "slope_sd", "noise"}
	want := truth{moments: collapsed(func(theta []float64) (float64, moments) {
		logDensity, given := kalman(y, math.Exp(theta[0]), math.Exp(theta[1]), math.Exp(theta[2]))
		for i, name := range scales {
			logDensity += logHalfNormal(theta[i], 1)
			given["sqrt "+name] = [2]float64{math.Exp(theta[i] / 2)}
		}
		return logDensity, given
	}).integrate(t, -2, -4, -1)}

	for _, c := range []struct {
		name string
		walk func(m *model.Model, name string, sd model.Expr, firstSD float64) model.Expr
	}{
		{"centred", func(m *model.Model, name string, sd model.Expr, firstSD float64) model.Expr {
			return m.Param(name, dist.GaussianRandomWalk(0, sd, dist.Normal(0, firstSD)), model.Size(len(y)))
		}},
		{"non-centred", func(m *model.Model, name string, sd model.Expr, firstSD float64) model.Expr {
			first := m.Param(name+"_first", dist.Normal(0, firstSD))
			steps := sd.Mul(m.Param(name+"_z", dist.Normal(0, 1), model.Size(len(y)-1)))
			return m.Derived(name, autodiff.Concat(first, steps).CumSum())
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := model.New()
			level := c.walk(m, "level", m.Param("level_sd", dist.HalfNormal(1)), firstLevelSD)
			slope := c.walk(m, "slope", m.Param("slope_sd", dist.HalfNormal(1)), firstSlopeSD)
			trend := m.Derived("trend", level.Add(slope.CumSum()))
			m.Observe("y", dist.Normal(trend, m.Param("noise", dist.HalfNormal(1))), y)
			want.check(t, m)
		})
	}
}
