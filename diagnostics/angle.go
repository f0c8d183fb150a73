package diagnostics

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
)

// describeAngle is describe for draws of an angle, which it unwraps.
func (a *analyser) describeAngle(angles []float64) Row {
	mean := draws.Unwrap(angles)
	row := a.describe(angles)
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
	for i, angle := range angles {
		sin, cos := math.Sincos(angle - mean)
		a.series[i] = sin
		resultant += cos / float64(len(angles))
	}
	sd := stat.StdDev(a.series, nil)
	row.MCSEMean = sd / math.Sqrt(a.ess(a.series)) / resultant
	return row
}
