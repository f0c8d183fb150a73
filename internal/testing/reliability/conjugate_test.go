package reliability_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// These hierarchies are not normal, but their groups integrate out in closed form.
// The groups differ little, so the data allow any large concentration.

const concentrationMu, concentrationSigma = 2, 1.5

func concentration(m *model.Model) model.Expr {
	return m.Param("concentration", dist.LogNormal(concentrationMu, concentrationSigma))
}

// withAndWithoutData runs a test twice. The reference multiplies its data by weight, which is 1 or 0.
func withAndWithoutData(t *testing.T, test func(t *testing.T, weight float64)) {
	skipIfShort(t)
	t.Run("with data", func(t *testing.T) { test(t, 1) })
	t.Run("without data", func(t *testing.T) { test(t, 0) })
}

// logRising is log Γ(a + n) − log Γ(a).
func logRising(a, n float64) float64 {
	after, _ := math.Lgamma(a + n)
	before, _ := math.Lgamma(a)
	return after - before
}

func betaMoments(a, b float64) [2]float64 {
	beta := distuv.Beta{Alpha: a, Beta: b}
	return [2]float64{beta.Mean(), beta.Variance()}
}

func TestHierarchyOfGammas(t *testing.T) {
	exposures := []float64{2, 5, 1, 8, 3, 4, 10, 2, 6, 1, 7, 3}
	counts := []float64{9, 12, 1, 31, 6, 14, 24, 8, 21, 2, 15, 11}
	withAndWithoutData(t, func(t *testing.T, weight float64) {
		m := model.New()
		shape := concentration(m)
		mean := m.Param("mean", dist.LogNormal(1, 0.5))
		rate := m.Param("rate", dist.Gamma(shape, shape.Div(mean)), model.Size(len(counts)))
		if weight > 0 {
			m.Observe("y", dist.Poisson(rate.Mul(m.Data("exposure", exposures))), counts)
		}
		truth{moments: collapsed(func(theta []float64) (float64, moments) {
			a := math.Exp(theta[0])
			b := a / math.Exp(theta[1])
			logDensity := logNormal(theta[0], concentrationMu, concentrationSigma) + logNormal(theta[1], 1, 0.5)
			for i, count := range counts {
				logDensity += weight * (logRising(a, count) + a*math.Log(b) - (a+count)*math.Log(b+exposures[i]))
			}
			a += weight * counts[0]
			b += weight * exposures[0]
			root := math.Exp(logRising(a, 0.5)) / math.Sqrt(b)
			return logDensity, moments{"log concentration": {theta[0]}, "log mean": {theta[1]}, "sqrt rate[0]": {root, a/b - root*root}}
		}).integrate(t, 2, 1)}.check(t, m)
	})
}

func TestHierarchyOfBetas(t *testing.T) {
	trials := []float64{20, 45, 12, 30, 18, 60, 25, 10, 40, 15, 35, 22}
	hits := []float64{9, 12, 2, 11, 4, 21, 5, 4, 15, 3, 8, 8}
	withAndWithoutData(t, func(t *testing.T, weight float64) {
		m := model.New()
		size := concentration(m)
		mean := m.Param("mean", dist.Beta(4, 4))
		p := m.Param("p", dist.Beta(size.Mul(mean), size.Mul(mean.Neg().Shift(1))), model.Size(len(hits)))
		if weight > 0 {
			m.Observe("y", dist.Binomial(trials, p), hits)
		}
		truth{moments: collapsed(func(theta []float64) (float64, moments) {
			mean := 1 / (1 + math.Exp(-theta[1]))
			a := math.Exp(theta[0]) * mean
			b := math.Exp(theta[0]) - a
			logDensity := logNormal(theta[0], concentrationMu, concentrationSigma) + 4*math.Log(mean*(1-mean))
			for i, n := range trials {
				logDensity += weight * (logRising(a, hits[i]) + logRising(b, n-hits[i]) - logRising(a+b, n))
			}
			first := betaMoments(a+weight*hits[0], b+weight*(trials[0]-hits[0]))
			return logDensity, moments{"log concentration": {theta[0]}, "mean": {mean}, "p[0]": first}
		}).integrate(t, 2, 0)}.check(t, m)
	})
}

func TestHierarchyOfDirichlets(t *testing.T) {
	const groups, total = 8, 20
	counts := mat.NewDense(groups, 3, []float64{13, 4, 3, 9, 7, 4, 11, 5, 4, 7, 8, 5, 10, 8, 2, 12, 6, 2, 8, 5, 7, 10, 6, 4})
	withAndWithoutData(t, func(t *testing.T, weight float64) {
		m := model.New()
		size := concentration(m)
		mean := m.Param("mean", dist.Dirichlet(4), model.Size(3))
		p := m.Param("p", dist.Dirichlet(size.Mul(mean)), model.Size(groups, 3))
		if weight > 0 {
			m.ObserveMatrix("y", dist.Multinomial(total, p), counts)
		}
		truth{moments: collapsed(func(theta []float64) (float64, moments) {
			size := math.Exp(theta[0])
			mean := []float64{1, math.Exp(theta[1]), math.Exp(theta[2])}
			floats.Scale(1/floats.Sum(mean), mean)
			logDensity := logNormal(theta[0], concentrationMu, concentrationSigma) + 4*math.Log(floats.Prod(mean))
			for i := range groups {
				logDensity -= weight * logRising(size, total)
				for k, share := range mean {
					logDensity += weight * logRising(size*share, counts.At(i, k))
				}
			}
			a := size*mean[0] + weight*counts.At(0, 0)
			first := betaMoments(a, size+weight*total-a)
			return logDensity, moments{"log concentration": {theta[0]}, "mean[0]": {mean[0]}, "mean[2]": {mean[2]}, "p[0,0]": first}
		}).integrate(t, 2, 0, 0)}.check(t, m)
	})
}

func TestHierarchyOfTruncatedNormals(t *testing.T) {
	y := []float64{-0.6, 2.3, 0.9, 1.4, -0.1, 3.1, 0.4, 1.8, 0.7, 1.2, -0.9, 2.0}
	withAndWithoutData(t, func(t *testing.T, weight float64) {
		m := model.New()
		tau := m.Param("tau", dist.HalfNormal(1))
		mu := m.Param("mu", dist.LogNormal(0, 0.5))
		effect := m.Param("effect", dist.Truncated(dist.Normal(mu, tau), 0, math.Inf(1)), model.Size(len(y)))
		if weight > 0 {
			m.Observe("y", dist.Normal(effect, 1), y)
		}
		truth{moments: collapsed(func(theta []float64) (float64, moments) {
			tau := math.Exp(theta[0])
			mu := math.Exp(theta[1])
			// Given its datum, an effect is Normal(centre, sd), truncated at 0.
			sd := 1 / math.Sqrt(1/square(tau)+weight)
			centre := func(value float64) float64 { return square(sd) * (mu/square(tau) + weight*value) }
			unit := distuv.UnitNormal
			logDensity := logHalfNormal(theta[0], 1) + logNormal(theta[1], 0, 0.5)
			for _, value := range y {
				logDensity += weight * (logNormal(value, mu, math.Hypot(tau, 1)) + math.Log(unit.CDF(centre(value)/sd)/unit.CDF(mu/tau)))
			}
			z := centre(y[0]) / sd
			hazard := unit.Prob(z) / unit.CDF(z)
			first := [2]float64{sd * (z + hazard), square(sd) * (1 - hazard*(z+hazard))}
			return logDensity, moments{"sqrt tau": {math.Sqrt(tau)}, "log mu": {theta[1]}, "effect[0]": first}
		}).integrate(t, 0, 0)}.check(t, m)
	})
}
