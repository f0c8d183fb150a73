package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

var openStores = []string{"Kyoto", "Nara", "Kobe", "Otsu", "Osaka", "Himeji"}

const (
	newStore               = "Uji"
	pastWeeks, futureWeeks = 40, 4
	trueDrift, trueLift    = 0.1, 0.3
)

type sales struct {
	promotion []float64  // 1 in a week with one
	sold      mat.Matrix // stores × weeks
}

// simulateSales gives the new store a last row, in the future only.
func simulateSales() (past, future sales) {
	const weeks = pastWeeks + futureWeeks
	random, stores := rand.New(rand.NewPCG(1, 1)), len(openStores)+1
	promotion, sold := make([]float64, weeks), mat.NewDense(stores, weeks, nil)
	for week := 2; week < weeks; week += 5 {
		promotion[week] = 1
	}
	for store := range stores {
		level := 4.5 + 0.4*random.NormFloat64()
		for week := range weeks {
			sold.Set(store, week, distuv.Poisson{Lambda: math.Exp(level + trueLift*promotion[week]), Src: random}.Rand())
			level += trueDrift * random.NormFloat64()
		}
	}
	return sales{promotion[:pastWeeks], sold.Slice(0, stores-1, 0, pastWeeks)},
		sales{promotion[pastWeeks:], sold.Slice(0, stores, pastWeeks, weeks)}
}
