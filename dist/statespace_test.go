package dist

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

// denseSeries is a state-space model as one joint normal of all states and then all responses.
type denseSeries struct {
	transition, design, shocks *mat.Dense
	initial, mean, y           []float64
	steps, states, columns     int
}

const denseNoise, denseSpread = 0.4, 1.5

func newDenseSeries(states, columns int) denseSeries {
	const steps = 6
	r := rand.New(rand.NewPCG(1, 2))
	random := func(count int, sd float64) []float64 {
		x := make([]float64, count)
		for i := range x {
			x[i] = sd * r.NormFloat64()
		}
		return x
	}
	s := denseSeries{
		mat.NewDense(states, states, random(states*states, 0.8/math.Sqrt(float64(states)))),
		mat.NewDense(columns, states, random(columns*states, 1)), mat.NewDense(states, 1, random(states, 1)),
		random(states, 1), random(steps*columns, 1), random(steps*columns, 2), steps, states, columns,
	}
	s.y[0], s.y[3] = math.NaN(), math.NaN()
	return s
}

func (s denseSeries) series(values []float64) Expr {
	if s.columns == 1 {
		return lift(values)
	}
	return autodiff.ConstArray(values, len(values)/s.columns, s.columns)
}

// model multiplies the transition, shocks and noise by the elements of scales.
func (s denseSeries) model(scales Expr) StateSpace {
	design := autodiff.ConstMatrix(s.design)
	if s.columns == 1 {
		design = design.At(0)
	}
	return StateSpace{
		Transition: autodiff.ConstMatrix(s.transition).Mul(scales.At(0)), Design: design, Shocks: autodiff.ConstMatrix(s.shocks).Mul(scales.At(1)),
		Noise: scales.At(2).Scale(denseNoise), InitialMean: lift(s.initial), InitialScale: lift(denseSpread), Mean: s.series(s.mean),
	}
}

// joint writes every value as a mean plus a row of loadings on independent normals.
func (s denseSeries) joint(scales []float64) (mean []float64, covariance *mat.Dense) {
	k, first := s.states, s.steps*s.states
	sources := k + s.steps*(1+s.columns)
	all := mat.NewDense(first+len(s.y), 1+sources, nil) // column 0 is the mean
	rows := func(from, count int) *mat.Dense { return all.Slice(from, from+count, 0, 1+sources).(*mat.Dense) }
	for t := range s.steps {
		state, y := rows(t*k, k), rows(first+t*s.columns, s.columns)
		if t > 0 {
			state.Mul(s.transition, mat.DenseCopyOf(rows((t-1)*k, k)))
			state.Scale(scales[0], state)
		}
		for i := range k {
			if t == 0 {
				state.Set(i, 0, s.initial[i])
				state.Set(i, 1+i, denseSpread)
			} else {
				state.Set(i, 1+k+t, scales[1]*s.shocks.At(i, 0))
			}
		}
		y.Mul(s.design, mat.DenseCopyOf(state))
		for j := range s.columns {
			y.Set(j, 0, y.At(j, 0)+s.mean[t*s.columns+j])
			y.Set(j, 1+k+s.steps+t*s.columns+j, scales[2]*denseNoise)
		}
	}
	loadings := all.Slice(0, first+len(s.y), 1, 1+sources)
	covariance = &mat.Dense{}
	covariance.Mul(loadings, loadings.T())
	return mat.Col(nil, 0, all), covariance
}

// given conditions one value of the joint normal on the responses of the first steps, and gives their log density.
func (s denseSeries) given(scales []float64, steps, value int) (mean, sd, logDensity float64) {
	means, covariance := s.joint(scales)
	var known []int
	var deviations []float64
	for i, y := range s.y[:steps*s.columns] {
		if at := s.steps*s.states + i; !math.IsNaN(y) {
			known, deviations = append(known, at), append(deviations, y-means[at])
		}
	}
	if known == nil {
		return means[value], math.Sqrt(covariance.At(value, value)), 0
	}
	among, cross := mat.NewSymDense(len(known), nil), mat.NewVecDense(len(known), nil)
	for i, a := range known {
		cross.SetVec(i, covariance.At(value, a))
		for j, b := range known {
			among.SetSym(i, j, covariance.At(a, b))
		}
	}
	var weights mat.VecDense
	if err := weights.SolveVec(among, cross); err != nil {
		panic(err)
	}
	normal, _ := distmv.NewNormal(make([]float64, len(known)), among, nil)
	return means[value] + mat.Dot(&weights, mat.NewVecDense(len(known), deviations)),
		math.Sqrt(covariance.At(value, value) - mat.Dot(&weights, cross)), normal.LogProb(deviations)
}

func TestStateSpaceMatchesTheJointNormal(t *testing.T) {
	scales := []float64{1.1, 0.7, 1.3}
	for _, size := range [][2]int{{1, 1}, {2, 1}, {3, 2}, {9, 1}, {8, 3}} {
		s, input := newDenseSeries(size[0], size[1]), autodiff.Input("scales", 3)
		logDensity := func(scales []float64) float64 {
			_, _, value := s.given(scales, s.steps, 0)
			return value
		}
		y, gradient := s.series(s.y), make([]float64, 3)
		program := must.Get(autodiff.Compile(s.model(input).Distribution().LogDensity(y), input))
		assert.InDelta(t, logDensity(scales), program.NewEvaluator().Gradient(scales, gradient), 1e-9)
		assert.InDeltaSlice(t, fd.Gradient(nil, logDensity, scales, &fd.Settings{Formula: fd.Central}), gradient, 1e-5)

		for _, smooth := range []bool{false, true} {
			mean, sd := s.model(lift(scales)).Filter(y)
			if smooth {
				mean, sd = s.model(lift(scales)).Smooth(y)
			}
			means, sds := must.Get(mean.Eval()), must.Get(sd.Eval())
			require.Len(t, means, s.steps*s.states)
			for i := range means {
				steps := i/s.states + 1
				if smooth {
					steps = s.steps
				}
				wantMean, wantSD, _ := s.given(scales, steps, i)
				assert.InDeltaSlice(t, []float64{wantMean, wantSD}, []float64{means[i], sds[i]}, 1e-9)
			}
		}
	}
}

func TestStateSpaceDrawsAndForecastsMatchTheJointNormal(t *testing.T) {
	const draws = 4000
	s, scales, r := newDenseSeries(3, 2), []float64{1, 1, 1}, rand.New(rand.NewPCG(3, 4))
	for _, past := range []int{0, 4} {
		d := s.model(lift(scales)).Distribution()
		if past > 0 {
			d = d.following(s.series(s.y[:past*s.columns]))
		}
		sampler := must.Get(d.NewSampler(autodiff.Shape{s.steps - past, s.columns}))
		args := must.Get(autodiff.CompileValues(d.Args())).NewEvaluator().Values(nil)
		values := mat.NewDense(draws, (s.steps-past)*s.columns, nil)
		for i := range draws {
			require.NoError(t, sampler.Draw(r, values.RawRowView(i), args))
		}
		for j := range values.RawRowView(0) {
			wantMean, wantSD, _ := s.given(scales, past, s.steps*s.states+past*s.columns+j)
			mean, sd := stat.MeanStdDev(mat.Col(nil, j, values), nil)
			assert.InDelta(t, wantMean, mean, 4.5*wantSD/math.Sqrt(draws))
			assert.InDelta(t, wantSD, sd, 4.5*wantSD/math.Sqrt(2*draws))
		}
	}
}

func TestStateSpaceMistakes(t *testing.T) {
	pair, identity := lift([]float64{1, 1}), square(one, zero, zero, one)
	for want, s := range map[string]StateSpace{
		"needs a Transition":           {Design: pair},
		"Design must be a vector of 2": {Transition: identity, Design: lift([]float64{1, 2, 3})},
		"there are 2 states":           {Transition: identity, Design: pair, Shocks: lift([]float64{1})},
		"Noise must be finite and not": {Transition: identity, Design: pair, Noise: lift(-1)},
		"Transition must be a matrix":  {Transition: one, Design: pair},
	} {
		assert.ErrorContains(t, s.Distribution().Err(), want)
		mean, _ := s.Smooth(pair)
		assert.ErrorContains(t, mean.Err(), want)
	}
	d := StateSpace{Transition: identity, Design: pair, Noise: one}.Distribution()
	assert.ErrorContains(t, d.LogDensity(identity).Err(), "one series")
	assert.Equal(t, []float64{-inf}, must.Get(d.LogDensity(lift([]float64{1, inf})).Eval()))
	assert.InDelta(t, 0, must.Get(d.LogDensity(lift(slices.Repeat([]float64{math.NaN()}, 3))).Eval())[0], 0)
}

// Without shocks a level and slope are a least-squares line.
func TestSmoothingKeepsItsDigitsAfterAVagueStart(t *testing.T) {
	const noise = 0.1
	for _, scale := range []float64{1e2, 1e3, 1e4} {
		s := StateSpace{Transition: square(one, one, zero, one), Design: lift([]float64{1, 0}), Noise: lift(noise), InitialScale: lift(scale)}
		mean, sd := s.Smooth(lift([]float64{1, 2, 3.1, 4, 5.2}))
		assert.InDeltaSlice(t, []float64{0.98, 1.04}, must.Get(mean.At(0).Eval()), 1e-6, "scale %v", scale)
		assert.InDeltaSlice(t, []float64{noise * math.Sqrt(0.6), noise * math.Sqrt(0.1)}, must.Get(sd.At(0).Eval()), 1e-6, "scale %v", scale)
	}
}

func TestStateSpaceRefusesATransposedMean(t *testing.T) {
	identity, week, shop := square(one, zero, zero, one), autodiff.Named("week"), autodiff.Named("shop")
	s := StateSpace{Transition: identity, Design: identity, Noise: one, Mean: identity.On(shop, week)}
	assert.ErrorContains(t, s.Distribution().LogDensity(identity.On(week, shop)).Err(), "Mean is on the dimensions")
	assert.NoError(t, s.Distribution().LogDensity(identity.On(shop, week)).Err())
}
