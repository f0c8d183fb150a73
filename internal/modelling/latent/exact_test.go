package latent_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/model"
)

type expr = model.Expr

// A subject is a model's marginal, beside an evaluator of the joint density that it has no hand in.
type subject struct {
	*target.Marginal
	posterior *target.Posterior
	joint     *target.Evaluator
	integrate bool
}

func newSubject(t *testing.T, m *model.Model, integrate bool) subject {
	t.Helper()
	p, err := target.Of(m, target.Recentred)
	require.NoError(t, err)
	return subject{target.NewMarginal(p.NewEvaluator(), integrate), p, p.NewEvaluator(), integrate}
}

func (s subject) integrated() int { return s.posterior.Dim() - s.Dim() }

func (s subject) logDensity(position []float64) float64 {
	return s.LogDensityGradient(position, make([]float64, len(position)))
}

func (s subject) logJoint(point []float64) float64 {
	return s.joint.LogDensityGradient(point, make([]float64, len(point)))
}

// last returns the value at a point of the model's last variable.
func (s subject) last(point []float64) []float64 {
	size, before := 0, 0
	for _, v := range s.posterior.Variables() {
		size, before = size+v.Size(), size
	}
	values := make([]float64, size)
	s.joint.Record(point, values, make([]float64, len(s.posterior.Priors())))
	return values[before:]
}

// draw returns a point, and the standard normals z from which its integrated effects were made.
func (s subject) draw(position []float64, seed int) (point, z []float64, less float64) {
	z = make([]float64, s.integrated())
	stream.New(1, seed).Normals(z)
	point, less = s.Draw(position, stream.New(1, seed))
	return slices.Clone(point), z, less
}

func normals(r *rand.Rand, n int, sd float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = sd * r.NormFloat64()
	}
	return values
}

func requireClose(t *testing.T, want, got, tolerance float64, what ...any) {
	t.Helper()
	require.False(t, math.IsNaN(want), what...)
	require.InDelta(t, want, got, tolerance*(1+math.Abs(want)), what...)
}

// fourthOrder is a central difference whose error, at this step, is about 1e-12 of the function's size.
var fourthOrder = fd.Formula{
	Stencil:    []fd.Point{{Loc: -2, Coeff: 1. / 12}, {Loc: -1, Coeff: -8. / 12}, {Loc: 1, Coeff: 8. / 12}, {Loc: 2, Coeff: -1. / 12}},
	Derivative: 1,
	Step:       1e-4,
}

func (s subject) requireGradient(t *testing.T, of func([]float64) float64, position []float64) {
	t.Helper()
	gradient := make([]float64, len(position))
	size := 1 + math.Abs(s.LogDensityGradient(position, gradient))
	for i, want := range fd.Gradient(nil, of, position, &fd.Settings{Formula: fourthOrder}) {
		require.InDelta(t, want, gradient[i], 1e-8*(size+math.Abs(want)), "the slope by %s", s.CoordinateName(i))
	}
}

// requireExact checks, at a position, all that makes a marginal right. The map from the position and z
// to a point must be a change of variables under which z is standard normal, and the position has
// the marginal's density:
//
//	log joint(point) + log |det Jacobian| = log marginal(position) − |z|²/2
func (s subject) requireExact(t *testing.T, position []float64) {
	t.Helper()
	dim, free := s.posterior.Dim(), s.Dim()
	marginal, mean := s.logDensity(position), s.Point(position)
	require.InDeltaSlice(t, position, s.Position(mean), 1e-8, "Position inverts Point")
	s.requireGradient(t, s.logDensity, position)

	jacobian := mat.NewDense(dim, dim, nil)
	fd.Jacobian(jacobian.Slice(0, dim, 0, free).(*mat.Dense), func(point, position []float64) {
		copy(point, s.Point(position))
	}, position, &fd.JacobianSettings{Formula: fourthOrder})
	if s.Integrates() {
		jacobian.Slice(0, dim, free, dim).(*mat.Dense).Copy(s.requireGaussian(t, position))
	}
	logDet, _ := mat.LogDet(jacobian)
	requireClose(t, s.logJoint(mean)+logDet, marginal, 1e-8, "the density has the map's Jacobian")
}

// requireGaussian checks that the joint density falls as |z|²/2, both among draws and
// far beyond them. It returns the derivative of a point by z.
func (s subject) requireGaussian(t *testing.T, position []float64) mat.Matrix {
	t.Helper()
	marginal, mean := s.logDensity(position), s.Point(position)
	peak, draws := s.logJoint(mean), s.integrated()+8
	zs, moves := mat.NewDense(draws, s.integrated(), nil), mat.NewDense(draws, len(mean), nil)
	for k := range draws {
		point, z, less := s.draw(position, k)
		zs.SetRow(k, z)
		move := floats.SubTo(moves.RawRowView(k), point, mean)
		if k >= 8 {
			continue
		}
		requireClose(t, s.logJoint(point), marginal-less, 1e-10, "a draw's log density")
		require.InDeltaSlice(t, position, s.Position(point), 1e-8, "a draw leads back to its position")
		for _, far := range []float64{1, -5, 40} {
			got := s.logJoint(floats.AddScaledTo(point, mean, far, move))
			requireClose(t, peak-far*far*floats.Dot(z, z)/2, got, 1e-10, "the joint is quadratic at %v times a draw", far)
		}
	}
	var byZ, fitted mat.Dense
	require.NoError(t, byZ.Solve(zs, moves))
	fitted.Mul(zs, &byZ)
	require.True(t, mat.EqualApprox(moves, &fitted, 1e-9), "a point is affine in z")
	return byZ.T()
}

// requireExactThroughWarmUp checks the first settings, and then fitted ones. It reports whether those differ.
func (s subject) requireExactThroughWarmUp(t *testing.T, r *rand.Rand) (refitted bool) {
	t.Helper()
	const draws = 12
	dim := s.Dim()
	s.requireExact(t, normals(r, dim, 0.4))
	positions := normals(r, draws*dim, 0.4)
	before := s.Point(positions[:dim])
	if !s.Reshape(positions, make([]float64, len(positions)), s.LogDensityGradient, 0) {
		return false
	}
	require.InDeltaSlice(t, before, s.Point(positions[:dim]), 1e-8, "reshaping moves the coordinates of draws, but not their values")
	s.requireExact(t, positions[dim:][:dim])

	resumed := target.NewMarginal(s.posterior.NewEvaluator(), s.integrate)
	require.NoError(t, resumed.Restore(s.Settings()))
	require.Equal(t, s.Point(positions[:dim]), resumed.Point(positions[:dim]))
	return true
}

func (s subject) requireNoAllocation(t *testing.T, r *rand.Rand) {
	t.Helper()
	position, gradient, noise := normals(r, s.Dim(), 0.4), make([]float64, s.Dim()), stream.New(1, 0)
	require.Zero(t, testing.AllocsPerRun(3, func() {
		position[0] += 0.01 // or else the last map is used again
		s.LogDensityGradient(position, gradient)
		s.Draw(position, noise)
	}))
}
