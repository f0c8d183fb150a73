package integrate

import "github.com/kurumi-mcmc/kurumi/internal/compiler/graph"

// The explicit pair of orders 5 and 4 of Dormand and Prince. Its last stage is at the solution.
var (
	dormandPrinceTimes  = []float64{0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1, 1}
	dormandPrinceStages = [][]float64{
		{},
		{1.0 / 5},
		{3.0 / 40, 9.0 / 40},
		{44.0 / 45, -56.0 / 15, 32.0 / 9},
		{19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
		{9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
		{35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
	}
	dormandPrinceError = []float64{71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40}
)

// dormandPrince returns the states after one step, and an estimate of their errors.
func (s *system) dormandPrince() (next []vector, estimates [][]vector) {
	var k [][]vector
	for stage, weights := range dormandPrinceStages {
		next = s.combine(s.z, weights, k)
		rate := s.rateAt(dormandPrinceTimes[stage], next)
		k = append(k, s.each(func(c, i int) *graph.Node { return s.Mul(s.h, rate[c][i]) }))
	}
	return next, [][]vector{s.combine(nil, dormandPrinceError, k)}
}
