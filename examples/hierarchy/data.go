package main

import "math/rand/v2"

var (
	cityNames  = []string{"Tokyo", "Osaka", "Nagoya", "Sapporo", "Fukuoka", "Kyoto", "Sendai", "Naha"}
	flatCounts = []int{60, 40, 25, 20, 15, 10, 5, 2}
	trueLevels = []float64{4.9, 4.5, 4.4, 4.0, 4.2, 4.5, 4.1, 4.3}
	trueSlopes = []float64{1.0, 0.8, 0.7, 0.5, 0.8, 0.9, 0.6, 0.7}
)

const trueSigma = 0.25

// flats holds a row for each flat. Areas are relative to a typical one.
type flats struct {
	city             []int
	logArea, logRent []float64
}

func simulateFlats() flats {
	var data flats
	random := rand.New(rand.NewPCG(1, 1))
	for city, count := range flatCounts {
		for range count {
			logArea := 0.5 * random.NormFloat64()
			data.city = append(data.city, city)
			data.logArea = append(data.logArea, logArea)
			data.logRent = append(data.logRent, trueLevels[city]+trueSlopes[city]*logArea+trueSigma*random.NormFloat64())
		}
	}
	return data
}
