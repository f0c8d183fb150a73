package straighten

import (
	"math"
	"slices"
)

// A ridge is a curve that some coordinates follow as one other, the leader, moves. Measuring the
// followers from it is a shear, which keeps volume. The zero value has no followers.
type ridge struct {
	leader int
	// The knots are evenly spaced values of the leader.
	first, spacing float64
	followers      []follower
}

// A follower's curve is a quadratic B-spline with a height for each knot, and straight beyond them.
type follower struct {
	coordinate int
	heights    []float64
	slope      float64 // at the last shift
}

const leastKnots = 3

// shift adds the curve to a position's followers, or takes it away if the sign is -1.
func (r *ridge) shift(position []float64, sign float64) {
	if len(r.followers) == 0 {
		return
	}
	t := (position[r.leader] - r.first) / r.spacing
	knot := 1
	if t > 1 {
		knot = int(min(math.Round(t), float64(len(r.followers[0].heights)-2)))
	}
	t -= float64(knot)
	inside := max(-0.5, min(t, 0.5))
	for k := range r.followers {
		f := &r.followers[k]
		before, here, after := f.heights[knot-1], f.heights[knot], f.heights[knot+1]
		rise, bow := (after-before)/2, before-2*here+after
		slope := rise + bow*inside
		position[f.coordinate] += sign * (here + bow/8 + slope*t - bow*inside*inside/2)
		f.slope = slope / r.spacing
	}
}

// pull turns a gradient at the last shift into the sheared density's, or back if the sign is -1.
func (r *ridge) pull(gradient []float64, sign float64) {
	for _, f := range r.followers {
		gradient[r.leader] += sign * f.slope * gradient[f.coordinate]
	}
}

func (r *ridge) moves(coordinate int) bool {
	return slices.ContainsFunc(r.followers, func(f follower) bool { return f.coordinate == coordinate })
}

func (r *ridge) settings() (settings []float64) {
	if len(r.followers) > 0 {
		settings = []float64{-float64(len(r.followers[0].heights)), float64(r.leader), r.first, r.spacing}
	}
	for _, f := range r.followers {
		settings = append(append(settings, float64(f.coordinate)), f.heights...)
	}
	return settings
}

func restoreRidge(s []float64, dim int) (ridge, error) {
	const head = 4
	isCoordinate := func(x float64) bool { return x >= 0 && x < float64(dim) }
	if len(s) <= head || -s[0] < leastKnots || -s[0] > float64(len(s)) || !isCoordinate(s[1]) || s[3] <= 0 {
		return ridge{}, errSettings
	}
	knots := int(-s[0])
	r := ridge{leader: int(s[1]), first: s[2], spacing: s[3]}
	for f := range slices.Chunk(s[head:], 1+knots) {
		if len(f) <= knots || !isCoordinate(f[0]) || int(f[0]) == r.leader {
			return ridge{}, errSettings
		}
		r.followers = append(r.followers, follower{coordinate: int(f[0]), heights: slices.Clone(f[1:])})
	}
	return r, nil
}
