package dist

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Each transform is checked against the numerical determinant in the coordinates
// over which its family's density is defined. Circle is not one to one, and is
// checked by the quadrature of VonMises.
func TestTransformsInvertAndHaveTheirJacobians(t *testing.T) {
	whole := func(x Expr) Expr { return x }
	allButLast := func(x Expr) Expr { return columns(x, 0, -1) }
	strictlyLower := func(x Expr) Expr { return x.Reshape(-1).Gather(lift(belowDiagonal(width(x)))) }
	numbers, vectors := []autodiff.Shape{nil, {3}, {2, 3}}, []autodiff.Shape{{1}, {2}, {6}, {2, 3}, {3, 2}}
	for name, c := range map[string]struct {
		d           Distribution
		shapes      []autodiff.Shape
		coordinates func(Expr) Expr
	}{
		"real":             {Flat(), numbers, whole},
		"lower":            {Pareto(1, 2), numbers, whole},
		"upper":            {Bounded(Flat(), -inf, 3), numbers, whole},
		"interval":         {Bounded(HalfFlat(), -1, 3), numbers, whole},
		"mixed bounds":     {Bounded(Flat(), []float64{-inf, 1, -inf, 2}, []float64{inf, inf, 0, 5}), []autodiff.Shape{{4}}, whole},
		"bounded rows":     {Bounded(GaussianRandomWalk(0, 1, Flat()), []float64{0, -inf}, 4), []autodiff.Shape{{2}, {3, 2}}, whole},
		"circle":           {VonMises(0, 1), numbers, nil},
		"ordered":          {Ordered(Flat()), vectors, whole},
		"ordered above":    {Ordered(Pareto(1, 2)), vectors, whole},
		"ordered below":    {Bounded(Ordered(Flat()), -inf, 3), vectors, whole},
		"ordered interval": {Ordered(Uniform(-1, 3)), vectors, whole},
		"simplex":          {Dirichlet(1), vectors, allButLast},
		"zero sum":         {ZeroSumNormal(1), vectors, whole},
		"correlation":      {LKJCholesky(1), []autodiff.Shape{{1, 1}, {2, 2}, {5, 5}}, strictlyLower},
	} {
		t.Run(name, func(t *testing.T) {
			r, s := rand.New(rand.NewPCG(3, 4)), c.d.Support()
			for _, shape := range c.shapes {
				require.NoError(t, c.d.Fits(shape))
				free := autodiff.Input("free", s.FreeShape(shape)...)
				point := make([]float64, free.Shape().Size())
				for i := range point {
					point[i] = r.NormFloat64()
				}
				at := func(x Expr, point []float64) []float64 {
					return eval(t, autodiff.Substitution{free: lift(point).Reshape(free.Shape()...)}.Apply(x))
				}
				value, logJacobian := s.Constrain(free, shape)
				require.NoError(t, value.Err())
				require.True(t, shape.Equal(value.Shape()))
				assert.True(t, vec.Finite(at(c.d.LogDensity(value).Sum(), point)[0]), "the value is outside the support")
				again, _ := s.Constrain(s.Unconstrain(value), shape)
				assert.InDeltaSlice(t, at(value, point), at(again, point), 1e-12)
				if c.coordinates == nil || len(point) == 0 {
					continue
				}
				assert.InDeltaSlice(t, point, at(s.Unconstrain(value), point), 1e-12)
				coordinates := c.coordinates(value)
				jacobian := mat.NewDense(coordinates.Shape().Size(), len(point), nil)
				fd.Jacobian(jacobian, func(y, x []float64) { copy(y, at(coordinates, x)) }, point, &fd.JacobianSettings{Formula: fd.Central})
				var gram mat.Dense // its root is the volume element, also in a plane
				gram.Mul(jacobian.T(), jacobian)
				assert.InDelta(t, math.Log(mat.Det(&gram))/2, at(logJacobian, point)[0], 1e-7, "%v", shape)
			}
		})
	}
}

func TestCorrelationFactorsAreAlwaysValid(t *testing.T) {
	d, shape := LKJCholesky(2), autodiff.Shape{20, 20}
	free := autodiff.Input("free", 190)
	value, logJacobian := d.Support().Constrain(free, shape)
	program, err := autodiff.Compile(d.LogDensity(value).Add(logJacobian), free)
	require.NoError(t, err)
	e, gradient := program.NewEvaluator(), make([]float64, 190)
	rapid.Check(t, func(t *rapid.T) {
		element := rapid.OneOf(rapid.Float64Range(-3, 3), rapid.SampledFrom([]float64{-3, 3}))
		assert.True(t, vec.Finite(e.Gradient(rapid.SliceOfN(element, 190, 190).Draw(t, "free"), gradient)))
		assert.True(t, vec.Finite(mat.Sum(mat.NewVecDense(190, gradient))))
	})
}
