package latent_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/model"
)

func random() *rand.Rand { return rand.New(rand.NewPCG(1, 0)) }

// declare begins a model with the scales, whose logs are standard normal, and the predictor.
func (c structure) declare() (m *model.Model, predictor expr) {
	m = model.New()
	s := tabulate(c.scales, func(k int) expr { return m.Param(fmt.Sprint("s", k), dist.LogNormal(0, 1)) })
	return m, m.Derived("predictor", c.predictor(m, s))
}

// A linear model observes a structure with Normal noise. Its position is the logs of the scales, and then of the noise.
type linear struct {
	structure
	y, weights []float64 // a weight of 0 stands for a missing response
}

// moments returns the predictor's prior covariance, and the law of the responses in the rows that are seen.
func (l linear) moments(t *testing.T, position []float64) (prior *mat.Dense, seen []int, responses *distmv.Normal) {
	s := tabulate(len(position), func(k int) float64 { return math.Exp(position[k]) })
	prior = matrix(l.rows, l.rows, func(i, j int) float64 { return l.covariance(i, j, s) })
	seen = slices.DeleteFunc(tabulate(l.rows, func(i int) int { return i }), func(i int) bool { return l.weights[i] == 0 })
	total := matrix(len(seen), len(seen), func(a, b int) float64 {
		return prior.At(seen[a], seen[b]) + same(a, b)*square(s[l.scales])/l.weights[seen[a]]
	})
	responses, ok := distmv.NewNormal(make([]float64, len(seen)), mat.NewSymDense(len(seen), total.RawMatrix().Data), nil)
	require.True(t, ok)
	return prior, seen, responses
}

func (l linear) responses(seen []int) []float64 {
	return tabulate(len(seen), func(a int) float64 { return l.y[seen[a]] })
}

// logMarginal is up to a constant. A density to the power w is one of variance σ²/w, times σ^(1 − w).
func (l linear) logMarginal(t *testing.T, position []float64) float64 {
	_, seen, responses := l.moments(t, position)
	powers := float64(len(seen)) - floats.Sum(l.weights)
	return responses.LogProb(l.responses(seen)) + powers*position[l.scales] - floats.Dot(position, position)/2
}

// conditional returns the predictor's moments given the responses.
func (l linear) conditional(t *testing.T, position []float64) (mean []float64, covariance *mat.Dense) {
	prior, seen, responses := l.moments(t, position)
	across := matrix(len(seen), l.rows, func(a, i int) float64 { return prior.At(seen[a], i) })
	var total mat.SymDense
	var gain, explained mat.Dense
	responses.CovarianceMatrix(&total)
	require.NoError(t, gain.Solve(&total, across))
	mean = make([]float64, l.rows)
	mat.NewVecDense(l.rows, mean).MulVec(gain.T(), mat.NewVecDense(len(seen), l.responses(seen)))
	explained.Mul(gain.T(), across)
	prior.Sub(prior, &explained)
	return mean, prior
}

// requireDraws compares the covariance of the first rows over many draws, to five standard errors.
func requireDraws(t *testing.T, s subject, position []float64, want *mat.Dense) {
	const draws, width = 2000, 6
	sample, noise := mat.NewDense(draws, width, nil), stream.New(1, 0)
	for k := range draws {
		point, _ := s.Draw(position, noise)
		sample.SetRow(k, s.last(point)[:width])
	}
	var got mat.SymDense
	stat.CovarianceMatrix(&got, sample, nil)
	for i := range width {
		for j := range i + 1 {
			standardError := math.Sqrt((want.At(i, i)*want.At(j, j) + square(want.At(i, j))) / draws)
			require.InDelta(t, want.At(i, j), got.At(i, j), 5*standardError+1e-12, "the covariance of rows %d and %d", i, j)
		}
	}
}

func TestIntegralsEqualDenseAlgebra(t *testing.T) {
	for _, c := range structures() {
		for _, data := range []string{"whole", "weighted", "missing"} {
			t.Run(c.name+"/"+data, func(t *testing.T) {
				r := random()
				l := linear{c, normals(r, c.rows, 2), slices.Repeat([]float64{1}, c.rows)}
				var options []model.Option
				switch data {
				case "weighted":
					l.weights = tabulate(c.rows, func(i int) float64 { return float64(i%4) / 1.5 })
					options = append(options, model.Weights(l.weights))
				case "missing":
					options = append(options, model.ImputeMissing())
					l.y[1], l.y[4], l.weights[1], l.weights[4] = math.NaN(), math.NaN(), 0, 0
				}
				m, predictor := c.declare()
				m.Observe("y", dist.Normal(predictor, m.Param("noise", dist.LogNormal(0, 1))), l.y, options...)
				s := newSubject(t, m, true)
				require.Contains(t, s.String(), fmt.Sprint(s.posterior.Dim()-c.scales-1, " effects are integrated and 0 whitened"))

				want := func(position []float64) float64 { return l.logMarginal(t, position) }
				position, other := normals(r, s.Dim(), 0.5), normals(r, s.Dim(), 1.5)
				requireClose(t, want(other)-want(position), s.logDensity(other)-s.logDensity(position), 1e-10)
				s.requireGradient(t, want, position)
				mean, covariance := l.conditional(t, position)
				require.InDeltaSlice(t, mean, s.last(s.Point(position)), 1e-10)
				if data == "whole" {
					requireDraws(t, s, position, covariance)
					s.requireExact(t, position)
					s.requireNoAllocation(t, r)
				}
			})
		}
	}
}

func TestWhiteningIsAChangeOfVariables(t *testing.T) {
	for _, c := range structures() {
		counts := tabulate(c.rows, func(i int) float64 { return float64(i * i % 7) })
		for name, likelihood := range map[string]func(predictor expr) dist.Distribution{
			"Normal":  func(predictor expr) dist.Distribution { return dist.Normal(predictor, 0.5) },
			"Poisson": func(predictor expr) dist.Distribution { return dist.PoissonLog(predictor.Scale(0.2)) },
		} {
			t.Run(c.name+"/"+name, func(t *testing.T) {
				m, predictor := c.declare()
				m.Observe("y", likelihood(predictor), counts)
				s, r := newSubject(t, m, name != "Normal"), random()
				if s.integrate {
					require.Contains(t, s.String(), fmt.Sprintf(" and %d whitened", s.Dim()-c.scales))
				} else { // Coefficients that are no effects are then left out.
					require.Contains(t, s.String(), "0 effects are integrated")
				}
				refitted := s.requireExactThroughWarmUp(t, r)
				require.True(t, refitted || name == "Normal", "counts need frozen factors")
				s.requireNoAllocation(t, r)
			})
		}
	}
}

// Each row has a weight of its own that moves with the noise, and the intercept is outside the block.
func TestAProcessWithUnevenNoiseIsIntegratedExactly(t *testing.T) {
	c := gaussianProcess(36)
	r, power := random(), tabulate(c.rows, func(i int) float64 { return 1 + covariate(2*i)/2 })
	y := normals(r, c.rows, 2)
	m, predictor := c.declare()
	noise := m.Param("noise", dist.LogNormal(0, 1)).Pow(autodiff.Const(power))
	m.Observe("y", dist.Normal(predictor.Add(m.Param("intercept", dist.Normal(0, 1))), noise), y)
	s := newSubject(t, m, true)
	require.Contains(t, s.String(), "37 effects are integrated")

	want := func(position []float64) float64 {
		scales := tabulate(len(position), func(k int) float64 { return math.Exp(position[k]) })
		total := matrix(c.rows, c.rows, func(i, j int) float64 {
			return 1 + c.covariance(i, j, scales) + same(i, j)*math.Pow(scales[c.scales], 2*power[i])
		})
		return distmv.NormalLogProb(y, make([]float64, c.rows), cholesky(t, total)) - floats.Dot(position, position)/2
	}
	position, other := normals(r, s.Dim(), 0.5), normals(r, s.Dim(), 1)
	requireClose(t, want(other)-want(position), s.logDensity(other)-s.logDensity(position), 1e-10)
	s.requireGradient(t, want, position)
}

func cholesky(t *testing.T, a *mat.Dense) *mat.Cholesky {
	var factor mat.Cholesky
	require.True(t, factor.Factorize(mat.NewSymDense(a.RawMatrix().Rows, a.RawMatrix().Data)))
	return &factor
}

// Pairs of terms would need n³/6 entries of over 40 bytes.
func TestTheAnalysisOfAProcessGrowsAsItsCovarianceDoes(t *testing.T) {
	allocated := func(n int) float64 {
		m, predictor := gaussianProcess(n).declare()
		m.Observe("y", dist.PoissonLog(predictor), make([]float64, n))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		require.Contains(t, newSubject(t, m, true).String(), fmt.Sprint(n, " whitened"))
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	require.Less(t, allocated(240), 4*4*1.2*allocated(60))
}
