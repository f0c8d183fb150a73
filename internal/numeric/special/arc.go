package special

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
)

// arcDepth is how far the log of the integrand falls before the rest of an arc is negligible.
const arcDepth = 40

var arcRule = sync.OnceValues(func() (nodes, weights []float64) {
	nodes, weights = make([]float64, 32), make([]float64, 32)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	return nodes, weights
})

// LogArcIntegral returns the log of the integral of exp(kappa·(cos t − 1)) over an arc of at most
// one turn, and its derivatives by from, to and kappa.
func LogArcIntegral(from, to, kappa float64) (logIntegral float64, slopes [3]float64) {
	if !(from <= to && to-from < 3*math.Pi && math.Abs(from) < 1e15 && kappa >= 0) {
		return math.NaN(), slopes
	}
	// The integrand is monotone between multiples of π. Each such piece is taken from its higher end.
	var pieces [][2]float64
	least := math.Inf(1)
	for turn := math.Floor(from / math.Pi); turn*math.Pi < to; turn++ {
		start := math.Abs(math.Remainder(max(from, turn*math.Pi), 2*math.Pi))
		end := math.Abs(math.Remainder(min(to, (turn+1)*math.Pi), 2*math.Pi))
		pieces = append(pieces, [2]float64{min(start, end), max(start, end)})
		least = min(least, start, end)
	}
	if from == to {
		return math.Inf(-1), slopes
	}
	// fall is cos(least) − cos t.
	fall := func(t float64) float64 { return 2 * math.Sin((t+least)/2) * math.Sin((t-least)/2) }
	peak := 2 * math.Pow(math.Sin(least/2), 2)
	negligible := 2 * math.Asin(math.Sqrt(min(1, (peak+arcDepth/kappa)/2)))
	nodes, weights := arcRule()
	mass, moment := 0.0, 0.0
	for _, piece := range pieces {
		length := max(0, min(piece[1], negligible)-piece[0])
		for i, node := range nodes {
			drop := fall(piece[0] + node*length)
			share := length * weights[i] * math.Exp(-kappa*drop)
			mass += share
			moment += share * drop
		}
	}
	edge := func(t float64) float64 { return math.Exp(-kappa*fall(t)) / mass }
	return math.Log(mass) - kappa*peak, [3]float64{-edge(from), edge(to), -peak - moment/mass}
}
