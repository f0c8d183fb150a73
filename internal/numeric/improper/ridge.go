package improper

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// A ridge is level if the log density changes by less than ridgeSlack.
	ridgeSlack  = 0.01
	ridgeProbes = 150
)

// Ridge looks near way for a line along which the density does not change at all, as when only the
// sum of two flat parameters matters. Every gradient is at right angles to such a line, so it
// removes from way the gradient at each point where the density has changed.
//
// Way and reach are in the given units, which should be about the ridge's width; a unit of 0 keeps
// a coordinate out. The probes start at the end of way. If the density is level as far as reach,
// Ridge reports true, and way is the line's direction, of length 1. It gives up once a removal
// leaves no more than the share keep of way.
func Ridge(c *lbfgs.Cursor, way, units []float64, reach, keep float64) bool {
	distance := normalise(way)
	if !(distance > 0 && vec.Finite(distance)) {
		return false
	}
	var across [][]float64 // orthonormal
	direction := make([]float64, len(way))
	for range ridgeProbes {
		vec.Mul(direction, way, units)
		switch level := math.Abs(c.Drop(distance, direction)) < ridgeSlack; {
		case level && distance >= reach:
			return true
		case level:
			distance = min(30*distance, reach)
		case !vec.Finite(c.Trial.Log):
			distance /= 5
		default:
			slope := make([]float64, len(way))
			vec.Sub(slope, c.Trial.Gradient, c.At.Gradient)
			vec.Mul(slope, slope, units)
			normalise(slope)
			if remainder(slope, across) < 1e-4 { // what is left is mostly rounding, so begin again
				across = nil
				continue
			}
			across = append(across, slope)
			if !(remainder(way, across) > keep) {
				return false
			}
		}
	}
	return false
}

// remainder takes orthonormal vectors out of v by Gram-Schmidt, done twice to be accurate, and then
// normalises it.
func remainder(v []float64, basis [][]float64) float64 {
	for range 2 {
		for _, b := range basis {
			vec.Axpy(v, -vec.Dot(b, v), b, v)
		}
	}
	return normalise(v)
}

// normalise scales v to length 1, and returns the length that it had.
func normalise(v []float64) float64 {
	length := math.Sqrt(vec.Dot(v, v))
	vec.Scale(v, 1/length, v)
	return length
}
