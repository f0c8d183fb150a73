package conjugate

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Prediction is what the posterior says about y at one row of predictors.
type Prediction struct {
	// Line is the mean of y there. It is uncertain because the coefficients are.
	Line Estimate `json:"line"`
	// Observation is a new y there, which has the noise as well.
	Observation Estimate `json:"observation"`
}

// An Estimate is a normal distribution.
type Estimate struct {
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
}

// Interval returns the central interval that holds the given probability, such as 0.94.
// Both ends are NaN unless the probability is in [0, 1].
func (e Estimate) Interval(probability float64) (low, high float64) {
	if !(probability >= 0 && probability <= 1) {
		return math.NaN(), math.NaN()
	}
	reach := -e.SD * mathext.NormalQuantile((1-probability)/2)
	return e.Mean - reach, e.Mean + reach
}

// Predict returns the prediction at x, which has one value for each column.
func (p *Posterior) Predict(x []float64) (Prediction, error) {
	if p.empty() {
		return Prediction{}, errNoFit
	}
	if err := checkVector("x", x, len(p.design.columns)); err != nil {
		return Prediction{}, err
	}
	row := make([]float64, len(p.mean))
	p.design.predictors(row, x)
	y := p.design.response
	mean := y.centre + y.unit*floats.Dot(row, p.mean)
	sd := y.unit * p.factor.spread(row)
	if !vec.Finite(mean) || !vec.Finite(sd) {
		return Prediction{}, errOverflow
	}
	return Prediction{
		Line:        Estimate{mean, sd},
		Observation: Estimate{mean, math.Hypot(sd, y.unit/p.rowWeight)},
	}, nil
}
