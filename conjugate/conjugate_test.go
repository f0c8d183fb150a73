package conjugate_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/conjugate"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

func eightPoints(t *testing.T) *conjugate.Posterior {
	p, err := conjugate.Fit(serum, progression, conjugate.Options{PriorPrecision: 1, NoisePrecision: 1, Standardize: true})
	require.NoError(t, err)
	return p
}

func TestEightPointsOnBothScales(t *testing.T) {
	p := eightPoints(t)
	assert.InEpsilonSlice(t, []float64{177.940916, 907.384846}, p.Mean(), 1e-6)
	assert.InEpsilonSlice(t, []float64{34.244434, 504.106817}, p.SD(), 1e-6)
	assert.InEpsilon(t, -10833.9279, p.Covariance().At(0, 1), 1e-6)

	standard := p.Standardized()
	assert.InDeltaSlice(t, []float64{0, 0.59999509}, standard.Mean(), 1e-8)
	assert.InEpsilonSlice(t, []float64{1.0 / 3, 1.0 / 3}, standard.SD(), 1e-12)
	assert.InDelta(t, 0, standard.Covariance().At(0, 1), 1e-12)

	centre, err := p.Predict([]float64{mat.Sum(serum) / 8})
	require.NoError(t, err)
	assert.InEpsilon(t, stat.Mean(progression, nil), centre.Line.Mean, 1e-12, "the line passes through the means")
}

func TestRowByRowEndsAtTheSamePosterior(t *testing.T) {
	whole := eightPoints(t)
	p := whole.Prior()
	for i, y := range progression {
		before := p.Mean()
		next, err := p.UpdateRow([]float64{serum.AtVec(i)}, y)
		require.NoError(t, err)
		assert.Equal(t, before, p.Mean())
		assert.Less(t, mat.Det(next.Covariance()), mat.Det(p.Covariance()))
		p = next
	}
	assert.InEpsilonSlice(t, whole.Mean(), p.Mean(), 1e-12)
	assert.True(t, mat.EqualApprox(whole.Covariance(), p.Covariance(), 1e-12))
}

// textbook solves the normal equations, and returns the mean and covariance on the data's scale.
func textbook(t *rapid.T, x *mat.Dense, y []float64, o conjugate.Options) (*mat.VecDense, *mat.Dense, float64) {
	scaleOf := func(v []float64) (centre, unit float64) {
		switch {
		case !o.Standardize:
			return 0, 1
		case o.NoIntercept:
			return 0, math.Sqrt(floats.Dot(v, v) / float64(len(v)))
		}
		return stat.PopMeanStdDev(v, nil)
	}
	_, size := x.Dims()
	centreY, unitY := scaleOf(y)
	back := mat.NewDense(size, size, nil) // scaled x = x back, and coefficients = unitY back w
	back.Set(0, 0, 1)
	for j := range size {
		if j > 0 || o.NoIntercept {
			centre, unit := scaleOf(mat.Col(nil, j, x))
			back.Set(0, j, -centre/unit)
			back.Set(j, j, 1/unit)
		}
	}
	var scaled, precision, inverse, covariance, mean mat.Dense
	scaled.Mul(x, back)
	precision.Mul(scaled.T(), &scaled)
	precision.Scale(o.NoisePrecision, &precision)
	for j := range size {
		precision.Set(j, j, precision.At(j, j)+o.PriorPrecision)
	}
	require.NoError(t, inverse.Inverse(&precision))
	response := mat.NewVecDense(len(y), nil)
	for i := range y {
		response.SetVec(i, o.NoisePrecision*(y[i]-centreY))
	}
	mean.Product(back, &inverse, scaled.T(), response)
	mean.Set(0, 0, mean.At(0, 0)+centreY)
	covariance.Product(back, &inverse, back.T())
	covariance.Scale(unitY*unitY, &covariance)
	return mat.VecDenseCopyOf(mean.ColView(0)), &covariance, unitY * unitY / o.NoisePrecision
}

func TestAgreesWithTheNormalEquations(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, size := rapid.IntRange(4, 12).Draw(t, "rows"), rapid.IntRange(2, 8).Draw(t, "size")
		options := conjugate.Options{
			PriorPrecision: rapid.Float64Range(0.1, 10).Draw(t, "alpha"),
			NoisePrecision: rapid.Float64Range(0.1, 10).Draw(t, "beta"),
			Standardize:    rapid.Bool().Draw(t, "standardize"),
			NoIntercept:    rapid.Bool().Draw(t, "no intercept"),
		}
		random := stream.New(rapid.Uint64().Draw(t, "seed"), 0)
		design, y, first := mat.NewDense(rows, size, nil), make([]float64, rows), 1
		if options.NoIntercept {
			first = 0
		}
		for i := range y {
			y[i] = 5 + 3*random.NormFloat64()
			design.Set(i, 0, 1)
			for j := first; j < size; j++ {
				design.Set(i, j, 2+2*random.NormFloat64())
			}
		}
		p, err := conjugate.Fit(design.Slice(0, rows, first, size), y, options)
		require.NoError(t, err)
		mean, covariance, noise := textbook(t, design, y, options)
		require.InDeltaSlice(t, mean.RawVector().Data, p.Mean(), 1e-9)
		require.True(t, mat.EqualApprox(covariance, p.Covariance(), 1e-9))

		row := design.RowView(0)
		prediction, err := p.Predict(design.RawRowView(0)[first:])
		require.NoError(t, err)
		variance := mat.Inner(row, covariance, row)
		require.InDelta(t, mat.Dot(row, mean), prediction.Observation.Mean, 1e-9)
		require.InEpsilon(t, math.Sqrt(variance), prediction.Line.SD, 1e-9)
		require.InEpsilon(t, math.Sqrt(variance+noise), prediction.Observation.SD, 1e-9)

		normal, ok := distmv.NewNormal(mean.RawVector().Data, mat.NewSymDense(size, covariance.RawMatrix().Data), nil)
		require.True(t, ok)
		log, err := p.LogDensity(design.RawRowView(1))
		require.NoError(t, err)
		require.InEpsilon(t, normal.LogProb(design.RawRowView(1)), log, 1e-8)
	})
}

func TestDrawsHaveThePosteriorsMoments(t *testing.T) {
	const n = 40_000
	p := eightPoints(t)
	draws, err := p.Draws(n, 1)
	require.NoError(t, err)
	require.Len(t, draws, n)
	bound := distuv.UnitNormal.Quantile(1-0.001/2/6) / math.Sqrt(n)
	// The intercept, the slope, and the line at a point that depends on their correlation.
	for _, direction := range [][]float64{{1, 0}, {0, 1}, {1, 0.05}} {
		values := make([]float64, n)
		for i, w := range draws {
			values[i] = floats.Dot(w, direction)
		}
		v := mat.NewVecDense(2, direction)
		sd := math.Sqrt(mat.Inner(v, p.Covariance(), v))
		assert.InDelta(t, floats.Dot(p.Mean(), direction), stat.Mean(values, nil), bound*sd)
		assert.InDelta(t, sd, stat.StdDev(values, nil), bound*sd/math.Sqrt2)
	}
	again, err := p.Draws(5, 1)
	require.NoError(t, err)
	assert.Equal(t, draws[:5], again)
}

func TestInterval(t *testing.T) {
	low, high := conjugate.Estimate{Mean: 1, SD: 2}.Interval(0.95)
	assert.InDelta(t, 1-2*1.959963984540054, low, 1e-12)
	assert.InDelta(t, 1+2*1.959963984540054, high, 1e-12)
	low, _ = conjugate.Estimate{SD: 1}.Interval(94)
	assert.True(t, math.IsNaN(low))
}

func TestInterceptAlone(t *testing.T) {
	p, err := conjugate.New(0, conjugate.Options{PriorPrecision: 1, NoisePrecision: 3})
	require.NoError(t, err)
	p, err = p.UpdateRow(nil, 8)
	require.NoError(t, err)
	assert.InEpsilonSlice(t, []float64{6}, p.Mean(), 1e-14)
	assert.InEpsilonSlice(t, []float64{0.5}, p.SD(), 1e-14)
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadInput(t *testing.T) {
	p, nan := eightPoints(t), math.NaN()
	standard, unit := conjugate.Options{Standardize: true}, conjugate.Options{PriorPrecision: 1, NoisePrecision: 1}
	column := func(x ...float64) mat.Matrix { return mat.NewVecDense(len(x), x) }
	for want, err := range map[string]error{
		"x is nil":                      errorOf(conjugate.Fit((*mat.Dense)(nil), nil, standard)),
		"y: it is empty":                errorOf(conjugate.Fit(&mat.Dense{}, nil, standard)),
		"x has 8 rows but y has 7":      errorOf(conjugate.Fit(serum, progression[1:], standard)),
		"y is NaN in row 1":             errorOf(conjugate.Fit(column(1, 2), []float64{1, nan}, standard)),
		"x is +Inf in row 0, column 0":  errorOf(p.UpdateRow([]float64{math.Inf(1)}, 1)),
		"column 0 of x: it is constant": errorOf(conjugate.Fit(column(0.1, 0.1, 0.1), []float64{1, 2, 3}, standard)),
		"PriorPrecision must be given":  errorOf(conjugate.Fit(serum, progression, conjugate.Options{})),
		"NoisePrecision is -1":          errorOf(conjugate.New(1, conjugate.Options{PriorPrecision: 1, NoisePrecision: -1})),
		"Standardize needs data":        errorOf(conjugate.New(1, standard)),
		"x has -1 columns":              errorOf(conjugate.New(-1, unit)),
		"overflows":                     errorOf(conjugate.Fit(column(1.7e308, 1.7e308), []float64{1, 2}, unit)),
		"x has 2 columns; the fit has":  errorOf(p.UpdateRow([]float64{1, 2}, 1)),
		"x[0] is NaN":                   errorOf(p.Predict([]float64{nan})),
		"coefficients has 1 values":     errorOf(p.LogDensity([]float64{1})),
		"-1 draws":                      errorOf(p.Draws(-1, 0)),
		"did not come from Fit":         errorOf(new(conjugate.Posterior).Predict(nil)),
	} {
		assert.ErrorContains(t, err, want)
	}
}
