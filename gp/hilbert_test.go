package gp_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// sineCovariance returns the approximation's covariance among points, from its gradients by z.
func sineCovariance(k gp.Kernel, x gp.Expr, sides ...gp.Side) []float64 {
	m := model.New()
	values := gp.Process{Kernel: k}.HilbertSpace(m, "z", sides...)(x)
	z := must.Get(m.Definition()).Sites[0].Value
	var rows []gp.Expr
	for i := range x.Shape()[0] {
		gradient := make([]float64, z.Shape().Size())
		must.Get(autodiff.Compile(values.At(i), z)).NewEvaluator().Gradient(make([]float64, len(gradient)), gradient)
		rows = append(rows, autodiff.Const(gradient))
	}
	factor := autodiff.Stack(rows...)
	return must.Get(factor.MatMul(factor.T()).Eval())
}

// The first three keep to the advice of Side. Kernels are tested against their formulas elsewhere.
func TestSinesHaveTheKernelsCovariance(t *testing.T) {
	line := autodiff.Const([]float64{1, 1.2, 2.5, 5})
	plane := autodiff.ConstArray([]float64{1, 0, 1.3, 0.5, 2, -1}, 3, 2)
	lengths := []float64{0.5, 2}
	for name, c := range map[string]struct {
		kernel gp.Kernel
		points gp.Expr
		sides  []gp.Side
		error  float64 // as a share of the variance
	}{
		"squared exponential": {gp.SquaredExponential(2, 0.5), line, []gp.Side{{Lower: 0, Upper: 6, Size: 18}}, 0.001},
		"Matérn 5/2":          {gp.Matern52(2, 0.5), line, []gp.Side{{Lower: 0, Upper: 6, Size: 36}}, 0.01},
		"Matérn 3/2":          {gp.Matern32(2, 0.5), line, []gp.Side{{Lower: 0, Upper: 6, Size: 36}}, 0.011},
		"Matérn 1/2":          {gp.Matern12(2, 0.5), line, []gp.Side{{Lower: -2, Upper: 8, Size: 5000}}, 0.001},
		"a scaled sum":        {gp.SquaredExponential(1, 0.3).Add(gp.Matern52(3, 1)).Scale(autodiff.Const(0.5)), line, []gp.Side{{Lower: -6, Upper: 12, Size: 500}}, 1e-6},
		"a plane":             {gp.SquaredExponential(2, lengths), plane, []gp.Side{{Lower: -1, Upper: 4, Size: 25}, {Lower: -9, Upper: 9, Size: 22}}, 1e-9},
		"a rough plane":       {gp.Matern32(2, lengths), plane, []gp.Side{{Lower: -1, Upper: 4, Size: 70}, {Lower: -9, Upper: 9, Size: 60}}, 0.001},
	} {
		want := must.Get(c.kernel.Covariance(c.points).Eval())
		assert.InDeltaSlice(t, want, sineCovariance(c.kernel, c.points, c.sides...), c.error*want[0], name)
	}
}

func TestSinesPredictAsTheExactProcessDoes(t *testing.T) {
	xs := floats.Span(make([]float64, 25), 0, 6)
	ys := must.Get(autodiff.Const(xs).Sin().Shift(2).Eval())
	next := []float64{2.1, 6.8}
	process := func(m *model.Model) gp.Process {
		return gp.Process{
			Kernel: gp.SquaredExponential(m.Param("amplitude", dist.LogNormal(0, 0.3)), m.Param("length", dist.LogNormal(0, 0.2))),
			Mean:   func(gp.Expr) gp.Expr { return autodiff.Const(2) },
		}
	}
	noise := autodiff.Const(0.4)
	exact := model.New()
	exact.Derived("f", process(exact).Marginal(exact, "y", exact.Data("x", xs), noise, ys).Predict(autodiff.Const(next)).Draw(exact, "z"))
	want := diagnostics.Summarize(must.Get(mcmc.Sample(t.Context(), exact, mcmc.Options{Chains: 2})))

	m := model.New()
	f := process(m).HilbertSpace(m, "z", gp.Side{Lower: -4, Upper: 11, Size: 35})
	m.Observe("y", dist.Normal(m.Derived("f", f(m.Data("x", xs))), noise), ys)
	tr := must.Get(mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 2}))
	fit := must.Get(predict.NewFit(m, tr))
	predicted := must.Get(must.Get(fit.Predict(predict.Options{}, model.Set("x", next))).Trace(t.Context()))
	var family mctest.Family
	for name, draws := range map[string]*trace.Trace{"amplitude": tr, "length": tr, "f[0]": predicted, "f[1]": predicted} {
		row := must.Get(want.Row(name))
		family.Trace(draws, name, mctest.Reference{Mean: row.Mean, SD: row.SD, MCSEMean: row.MCSEMean, MCSESD: row.MCSESD})
	}
	// The amplitude is LogNormal(0, 0.3), so its square has the mean exp(0.18).
	family.Trace(must.Get(predict.Prior(t.Context(), m, predict.Options{})), "f[12]", mctest.Reference{Mean: 2, SD: math.Exp(0.09)})
	require.NoError(t, family.Err())

	_, err := fit.Predict(predict.Options{}, model.Set("x", []float64{3, 12}))
	assert.ErrorContains(t, err, "row 1 has 12, outside the side from -4 to 11")
}

func TestWeightsAreNonCentredAndSurviveUnderflow(t *testing.T) {
	m := model.New()
	k := gp.SquaredExponential(m.Param("amplitude", dist.HalfNormal(1)), m.Param("length", dist.HalfNormal(1)))
	f := gp.Process{Kernel: k}.HilbertSpace(m, "z", gp.Side{Lower: -1, Upper: 1, Size: 50})
	m.Observe("y", dist.Normal(f(m.Data("x", []float64{0.1, 0.3})), 1), []float64{1, 2})
	p := must.Get(target.Of(m, target.Plain))
	assert.True(t, p.Priors()[2].NonCentred)

	position, gradient := slices.Repeat([]float64{1}, p.Dim()), make([]float64, p.Dim())
	p.NewEvaluator().LogDensityGradient(position, gradient) // the last sine's variance is exp(−22,000)
	assert.Equal(t, -1.0, gradient[p.Dim()-1])
	assert.False(t, floats.HasNaN(gradient))
}

func TestHilbertSpaceMistakes(t *testing.T) {
	k, side := gp.Matern32(1, 1), gp.Side{Lower: 0, Upper: 1, Size: 300}
	try := func(k gp.Kernel, sides ...gp.Side) error {
		return gp.Process{Kernel: k}.HilbertSpace(model.New(), "z", sides...)(autodiff.Const([]float64{0.5})).Err()
	}
	assert.ErrorContains(t, try(k.Add(gp.Periodic(1, 1, 7)), side), "no spectral density")
	assert.ErrorContains(t, try(k.Mul(k), side), "no spectral density")
	assert.ErrorContains(t, try(gp.Kernel{}, side), "before it was given a value")
	assert.ErrorContains(t, try(gp.Matern32(1, -1), side), "the length scale must be")
	assert.ErrorContains(t, try(gp.Matern32(1, []float64{1, 2}), side), "one element for each column")
	assert.ErrorContains(t, try(k), "needs a Side")
	assert.ErrorContains(t, try(k, side, gp.Side{Upper: 1, Size: 2}), "which have 1, and has 2")
	assert.ErrorContains(t, try(k, side, side), "their product at most")
	assert.ErrorContains(t, try(k, gp.Side{Size: 2}), "from 0 to 0")
	assert.ErrorContains(t, gp.Process{Kernel: k}.HilbertSpace(nil, "z", side)(autodiff.Const(0)).Err(), "model is nil")
}
