package hmc

import (
	"cmp"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/improper"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Distances along a ridge are in units of its width: 1/sd of the gradient.
const (
	// Draws that lie ridgeSign·√dim apart may be on a ridge without end.
	ridgeSign = 10
	// ridgeReach is as far out as rounding still leaves the ridge sharp.
	ridgeReach = 1e13
)

// checkRidge looks for a level ridge along the way that the draws have drifted.
func (s *System) checkRidge(h *drawHistory) error {
	units, way := sumSquares(h.Gradients, s.dim), make([]float64, s.dim)
	for i, squares := range units {
		units[i] = 1 / cmp.Or(math.Sqrt(squares/float64(h.len())), math.Inf(1))
		if units[i] > 0 {
			way[i] = (s.points[0].position[i] - h.Positions[i]) / units[i]
		}
	}
	drifted := vec.Dot(way, way) > ridgeSign*ridgeSign*float64(s.dim)
	if !drifted || !improper.Ridge(s.cursor(), way, units, ridgeReach, 0.5) {
		return nil
	}
	var moving []int
	for i, v := range way {
		if math.Abs(v) > 1e-6 {
			moving = append(moving, i)
		}
	}
	return &ImproperError{Coordinate: moving[0], With: moving[1:]}
}
