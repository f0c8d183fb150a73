package hmc

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// normal is a centred normal density with a given precision.
type normal struct{ precision mat.Matrix }

func (n normal) LogDensityGradient(position, gradient []float64) float64 {
	x, g := mat.NewVecDense(len(position), position), mat.NewVecDense(len(position), gradient)
	g.MulVec(n.precision, x)
	g.ScaleVec(-1, g)
	return mat.Dot(x, g) / 2
}

// factor returns L, from the formulas in linearMetric's documentation.
func (m *linearMetric) factor() *mat.Dense {
	dim := len(m.Scale)
	l := mat.DenseCopyOf(mat.NewDiagDense(dim, slices.Repeat([]float64{1}, dim)))
	for j, column := range m.Columns {
		if v := mat.NewVecDense(dim, column); m.Kind == LowRank {
			l.RankOne(l, m.Stretch[j]-1, v, v)
		} else {
			l.SetCol(j, column)
		}
	}
	l.Mul(mat.NewDiagDense(dim, m.Scale), l)
	return l
}

func randomMetric(t *rapid.T, random *stream.Stream) linearMetric {
	dim := rapid.IntRange(1, 70).Draw(t, "dim")
	m := linearMetric{Kind: MetricKind(rapid.IntRange(1, 3).Draw(t, "kind")), Scale: make([]float64, dim)}
	square := mat.NewDense(dim, dim, nil)
	square.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, square)
	var qr mat.QR
	qr.Factorize(square)
	qr.QTo(square)
	for j := range dim {
		m.Scale[j] = math.Exp(random.NormFloat64())
		column := mat.NewVecDense(dim, mat.Col(nil, j, square))
		switch stretch := math.Exp(random.NormFloat64()); {
		case m.Kind == Dense:
			column.ScaleVec(stretch, column)
			m.Columns = append(m.Columns, column.RawVector().Data)
		case m.Kind == LowRank && j < 5:
			m.Columns, m.Stretch = append(m.Columns, column.RawVector().Data), append(m.Stretch, stretch)
		}
	}
	return m
}

// whitenedBy returns the normal density that a metric whitens exactly.
func whitenedBy(t *rapid.T, m linearMetric) normal {
	var inverse, precision mat.Dense
	require.NoError(t, inverse.Inverse(m.factor()))
	precision.Mul(inverse.T(), &inverse)
	return normal{&precision}
}

func TestStepsFollowTheHarmonicOscillator(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := stream.New(rapid.Uint64().Draw(t, "seed"), 0)
		metric := randomMetric(t, random)
		dim, rotate := len(metric.Scale), rapid.Bool().Draw(t, "rotate")
		s := newSystem(whitenedBy(t, metric), dim, random, nil)
		start := s.points[0]
		for i := range dim {
			start.position[i] = random.NormFloat64()
		}
		s.evaluate(start)
		s.setMetric(metric)
		const size = 0.4
		steps := rapid.IntRange(1, 12).Draw(t, "steps")
		s.integrator = newIntegrator(size, rotate)
		s.Begin(3)
		logWeight := s.Step(1, 0, true)
		for range steps - 1 {
			logWeight = s.Step(1, 1, true)
		}

		// Both turn through the same angle, but leapfrog's orbit is an ellipse.
		angle, aspect := float64(steps)*2*math.Asin(size/2), 1/math.Sqrt(1-size*size/4)
		if rotate {
			aspect = 1
			require.InDelta(t, 0, logWeight, 1e-8*(1-start.logDensity))
		}
		var want mat.VecDense
		whitened := slices.Clone(start.momentum)
		whitened = metric.stretch(whitened[:dim], 1)
		require.InEpsilon(t, floats.Dot(whitened, whitened)/2, start.kinetic, 1e-10)
		want.MulVec(metric.factor(), mat.NewVecDense(dim, whitened[:dim]))
		want.ScaleVec(aspect*math.Sin(angle), &want)
		want.AddScaledVec(&want, math.Cos(angle), mat.NewVecDense(dim, start.position[:dim]))
		require.InDeltaSlice(t, want.RawVector().Data, s.points[1].position[:dim], 1e-6)

		// Going on from the start brings the end nearer if the way there is against the momentum.
		var way mat.VecDense
		way.SubVec(&want, mat.NewVecDense(dim, start.position[:dim]))
		require.NoError(t, way.SolveVec(metric.factor(), &way))
		last := slices.Clone(s.points[1].momentum)
		last = metric.stretch(last[:dim], 1)
		turned := floats.Dot(way.RawVector().Data, whitened[:dim]) < 0 || floats.Dot(way.RawVector().Data, last[:dim]) < 0
		require.Equal(t, turned, s.Turned(0, 1))

		for range steps {
			s.Step(1, 1, false)
		}
		require.InDeltaSlice(t, start.position, s.points[1].position, 1e-6)
		require.InDeltaSlice(t, start.momentum, s.points[1].momentum, 1e-6)
	})
}

// The draws need not come from the posterior: their gradients tell its shape.
func TestAFewDrawsGiveANormalsCovariance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := stream.New(rapid.Uint64().Draw(t, "seed"), 0)
		truth := randomMetric(t, random)
		dim, density := len(truth.Scale), whitenedBy(t, truth)
		var history drawHistory
		factor, whitened := truth.factor(), mat.NewVecDense(dim, nil)
		p := point{position: make([]float64, dim), gradient: make([]float64, dim)}
		for range 2*dim + 10 {
			for i := range dim {
				whitened.SetVec(i, 3+5*random.Float64())
			}
			mat.NewVecDense(dim, p.position).MulVec(factor, whitened)
			density.LogDensityGradient(p.position, p.gradient)
			history.add(&p, dim)
		}
		f := fitter{kind: max(truth.Kind, LowRank), cost: 100, rules: &defaultRules}
		if truth.Kind == Diagonal {
			f.kind = Diagonal
		}
		result := f.fit(&history, &linearMetric{Scale: truth.Scale}, math.Inf(1))
		assert.InDelta(t, 0, result.misfit, 1e-4)

		l := result.metric.factor()
		var precision mat.Dense
		precision.Product(l.T(), density.precision, l)
		identity := mat.NewDiagDense(dim, slices.Repeat([]float64{1}, dim))
		require.True(t, mat.EqualApprox(&precision, identity, 0.02))
		for i, scale := range result.metric.Scale {
			require.InEpsilon(t, mat.Dot(l.RowView(i), l.RowView(i)), scale*scale*result.metric.variance(i), 1e-6)
		}
	})
}

func TestAMetricsProductsMatchItsMatrix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := stream.New(rapid.Uint64().Draw(t, "seed"), 0)
		m := randomMetric(t, random)
		l, z := m.factor(), make([]float64, len(m.Scale))
		random.Normals(z)
		times := func(a mat.Matrix, v []float64) []float64 {
			var product mat.VecDense
			product.MulVec(a, mat.NewVecDense(len(v), v))
			return product.RawVector().Data
		}
		require.InDeltaSlice(t, times(l, z), m.apply(z), 1e-9)
		require.InDeltaSlice(t, times(l.T(), z), m.applyTransposed(z), 1e-9)
		require.InDeltaSlice(t, z, times(l.T(), m.dual(z)), 1e-7)
		logDet, _ := mat.LogDet(l)
		require.InDelta(t, logDet, m.logVolume(), 1e-8)

		var inverse, again mat.Dense
		inverse.Mul(l, l.T())
		given, err := metricOf(inverse.RawMatrix().Data, len(z))
		require.NoError(t, err)
		again.Mul(given.factor(), given.factor().T())
		require.True(t, mat.EqualApprox(&inverse, &again, 1e-8))
	})
}

// A refined step that is called reversible must lead back to its start.
func TestRefinedStepsRetraceThemselves(t *testing.T) {
	cases, refined := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		cases++
		random := stream.New(rapid.Uint64().Draw(t, "seed"), 0)
		metric := randomMetric(t, random)
		dim, density := len(metric.Scale), whitenedBy(t, metric)
		vec.Scale(metric.Scale, rapid.Float64Range(1, 30).Draw(t, "overshoot"), metric.Scale)
		s := newSystem(density, dim, random, nil)
		s.moveTo(make([]float64, dim))
		s.setMetric(metric)
		s.integrator, s.tolerance, s.halvings = newIntegrator(0.5, rapid.Bool().Draw(t, "rotate")), 1, 7
		s.Begin(3)
		if transition.Diverged(s.Step(1, 0, true)) || !s.refined {
			return
		}
		refined++
		require.InDelta(t, 0, s.Step(2, 1, false), 1e-6)
		require.InDeltaSlice(t, s.points[0].position, s.points[2].position, 1e-6)
	})
	assert.Greater(t, refined, cases/4)
}

func TestTheChoiceWeighsDirectionsAgainstTheirCost(t *testing.T) {
	variances := []float64{0.001, 0.45, 0.9, 1.1, 2.1, 2.1, 2.1, 2.1, 2.1, 2.1, 50}
	assert.Equal(t, choice{LowRank, 1, 1}, choose(variances, math.Ln2, 0, 1000, 100, AutoMetric))
	assert.Equal(t, choice{LowRank, 2, 7}, choose(variances, math.Ln2, 0, 1000, 1e6, AutoMetric))
	assert.Equal(t, choice{Dense, 2, 7}, choose(variances, math.Ln2, 0, len(variances), 100, AutoMetric))
}

type plateau struct{}

func (plateau) LogDensityGradient(_, gradient []float64) float64 {
	clear(gradient)
	return 0
}

func TestADriftThatOverflowsIsNoRidge(t *testing.T) {
	s := newSystem(plateau{}, 1, stream.New(1, 0), nil)
	assert.NoError(t, s.checkRidge(&drawHistory{Positions: []float64{1e200}, Gradients: []float64{1}, LogDensities: []float64{0}}))
}
