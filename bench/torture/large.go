package torture

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

func large() []Target {
	scales := independentNormals(geometric(10000, 0.3, 3))
	wide := mixture(component{0.9, 0, 1}, component{0.1, 0, 20})
	return []Target{
		bare("normal_10000", 10000, scales, func() []quantity {
			return []quantity{coordinate(0, normal(0, 0.3)), coordinate(9999, normal(0, 3)), mahalanobis(10000, scales)}
		}).costly(),
		bare("wide_tail_among_2000", 2000, amongNormals(1234, wide), func() []quantity {
			return []quantity{coordinate(1234, wide.law(-160, 160)), coordinate(0, normal(0, 1))}
		}).costly(),
		autoregression("autoregression_1000", 1000, 0.9).costly(),
		manyGroups().centred("hierarchy_1000").costly(),
	}
}

// autoregression is a stationary AR(1) series of unit variance.
func autoregression(name string, n int, rho float64) Target {
	d := func(x, gradient []float64) float64 {
		total := standardNormal(x[:1], gradient[:1])
		for t := 1; t < n; t++ {
			step := x[t] - rho*x[t-1]
			gradient[t] = -step / (1 - rho*rho)
			gradient[t-1] -= rho * gradient[t]
			total += step * gradient[t] / 2
		}
		return total
	}
	return bare(name, n, d, func() []quantity {
		variance := float64(n)
		for lag := 1; lag < n; lag++ {
			variance += 2 * float64(n-lag) * math.Pow(rho, float64(lag))
		}
		return []quantity{coordinate(n/2, normal(0, 1)), {"sum", floats.Sum, normal(0, math.Sqrt(variance))}, mahalanobis(n, d)}
	})
}

// manyGroups has means near Normal(1, 0.7), each measured with an error of 0.5 to 2.
func manyGroups() hierarchy {
	h := hierarchy{noise(1000), tabulate(1000, func(i float64) float64 { return 0.5 + math.Mod(i, 4)/2 })}
	for i, se := range h.se {
		h.y[i] = 1 + h.y[i]*math.Hypot(0.7, se)
	}
	return h
}
