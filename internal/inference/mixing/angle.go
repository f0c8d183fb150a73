package mixing

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
)

// DescribeAngle is [Analyser.Describe] for draws of an angle, which it unwraps.
func (a *Analyser) DescribeAngle(angles []float64) Figures {
	mean := draws.Unwrap(angles)
	f := a.Describe(angles)
	if f.SD > 0 {
		f.Mean = mean
	}
	if f.Undefined != nil {
		return f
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
	f.MCSEMean = sd / math.Sqrt(a.ESS(a.series)) / resultant
	return f
}
