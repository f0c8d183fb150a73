package dist

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Twelve observations in a 2×3×2 array must behave as they do in twelve rows.
func TestLeadingAxesCountObservations(t *testing.T) {
	const rows = 12
	leading := autodiff.Shape{2, 3, 2}
	folded := func(x Expr) Expr { return x.Reshape(slices.Concat(leading, x.Shape()[1:])...) }
	same := func(t *testing.T, want, got Expr) {
		t.Helper()
		require.NoError(t, ir.Check(ir.Of(got)))
		assert.InDeltaSlice(t, eval(t, want), eval(t, got), 1e-9)
	}
	eachCase(t, func(t *testing.T, c reference) {
		if c.fixed().Rank() == 2 {
			return // a value is one matrix
		}
		varying, limited := perRow[c.Name]
		if !limited {
			varying = len(c.Args)
		}
		var values []float64
		for i := range rows {
			values = append(values, c.Points[i%len(c.Points)].X...)
		}
		x := autodiff.ConstArray(values, append([]int{rows}, c.shape()...)...)
		for _, varying := range []int{0, varying} {
			p := constants(c.Args)
			for i := range varying {
				p[i] = p[i].Broadcast(rows)
			}
			flat := builders[c.Name](p...)
			if flat.Fits(x.Shape()) != nil {
				continue // its arguments cannot differ by row
			}
			args := flat.Args()
			for i, param := range flat.family.Params {
				if batch, _ := param.split(args[i]); len(batch) > 0 {
					args[i] = folded(args[i])
				}
			}
			array := flat.family.New(args...)
			require.NoError(t, array.Check(folded(x), one))
			require.Equal(t, leading, array.LogDensity(folded(x)).Shape())
			same(t, flat.LogDensity(x), array.LogDensity(folded(x)))
			mean, sd := flat.Moments(x)
			arrayMean, arraySD := array.Moments(folded(x))
			same(t, mean.Add(sd), arrayMean.Add(arraySD))
			assert.Equal(t, seededDraw(t, flat, x.Shape()), seededDraw(t, array, folded(x).Shape()))

			if s := array.Support(); !s.Discrete && !s.PointMasses {
				free := s.Unconstrain(folded(x))
				same(t, flat.Support().Unconstrain(x), free)
				want, wantJacobian := flat.Support().Constrain(flat.Support().Unconstrain(x), x.Shape())
				got, jacobian := s.Constrain(free, folded(x).Shape())
				same(t, want, got)
				same(t, wantJacobian, jacobian)
			}
		}
	})
}

// seededDraw returns nil if the distribution has no draws.
func seededDraw(t *testing.T, d Distribution, shape autodiff.Shape) []float64 {
	sampler, err := d.NewSampler(shape)
	if err != nil {
		return nil
	}
	var args []float64
	for _, arg := range d.Args() {
		args = append(args, eval(t, arg)...)
	}
	x := make([]float64, shape.Size())
	require.NoError(t, sampler.Draw(rand.New(rand.NewPCG(1, 1)), x, args))
	return x
}

func TestArgumentsCombineByName(t *testing.T) {
	const geo, week, k, other = autodiff.Named("geo"), autodiff.Named("week"), autodiff.Named("k"), autodiff.Named("other")
	mu, sigma := lift([]int{0, 1}).On(week), lift([]int{1, 2}).On(geo)
	x := autodiff.ConstArray([]float64{1, 2, 3, 4}, 2, 2)
	want := eval(t, Normal(autodiff.ConstArray([]float64{0, 1, 0, 1}, 2, 2), autodiff.ConstArray([]float64{1, 1, 2, 2}, 2, 2)).LogDensity(x))
	assert.Equal(t, want, eval(t, Normal(mu, sigma).LogDensity(x.On(geo, week))))
	assert.Equal(t, want, eval(t, Truncated(Normal(mu, sigma), -inf, inf).LogDensity(x.On(geo, week))))
	assert.ErrorContains(t, Normal(mu, sigma).LogDensity(x.On(geo, k)).Err(), "but the value is on")

	// A covariance's axes pair by position, so one that is not symmetric is still seen.
	cov := autodiff.Input("cov", 2, 2)
	density := MvNormal(mu.On(k), cov.On(k, other)).LogDensity(x.On(geo, k))
	program, err := autodiff.CompileValues([]Expr{density}, cov)
	require.NoError(t, err)
	symmetric := []float64{2, 1, 1, 2}
	want = eval(t, MvNormal([]int{0, 1}, autodiff.ConstArray(symmetric, 2, 2)).LogDensity(x))
	assert.InDeltaSlice(t, want, program.NewEvaluator().Values(symmetric), 1e-12)
	assert.Equal(t, []float64{-inf, -inf}, program.NewEvaluator().Values([]float64{2, 0, 1, 2}))
}
