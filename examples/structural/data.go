package main

import (
	"math"
	"math/rand/v2"
)

// history holds the recorded demand, with NaN in a gap, and the demand that came after.
type history struct{ recorded, future []float64 }

func simulateDemand() history {
	const quarters, horizon, gapFrom, gapTo = 80, 12, 36, 46
	r := rand.New(rand.NewPCG(1, 2))
	level, slope, seasons := 50.0, 0.3, [3]float64{4, -1, -5}
	demand := make([]float64, quarters+horizon)
	for t := range demand {
		demand[t] = level + seasons[0] + r.NormFloat64()
		if gapFrom <= t && t < gapTo {
			demand[t] = math.NaN()
		}
		level += slope + 0.5*r.NormFloat64()
		slope += 0.08 * r.NormFloat64()
		seasons = [3]float64{0.3*r.NormFloat64() - seasons[0] - seasons[1] - seasons[2], seasons[0], seasons[1]}
	}
	return history{demand[:quarters], demand[quarters:]}
}
