package torture

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func ridges() []Target {
	turn := cosines(20)
	rotated := turn.of(independentNormals(geometric(20, 0.05, 5)))
	units := independentNormals(geometric(7, 1e-2, 1e4))
	return []Target{
		stiffSum().costly(),
		bare("rotated_scales", 20, rotated, func() []quantity {
			return []quantity{turn.axis("narrow axis", 0, normal(0, 0.05)), turn.axis("wide axis", 19, normal(0, 5)), mahalanobis(20, rotated)}
		}),
		bare("mixed_units", 7, units, func() []quantity {
			return []quantity{coordinate(0, normal(0, 1e-2)), coordinate(6, normal(0, 1e4))}
		}),
		uncentredRegression(),
		sumOfRates(),
	}
}

// stiffSum holds the sum of 200 standard normals to within 0.001 of 0.
func stiffSum() Target {
	const n, sd = 200, 0.001
	return written("stiff_sum", func(m *model.Model) {
		m.Observe("y", dist.Normal(m.Param("z", dist.Normal(0, 1), model.Size(n)).Sum(), sd), []float64{0})
	}, func() []quantity {
		return []quantity{
			element("z[0]", 0, normal(0, math.Sqrt(1-1/(n+sd*sd)))),
			{"sum", floats.Sum, normal(0, 1/math.Sqrt(1.0/n+1/(sd*sd)))},
		}
	})
}

// uncentredRegression has a predictor in kelvins. Under flat priors the coefficients are Student's t.
func uncentredRegression() Target {
	const n = 12
	kelvins, y := tabulate(n, func(i float64) float64 { return 280 + 2*i }), noise(n)
	floats.AddScaled(y, 0.3, kelvins)
	return written("uncentred_regression", func(m *model.Model) {
		a, b, sigma := m.Param("a", dist.Flat()), m.Param("b", dist.Flat()), m.Param("log_sigma", dist.Flat()).Exp()
		m.Observe("y", dist.Normal(a.Add(b.Mul(m.Data("kelvins", kelvins))), sigma), y)
	}, func() []quantity {
		a, b := stat.LinearRegression(kelvins, y, nil, false)
		spread := (n - 1) * stat.Variance(kelvins, nil)
		squares := (n-1)*stat.Variance(y, nil) - b*b*spread
		s := math.Sqrt(squares / (n - 2))
		return []quantity{
			element("a", 0, student(n-2, a, s*math.Sqrt(1.0/n+square(stat.Mean(kelvins, nil))/spread))),
			element("b", 1, student(n-2, b, s/math.Sqrt(spread))),
			{"squares / sigma²", func(x []float64) float64 { return squares * math.Exp(-2*x[2]) }, chiSquared(n - 2)},
		}
	})
}

// sumOfRates sees only signal + background, which is a ridge with a corner on the log scale.
func sumOfRates() Target {
	counts := []float64{43, 38, 51, 40, 46}
	return written("sum_of_rates", func(m *model.Model) {
		signal, background := m.Param("signal", dist.Exponential(0.02)), m.Param("background", dist.Exponential(0.02))
		m.Observe("y", dist.Poisson(signal.Add(background)), counts)
	}, func() []quantity {
		return []quantity{
			{"total", floats.Sum, gamma(2+floats.Sum(counts), 0.02+float64(len(counts)))},
			{"signal's share", func(x []float64) float64 { return x[0] / (x[0] + x[1]) }, uniform(0, 1)},
		}
	})
}

// mismeasured returns a predictor as measured, with an error as large as its spread, and a response.
func mismeasured() (measured, y []float64) {
	exact := noise(15)
	measured, y = whiteNoise(3, 15), whiteNoise(4, 15)
	floats.Add(measured, exact)
	floats.AddScaled(y, 1.5, exact)
	return measured, y
}

// errorsInVariables trades the slope against the scatter. A small sigma ties every exact value to the slope.
func errorsInVariables() Target {
	measured, y := mismeasured()
	return written("errors_in_variables", func(m *model.Model) {
		slope, sigma := m.Param("slope", dist.Normal(0, 3)), m.Param("sigma", dist.HalfNormal(2))
		exact := m.Param("exact", dist.Normal(0, 1), model.Size(len(y)))
		m.Observe("measured", dist.Normal(exact, 1), measured)
		m.Observe("y", dist.Normal(slope.Mul(exact), sigma), y)
	}, func() []quantity {
		n, ww, wy, yy := float64(len(y)), floats.Dot(measured, measured), floats.Dot(measured, y), floats.Dot(y, y)
		slope, sigma := marginals(grid{-8, 8, 800}, grid{0, 8, 800}, func(slope, sigma float64) float64 {
			// Given its measurement w, an exact value is Normal(w/2, √½).
			variance, squares := slope*slope/2+sigma*sigma, yy-slope*wy+slope*slope*ww/4
			return logNormal(slope, 0, 3) + logNormal(sigma, 0, 2) - (n*math.Log(variance)+squares/variance)/2
		})
		return []quantity{element("slope", 0, slope), element("sigma", 1, sigma)}
	})
}

// crossedRidges mixes two oblique ridges, of length 5 and width 0.2, that cross at right angles.
func crossedRidges() Target {
	turn := cosines(4)
	first, second := independentNormals([]float64{5, 0.2, 1, 1}), independentNormals([]float64{0.2, 5, 1, 1})
	return bare("crossed_ridges", 4, turn.of(func(z, gradient []float64) float64 {
		var other [4]float64
		total, share := logAdd(math.Log(0.7)+first(z, gradient), math.Log(0.3)+second(z, other[:]))
		floats.Scale(share, gradient)
		floats.AddScaled(gradient, 1-share, other[:])
		return total
	}), func() []quantity {
		along := func(weight float64) law {
			return mixture(component{weight, 0, 5}, component{1 - weight, 0, 0.2}).law(-40, 40)
		}
		return []quantity{turn.axis("greater ridge", 0, along(0.7)), turn.axis("lesser ridge", 1, along(0.3))}
	})
}
