package torture

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A curve is y ~ Normal(height·shape(place), 1), with height ~ Normal(0, 3) and a uniform place.
type curve struct {
	y     []float64
	shape func(place float64) []float64
}

// given returns the normal posterior of the height, and log p(y | place) up to a constant.
func (c curve) given(place float64) (mean, sd, evidence float64) {
	shape := c.shape(place)
	precision, weighted := 1.0/9+floats.Dot(shape, shape), floats.Dot(shape, c.y)
	return weighted / precision, 1 / math.Sqrt(precision), (weighted*weighted/precision - math.Log(precision)) / 2
}

// watch takes x[0] for the place, which spans the rows, and x[1] for the height.
func (c curve) watch(place, height string) []quantity {
	truth := integrated(0, float64(len(c.y)-1), func(at float64) float64 {
		_, _, evidence := c.given(at)
		return evidence
	})
	standardised := func(x []float64) float64 {
		mean, sd, _ := c.given(x[0])
		return (x[1] - mean) / sd
	}
	return []quantity{element(place, 0, truth), {"standardised " + height, standardised, normal(0, 1)}}
}

// rows returns the row numbers, which are the curve's predictor.
func (c curve) rows() []float64 { return tabulate(len(c.y), func(i float64) float64 { return i }) }
