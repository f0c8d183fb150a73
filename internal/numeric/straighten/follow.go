package straighten

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// Knots lie knotSpacing of the leader's sd apart, and at most mostKnots to either side.
	knotSpacing, mostKnots = 0.25, 64
	// A ridge ends where the log density has fallen by ridgeFall.
	ridgeFall = 10
	// Each knot is the top of the density given the leader, to within about topSlope sds, in at most topSteps.
	topSlope, topSteps = 0.1, 20
	// The top may lie above the place that the last knots foretell by a log density of mostSurprise.
	mostSurprise = 2
)

// follow walks along a ridge to both its ends, and returns the curve of the guess's followers. It fails
// on a ridge that turns sharply or doubles back, since a shear would hide the part beyond from a chain.
func follow(guess ridge, s *sample, density Density) (r ridge, ok bool) {
	w, ok := newWalker(guess.leader, s, density)
	if !ok {
		return ridge{}, false
	}
	// The first three knots lie about the draw nearest the middle, and start from the guess.
	distances := slices.Clone(s.x.RawRowView(guess.leader))
	vec.Mul(distances, distances, distances)
	middle := s.positions[slices.Index(distances, slices.Min(distances))*s.dim:][:s.dim]
	var tops []lbfgs.Point
	for k := range leastKnots {
		start := slices.Clone(middle)
		guess.shift(start, -1)
		start[guess.leader] += float64(k-1) * guess.spacing
		guess.shift(start, 1)
		top, _, found := w.climb(start)
		if !found {
			return ridge{}, false
		}
		tops = append(tops, top)
	}
	for range 2 {
		slices.Reverse(tops)
		if tops, ok = w.extend(tops); !ok {
			return ridge{}, false
		}
	}

	r = ridge{leader: guess.leader, first: tops[0].Position[guess.leader], spacing: guess.spacing}
	for _, f := range guess.followers {
		f.heights = make([]float64, len(tops))
		for k, top := range tops {
			f.heights[k] = top.Position[f.coordinate] - middle[f.coordinate]
		}
		r.followers = append(r.followers, f)
	}
	return r, true
}

// A walker finds the top of a density with one coordinate held.
type walker struct {
	cursor  *lbfgs.Cursor
	ascent  *lbfgs.Ascent
	highest float64
}

func newWalker(leader int, s *sample, density Density) (*walker, bool) {
	// The covariance of the other gradients is the mean precision given the leader.
	precision := mat.NewSymDense(s.dim, slices.Clone(s.gg.RawMatrix().Data))
	for i := range s.dim {
		precision.SetSym(i, leader, 0)
	}
	precision.SetSym(leader, leader, 1)
	var factor mat.Cholesky
	var root mat.TriDense
	if !factor.Factorize(precision) || root.InverseTri(factor.RawU()) != nil {
		return nil, false
	}
	var across mat.Dense
	across.Apply(func(i, _ int, x float64) float64 { return x / s.spreads[i] }, &root)
	across.Set(leader, leader, 0)

	cursor := &lbfgs.Cursor{LogDensity: density, At: lbfgs.NewPoint(s.dim), Trial: lbfgs.NewPoint(s.dim)}
	ascent := lbfgs.New(cursor, frame{&across}, s.dim)
	ascent.Limit = func(_, _ []float64) float64 { return math.Inf(1) }
	return &walker{cursor: cursor, ascent: ascent, highest: math.Inf(-1)}, true
}

// extend adds tops after the last until the ridge ends, each from a parabola through the three before.
func (w *walker) extend(tops []lbfgs.Point) ([]lbfgs.Point, bool) {
	for range mostKnots {
		last := tops[len(tops)-leastKnots:]
		start := slices.Clone(last[0].Position)
		for i := range start {
			start[i] += 3 * (last[2].Position[i] - last[1].Position[i])
		}
		top, surprise, found := w.climb(start)
		if !found || surprise > mostSurprise {
			return nil, false
		}
		tops = append(tops, top)
		if top.Log < w.highest-ridgeFall {
			return tops, true
		}
	}
	return nil, false
}

// climb returns the top that a start leads to, and how much higher it is.
func (w *walker) climb(start []float64) (top lbfgs.Point, gain float64, found bool) {
	at := &w.cursor.At
	copy(at.Position, start)
	if !w.cursor.Evaluate(at) {
		return top, 0, false
	}
	began := at.Log
	w.ascent.Restart()
	for step := 0; vec.Dot(w.ascent.Slope, w.ascent.Slope) > topSlope*topSlope; step++ {
		if step == topSteps || !w.ascent.Step().Moved {
			return top, 0, false
		}
	}
	w.highest = max(w.highest, at.Log)
	return lbfgs.Point{Position: slices.Clone(at.Position), Log: at.Log}, at.Log - began, true
}

// A frame moves a position by its matrix times a step.
type frame struct{ *mat.Dense }

func (f frame) Move(dst, step []float64) {
	mat.NewVecDense(len(dst), dst).MulVec(f.Dense, mat.NewVecDense(len(step), step))
}

func (f frame) Slope(dst, gradient []float64) {
	mat.NewVecDense(len(dst), dst).MulVec(f.T(), mat.NewVecDense(len(gradient), gradient))
}
