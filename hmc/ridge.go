package hmc

import (
	"cmp"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// Distances along a ridge are in units of its width: 1/sd of the gradient.
const (
	// Draws that lie ridgeSign·√dim apart may be on a ridge without end.
	ridgeSign = 10
	// ridgeReach is as far out as rounding still leaves the ridge sharp.
	ridgeReach = 1e13
	// A ridge is level if the log density changes by less than ridgeSlack.
	ridgeSlack  = 0.01
	ridgeProbes = 150
)

// checkRidge looks for a line along which the density does not change at all,
// as when only the sum of two flat parameters matters. Every gradient is at
// right angles to such a line. So it takes the way that the draws have drifted,
// and removes from it the gradient at each point where the density has changed.
func (s *System) checkRidge(h *History) error {
	here, trial := s.points[0], s.points[1]
	units := sumSquares(h.Gradients, s.dim)
	for i, squares := range units {
		units[i] = 1 / cmp.Or(math.Sqrt(squares/float64(h.len())), math.Inf(1))
	}
	way := vec.Aligned(vec.Padded(s.dim))
	for i, unit := range units {
		if unit > 0 {
			way[i] = (here.position[i] - h.Positions[i]) / unit
		}
	}
	distance := normalise(way[:s.dim])
	if !(distance > ridgeSign*math.Sqrt(float64(s.dim)) && vec.Finite(distance)) {
		return nil
	}

	var across matrix
	across.reset(s.dim, 0)
	slope, along := vec.Aligned(len(way)), make([]float64, ridgeProbes)
	remainder := func(v []float64) float64 {
		across.removeFrom(v, along)
		return normalise(v[:s.dim])
	}
	for range ridgeProbes {
		vec.ScaledMul(trial.position[:s.dim], distance, way, units)
		vec.Add(trial.position, trial.position, here.position)
		s.evaluate(trial)
		switch level := math.Abs(trial.logDensity-here.logDensity) < ridgeSlack; {
		case level && distance >= ridgeReach:
			return ridgeError(way)
		case level:
			distance = min(30*distance, ridgeReach)
		case !trial.usable():
			distance /= 5
		default:
			vec.Sub(slope[:s.dim], trial.gradient, here.gradient)
			vec.Mul(slope[:s.dim], slope, units)
			normalise(slope[:s.dim])
			if remainder(slope) < 1e-4 { // what is left is mostly rounding, so begin again
				across.reset(s.dim, 0)
			} else if across.appendColumn(slope); !(remainder(way) > 0.5) {
				return nil
			}
		}
	}
	return nil
}

// normalise scales v to length 1, and returns the length that it had.
func normalise(v []float64) float64 {
	length := math.Sqrt(vec.Dot(v, v))
	vec.Scale(v, 1/length, v)
	return length
}

func ridgeError(way []float64) error {
	var moving []int
	for i, v := range way {
		if math.Abs(v) > 1e-6 {
			moving = append(moving, i)
		}
	}
	return &ImproperError{Coordinate: moving[0], With: moving[1:]}
}
