package diagnostics

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// Unwrap moves each angle by whole turns to within π of their circular mean, and
// returns that mean, which is from −π to π. Figures of the result have no seam at
// ±π. Angles among which one is not finite stay as they are, and give NaN.
func Unwrap(angles []float64) (mean float64) {
	if !vec.AllFinite(angles) {
		return math.NaN()
	}
	mean = stat.CircularMean(angles, nil)
	for i, angle := range angles {
		angles[i] += 2 * math.Pi * math.Round((mean-angle)/(2*math.Pi))
	}
	return mean
}

// describeAngle is describe for draws of an angle, which it unwraps.
func (a *analyser) describeAngle(draws []float64) Row {
	mean := Unwrap(draws)
	row := a.describe(draws)
	row.Angle = true
	if row.SD > 0 {
		row.Mean = mean
	}
	if row.Undefined != nil {
		return row
	}
	// The delta method: the mean's error is that of the mean of sin(θ − mean), over
	// the mean resultant length.
	resultant := 0.0
	for i, angle := range draws {
		sin, cos := math.Sincos(angle - mean)
		a.series[i] = sin
		resultant += cos / float64(len(draws))
	}
	sd := stat.StdDev(a.series, nil)
	row.MCSEMean = sd / math.Sqrt(a.ess(a.series)) / resultant
	return row
}
