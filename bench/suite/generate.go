package suite

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// eightPoints are eight patients from the diabetes data of Efron, Hastie,
// Johnstone and Tibshirani (2004), as scikit-learn scales them.
func eightPoints() Data {
	return Data{
		"N": 8.0,
		"x": []float64{0.01482, 0.00784, 0.08450, 0.12902, -0.02953, 0.07912, -0.01812, 0.07341},
		"y": []float64{311, 122, 243, 248, 91, 281, 142, 295},
	}
}

// splitMix is SplitMix64. With draws by inversion, the data are the same in any
// language and any release of Go, so the stored references stay valid.
type splitMix uint64

func (s *splitMix) uniform() float64 {
	*s += 0x9E3779B97F4A7C15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return (float64((z^z>>31)>>12) + 0.5) / (1 << 52)
}

func (s *splitMix) normal() float64 { return distuv.UnitNormal.Quantile(s.uniform()) }

// regression makes standard normal columns with pairwise correlation 0.3. The
// response gets each row's predictor, whose weights are spread over [−0.5, 0.5].
func regression(rows, cols int, response func(s *splitMix, predictor float64) float64) Data {
	var s splitMix
	x, y, weights := make([][]float64, rows), make([]float64, rows), floats.Span(make([]float64, cols), -0.5, 0.5)
	for i := range x {
		x[i] = make([]float64, cols)
		for j := range x[i] {
			x[i][j] = math.Sqrt(0.7) * s.normal()
		}
		floats.AddConst(math.Sqrt(0.3)*s.normal(), x[i])
		y[i] = response(&s, floats.Dot(x[i], weights))
	}
	return Data{"N": float64(rows), "K": float64(cols), "X": x, "y": y}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func coin(s *splitMix, predictor float64) float64 {
	return indicator(s.uniform() < 1/(1+math.Exp(0.5-predictor)))
}

func logisticData() Data { return regression(20_000, 20, coin) }

func loopData() Data {
	var x []float64
	d := regression(10_000, 2, func(s *splitMix, predictor float64) float64 {
		x = append(x, predictor)
		return coin(s, predictor)
	})
	return Data{"N": d["N"], "x": x, "y": d["y"]}
}

func robustData() Data {
	return regression(1000, 5, func(s *splitMix, predictor float64) float64 {
		return 1 + predictor + distuv.StudentsT{Nu: 4, Sigma: 0.8}.Quantile(s.uniform())
	})
}

func ordinalData() Data {
	d := regression(1500, 6, func(s *splitMix, predictor float64) float64 {
		latent := predictor + distuv.Logistic{S: 1}.Quantile(s.uniform())
		return 1 + float64(floats.Count(func(cut float64) bool { return cut < latent }, []float64{-1.5, -0.4, 0.5, 2}))
	})
	d["C"] = 5.0
	return d
}

func survivalData() Data {
	var censored []float64
	d := regression(2000, 4, func(s *splitMix, predictor float64) float64 {
		event, end := distuv.Weibull{K: 1.4, Lambda: math.Exp(1 + predictor)}.Quantile(s.uniform()), 8*s.uniform()
		censored = append(censored, indicator(end < event))
		return min(event, end)
	})
	return Data{"N": d["N"], "K": d["K"], "X": d["X"], "time": d["y"], "censored": censored}
}

func countData() Data {
	const groups, dispersion = 50, 3
	effects, source := make([]float64, groups), splitMix(1)
	for j := range effects {
		effects[j] = 1.5 + 0.6*source.normal()
	}
	var group []float64
	d := regression(2000, 3, func(s *splitMix, predictor float64) float64 {
		j := int(groups * s.uniform())
		group = append(group, float64(j+1))
		rate := math.Exp(effects[j]+predictor) * distuv.Gamma{Alpha: dispersion, Beta: dispersion}.Quantile(s.uniform())
		count := 0.0
		for u := s.uniform(); (distuv.Poisson{Lambda: rate}).CDF(count) < u; {
			count++
		}
		return count
	})
	d["J"], d["group"] = float64(groups), group
	return d
}

func volatilityData() Data {
	var s splitMix
	y, h := make([]float64, 500), 0.0
	for t := range y {
		h = 0.95*h + 0.25*s.normal()
		y[t] = math.Exp((h-1)/2) * s.normal()
	}
	return Data{"T": float64(len(y)), "y": y}
}
