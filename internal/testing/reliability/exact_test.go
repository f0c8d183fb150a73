package reliability_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

const (
	groups, groupRows = 12, 10
	sampleRows        = groups * groupRows
)

var coefficients = []string{"intercept", "first", "second"}

// sample is regression data in standard units.
var sample = func() (s struct {
	first, second, linear, binary, grouped []float64
	group                                  []int
}) {
	random, level := stream.New(1, 0), 0.0
	for i := range sampleRows {
		if i%groupRows == 0 {
			level = 0.6 * random.NormFloat64()
		}
		first := random.NormFloat64()
		second := 0.5*first + random.NormFloat64()
		mean, outcome := 0.3+0.8*first-0.5*second, 0.0
		if random.Float64() < 1/(1+math.Exp(-mean)) {
			outcome = 1
		}
		s.first, s.second, s.group = append(s.first, first), append(s.second, second), append(s.group, i/groupRows)
		s.linear, s.binary = append(s.linear, mean+random.NormFloat64()), append(s.binary, outcome)
		s.grouped = append(s.grouped, s.linear[i]+level)
	}
	return s
}()

// A solution is a least-squares fit.
type solution struct {
	estimates   []float64
	covariance  mat.SymDense // of the estimates, for unit noise
	rss, logDet float64      // the latter of X'X
}

// leastSquares fits y after taking a share of its group's mean from every value.
func leastSquares(t *testing.T, y []float64, share float64) (s solution) {
	shrunk := func(values []float64) []float64 {
		means, out := make([]float64, groups), make([]float64, sampleRows)
		for i, v := range values {
			means[sample.group[i]] += v / groupRows
		}
		for i, v := range values {
			out[i] = v - share*means[sample.group[i]]
		}
		return out
	}
	x, response := mat.NewDense(sampleRows, 3, nil), mat.NewVecDense(sampleRows, shrunk(y))
	for j, column := range [][]float64{slices.Repeat([]float64{1}, sampleRows), sample.first, sample.second} {
		x.SetCol(j, shrunk(column))
	}
	var estimates, residuals mat.VecDense
	require.NoError(t, estimates.SolveVec(x, response))
	residuals.MulVec(x, &estimates)
	residuals.SubVec(response, &residuals)
	var gram mat.SymDense
	var factor mat.Cholesky
	gram.SymOuterK(1, x.T())
	require.True(t, factor.Factorize(&gram))
	require.NoError(t, factor.InverseTo(&s.covariance))
	s.estimates, s.rss, s.logDet = estimates.RawVector().Data, mat.Dot(&residuals, &residuals), factor.LogDet()
	return s
}

// exactLinear is the closed form: under flat priors, sigma² is inverse gamma.
func exactLinear(t *testing.T) map[string]mctest.Reference {
	fit := leastSquares(t, sample.linear, 0)
	const shape = (sampleRows - 3 - 1) / 2.0
	square, mean := fit.rss/2/(shape-1), math.Sqrt(fit.rss/2)*math.Gamma(shape-0.5)/math.Gamma(shape)
	want := map[string]mctest.Reference{"sigma": {Mean: mean, SD: math.Sqrt(square - mean*mean)}}
	for j, name := range coefficients {
		want[name] = mctest.Reference{Mean: fit.estimates[j], SD: math.Sqrt(square * fit.covariance.At(j, j))}
	}
	return want
}

// exactLogistic sums over a grid whose step is under a posterior sd.
func exactLogistic() map[string]mctest.Reference {
	const step, reach = 0.17, 10
	var q quadrature
	for a := 0.3 - step*reach; a < 0.3+step*reach; a += step {
		for b := 0.8 - step*reach; b < 0.8+step*reach; b += step {
			for c := -0.5 - step*reach; c < -0.5+step*reach; c += step {
				density := 1.0
				for i, y := range sample.binary {
					density /= 1 + math.Exp((1-2*y)*(a+b*sample.first[i]+c*sample.second[i]))
				}
				q.add(density, map[string][2]float64{"intercept": {a}, "first": {b}, "second": {c}})
			}
		}
	}
	return q.references()
}

// exactHierarchy sums over sigma and ratio = tau/sigma. Given those, the levels
// and coefficients integrate out by generalised least squares. The reference for
// tau is that of its square root.
func exactHierarchy(t *testing.T) map[string]mctest.Reference {
	const step = 0.02
	var q quadrature
	for ratio := step / 2; ratio < 4; ratio += step {
		inflation := 1 + groupRows*ratio*ratio
		share := 1 - 1/math.Sqrt(inflation)
		fit := leastSquares(t, sample.grouped, share)
		for sigma := 0.5; sigma < 2; sigma += step {
			tau := ratio * sigma
			logDensity := -(sampleRows-3-1)*math.Log(sigma) - groups*math.Log(inflation)/2 - fit.logDet/2 - fit.rss/(2*sigma*sigma) - tau*tau/2
			moments := map[string][2]float64{"sigma": {sigma}, "tau": {math.Sqrt(tau)}}
			for j, name := range coefficients {
				moments[name] = [2]float64{fit.estimates[j], sigma * sigma * fit.covariance.At(j, j)}
			}
			q.add(math.Exp(logDensity), moments)
		}
	}
	return q.references()
}
