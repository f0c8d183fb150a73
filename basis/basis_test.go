package basis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/basis"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func at(values ...float64) basis.Expr { return autodiff.Const(values) }

func matrixOf(x basis.Expr) *mat.Dense {
	values := must.Get(x.Eval())
	return mat.NewDense(x.Shape()[0], x.Shape()[1], values)
}

// The values are from scipy.interpolate.BSpline 1.18.1. The first and last rows are its tangents at the ends.
func TestCubicBSplinesMatchSciPy(t *testing.T) {
	got := basis.BSpline(at(0.5, 1, 1.3, 2, 3.7, 6.9, 7, 9), []float64{1, 2, 4.5, 7}, 3)
	assert.InDeltaSlice(t, []float64{
		2.5, -1.5, 0, 0, 0, 0,
		1, 0, 0, 0, 0, 0,
		0.343, 0.589775510204, 0.0659387755102, 0.00128571428571, 0, 0,
		0, 0.510204081633, 0.442176870748, 0.047619047619, 0, 0,
		0, 0.0167183673469, 0.439035918367, 0.465637714286, 0.078608, 0,
		0, 0, 1.33333333333e-05, 0.00233866666667, 0.112912, 0.884736,
		0, 0, 0, 0, 0, 1,
		0, 0, 0, 0, -2.4, 3.4,
	}, must.Get(got.Eval()), 1e-11)
}

func TestLowDegreesAreStepsAndHats(t *testing.T) {
	x, knots := at(-1, 0, 0.3, 0.65, 1), []float64{0, 0.3, 1}
	assert.Equal(t, []float64{1, 0, 1, 0, 0, 1, 0, 1, 0, 1}, must.Get(basis.BSpline(x, knots, 0).Eval()))
	assert.InDeltaSlice(t, []float64{13.0 / 3, -10.0 / 3, 0, 1, 0, 0, 0, 1, 0, 0, 0.5, 0.5, 0, 0, 1}, must.Get(basis.BSpline(x, knots, 1).Eval()), 1e-14)
}

// Without inner knots they are Bernstein's polynomials, in which 1, 0, 0, 0 is (1 − u)³.
func TestASplineOfParametersHasItsGradient(t *testing.T) {
	const start = 1.7e9
	x := autodiff.Input("x", 3)
	curve := basis.BSpline(x, []float64{start, start + 2}, 3).MatMul(at(1, 0, 0, 0))
	gradient := make([]float64, 3)
	value := must.Get(autodiff.Compile(curve.Sum(), x)).NewEvaluator().Gradient([]float64{start - 2, start, start + 1}, gradient)
	assert.InDelta(t, 4+1+0.125, value, 1e-12)
	assert.InDeltaSlice(t, []float64{-1.5, -1.5, -0.375}, gradient, 1e-12)
}

// At a knot, a uniform cubic spline's second derivative is its coefficients' second difference.
func TestPSplineWeightsAreWhitenedSecondDifferences(t *testing.T) {
	const size, h = 9, 1e-3
	knots := floats.Span(make([]float64, size), -3, 5)
	inwards := make([]float64, size)
	for i := range inwards {
		inwards[i] = math.Copysign(h, -knots[i])
	}
	// This one-sided difference is exact for a cubic.
	bend := autodiff.Const(0)
	for k, weight := range []float64{2, -5, 4, -1} {
		bend = bend.Add(basis.PSpline(at(knots...).Add(at(inwards...).Scale(float64(k))), -3, 5, size).Scale(weight / (h * h)))
	}
	gram := matrixOf(bend.T().MatMul(bend))
	gram.Scale(1/gram.At(0, 0), gram)
	assert.InDeltaSlice(t, must.Get(autodiff.Const(1).Broadcast(size).Diag().Eval()), gram.RawMatrix().Data, 1e-5)
}

func TestPSplineSimulatesCurvesOfTheGivenSize(t *testing.T) {
	var family mctest.Family
	for _, size := range []int{2, 40} {
		m := model.New()
		grid := m.Data("x", floats.Span(make([]float64, 200), 10.025, 19.975))
		curve := basis.PSpline(grid, 10, 20, size).MatMul(m.Param("w", dist.Normal(0, 3), model.Size(size)))
		m.Derived("power", curve.Square().Mean())
		tr := must.Get(predict.Prior(t.Context(), m, predict.Options{Draws: 10_000}))
		family.Mean("power", must.Get(tr.Chains("power")), 9, 0)
	}
	assert.NoError(t, family.Err())
}

func TestFourierTermsAndTheirGradientByThePeriod(t *testing.T) {
	const root = math.Sqrt2 / 2
	assert.InDeltaSlice(t, []float64{0, 1, 0, 1, root, root, 1, 0, -1, 0, 0, -1},
		must.Get(basis.Fourier(at(0, 8e9+1, -2), 8, 2).Eval()), 1e-14)

	period, gradient := autodiff.Input("period"), []float64{0}
	program := must.Get(autodiff.Compile(basis.Fourier(at(20), period, 1).At(0, 0), period))
	program.NewEvaluator().Gradient([]float64{7}, gradient)
	assert.InDelta(t, -40*math.Pi/49*math.Cos(40*math.Pi/7), gradient[0], 1e-12)
}

// New rows have their own range and number, or the fitted number, and must not move the curve.
func TestAFitPredictsTheTruthAtNewRows(t *testing.T) {
	truth := func(x float64) float64 { return math.Log(1+x) + 0.5*math.Sin(2*math.Pi*x) + math.Exp(-(x-5)*(x-5)) }
	r := rand.New(rand.NewPCG(1, 1))
	xs, ys := make([]float64, 300), make([]float64, 300)
	for i := range xs {
		xs[i] = 10 * r.Float64()
		ys[i] = truth(xs[i]) + 0.1*r.NormFloat64()
	}
	for name, trend := range map[string]func(m *model.Model, x basis.Expr) basis.Expr{
		"BSpline": func(m *model.Model, x basis.Expr) basis.Expr {
			return basis.BSpline(x, floats.Span(make([]float64, 14), 0, 10), 3).MatMul(m.Param("w", dist.Normal(0, 5), model.Size(16)))
		},
		"PSpline": func(m *model.Model, x basis.Expr) basis.Expr {
			line := m.Param("a", dist.Normal(0, 5)).Add(m.Param("b", dist.Normal(0, 1)).Mul(x))
			return line.Add(basis.PSpline(x, 0, 10, 16).MatMul(m.Param("w", dist.Normal(0, m.Param("tau", dist.HalfNormal(3))), model.Size(16))))
		},
	} {
		m := model.New()
		x := m.Data("x", xs)
		season := basis.Fourier(x, 1, 2).MatMul(m.Param("season", dist.Normal(0, 1), model.Size(4)))
		m.Observe("y", dist.Normal(trend(m, x).Add(season), m.Param("sigma", dist.HalfNormal(1))), ys)
		fit := must.Get(predict.NewFit(m, must.Get(mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 2}))))
		for _, next := range [][]float64{{4.8}, {2.2, 5.1, 7.7}, floats.Span(make([]float64, 300), 4, 6)} {
			p, err := fit.Predict(predict.Options{Draws: 400}, model.Set("x", next))
			require.NoError(t, err, name)
			last := len(next) - 1
			mean, sd := stat.MeanStdDev(must.Get(must.Get(p.Trace(t.Context())).Values(fmt.Sprintf("y_mean[%d]", last))), nil)
			assert.InDelta(t, truth(next[last]), mean, 4*sd, name)
			assert.Less(t, sd, 0.05, name)
		}
		ahead, err := fit.Forecast(predict.Options{Draws: 400}, 1, model.Set("x", []float64{10.2}))
		require.NoError(t, err, name)
		step := must.Get(ahead.Intervals(t.Context(), "y", 0.94))[0]
		assert.InDelta(t, truth(10.2), step.Mean, 4*step.SD, name)
	}
}

func TestRowsOnANamedDimensionCombineByName(t *testing.T) {
	m := model.New()
	week := m.Array("t", []float64{0, 1, 2}, m.Dim("week", []string{"a", "b", "c"}))
	weights := m.Param("w", dist.Normal(0, 1), model.Size(4))
	for _, columns := range []basis.Expr{basis.BSpline(week, []float64{0, 1, 2}, 2), basis.PSpline(week, 0, 2, 4), basis.Fourier(week, 7, 2)} {
		curve := columns.MatMul(weights)
		assert.Equal(t, []string{"week"}, curve.Dims())
	}
}

func TestMistakesSayWhatIsWrong(t *testing.T) {
	x, ends := at(1, 2), []float64{0, 3}
	for want, got := range map[string]basis.Expr{
		"BSpline: the number of knots": basis.BSpline(x, []float64{1}, 3),
		"but 1 follows 1":              basis.BSpline(x, []float64{0, 1, 1}, 3),
		"but +Inf follows 0":           basis.BSpline(x, []float64{0, math.Inf(1)}, 3),
		"the degree must be":           basis.BSpline(x, ends, -1),
		"from 0 to 20, not 900":        basis.BSpline(x, ends, 900),
		"row 1 is NaN":                 basis.BSpline(at(1, math.NaN()), ends, 3),
		"needs a vector, not a scalar": basis.PSpline(autodiff.Const(1), 0, 3, 5),
		"lower must be below upper":    basis.PSpline(x, 3, 0, 5),
		"the size must be":             basis.PSpline(x, 0, 3, math.MaxInt),
		"the order must be":            basis.Fourier(x, 7, 0),
		"above 0, not 0":               basis.Fourier(x, 0, 1),
		"the period must be a scalar":  basis.Fourier(x, x, 1),
	} {
		assert.ErrorContains(t, got.Err(), want)
	}
	assert.Error(t, basis.Fourier(basis.Expr{}, 7, 1).Err())
}
