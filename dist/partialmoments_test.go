package dist

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
)

func TestTruncatedMomentsMatchSums(t *testing.T) {
	for name, c := range map[string]struct {
		d                 Distribution
		lower, upper, far float64
	}{
		"gamma":             {Gamma(2.5, 1.5), 0.5, 3, 0},
		"far gamma":         {Gamma(2, 1), 800, inf, 850},
		"beta":              {Beta(2, 3), -inf, 0.4, 0},
		"lognormal":         {LogNormal(0.3, 0.5), 1, inf, 60},
		"weibull":           {Weibull(2, 3), -inf, 2, 0},
		"weibull's tail":    {Weibull(1.5, 3), 2, inf, 60},
		"student":           {StudentT(30, 1, 2), 0, inf, 60},
		"heavy student":     {StudentT(0.5, 1, 2), -3, 2, 0},
		"poisson":           {Poisson(2.5), 1, inf, 60},
		"two counts":        {PoissonLog(1), -inf, 1, 0},
		"negative binomial": {NegativeBinomial(3, 1.5), 2, 9, 0},
		"binomial":          {Binomial(7, 0.3), 1, inf, 7},
		"inflated":          {ZeroInflated(0.7, Poisson(2)), 0, 3, 0},
		"hurdle":            {ZeroInflated(0.7, Truncated(NegativeBinomialLog(1, 2), 1, inf)), -inf, 4, 0},
	} {
		d := Truncated(c.d, c.lower, c.upper)
		from, to := c.lower, c.upper
		if math.IsInf(from, -1) {
			from = 0
		}
		if math.IsInf(to, 1) {
			to = c.far
		}
		x, weights := make([]float64, 200), make([]float64, 200)
		quad.Legendre{}.FixedLocations(x, weights, from, to)
		if d.Support().Discrete {
			x, weights = nil, nil
			for k := from; k <= to; k++ {
				x, weights = append(x, k), append(weights, 1)
			}
		}
		for i, logDensity := range eval(t, d.LogDensity(lift(x))) {
			weights[i] *= math.Exp(logDensity)
		}
		wantMean, wantSD := stat.PopMeanStdDev(x, weights)
		mean, sd := d.Moments(zero)
		assert.InEpsilon(t, wantMean, eval(t, mean)[0], 1e-7, name)
		assert.InEpsilon(t, wantSD, eval(t, sd)[0], 1e-6, name)
	}
}
