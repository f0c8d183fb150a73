package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

// measure is a distribution as weighted points, with a slice for each element.
type measure struct {
	elements [][]float64
	weights  []float64
}

func (m *measure) add(x []float64, weight float64) {
	if m.elements == nil {
		m.elements = make([][]float64, len(x))
	}
	if weight > 0 { // not where the transform has rounded to an edge
		for i, v := range x {
			m.elements[i] = append(m.elements[i], v)
		}
		m.weights = append(m.weights, weight)
	}
}

// eachIndex visits {0, …, n−1}^dim.
func eachIndex(dim, n int, visit func(index []float64)) {
	index := make([]float64, dim)
	for i := range int(math.Pow(float64(n), float64(dim))) {
		for j := range index {
			index[j], i = float64(i%n), i/n
		}
		visit(index)
	}
}

// quadrature sums a discrete density over its values. It integrates any other by
// the midpoint rule in asinh of the free coordinates, so the transform is tested too.
func quadrature(t *testing.T, d Distribution, shape autodiff.Shape) (m measure) {
	s := d.Support()
	free := autodiff.Input("free", s.FreeShape(shape)...)
	value, logJacobian := s.Constrain(free, shape)
	logDensity := d.LogDensityWithin(value)
	if s.Discrete {
		value, logJacobian, logDensity = free, zero, d.LogDensity(free)
	}
	if s.PointMasses {
		lower, upper := s.ends()
		logDensity = autodiff.Where(value.Greater(lower).Mul(value.Less(upper)), logDensity, minusInfinity)
	}
	program, err := autodiff.CompileValues([]Expr{logDensity.Add(logJacobian), value}, free)
	require.NoError(t, err)
	e, dim := program.NewEvaluator(), program.Dim()
	n, reach := []int{0, 6000, 170, 36}[dim], []float64{0, 4.5, 3.6, 3}[dim]
	if s.Structure == Circle {
		reach = 1.9
	}
	if s.Discrete {
		n = []int{0, 200, 0, 24}[dim]
	}
	point := make([]float64, dim)
	eachIndex(dim, n, func(index []float64) {
		volume := 1.0
		for j, i := range index {
			if point[j] = i; !s.Discrete {
				step := 2 * reach / float64(n)
				u := step*(i+0.5) - reach
				if dim == 1 { // twice, for heavy tails
					u, step = math.Sinh(u), step*math.Cosh(u)
				}
				point[j], volume = math.Sinh(u), volume*step*math.Cosh(u)
			}
		}
		if values := e.Values(point); vec.AllFinite(values) {
			m.add(values[1:], volume*math.Exp(values[0]))
		}
	})
	for _, edge := range []Expr{s.Lower, s.Upper} {
		if s.PointMasses && edge != none {
			m.add(eval(t, edge), math.Exp(eval(t, d.LogDensity(edge))[0]))
		}
	}
	return m
}

func draws(t *testing.T, d Distribution, shape autodiff.Shape, n int) (m measure) {
	sampler, err := d.NewSampler(shape)
	require.NoError(t, err)
	var args []float64
	for _, arg := range d.Args() {
		args = append(args, eval(t, arg)...)
	}
	r, x := rand.New(rand.NewPCG(1, 2)), make([]float64, shape.Size())
	for range n {
		if err := sampler.Draw(r, x, args); err != nil || floats.HasNaN(x) {
			require.Failf(t, "bad draw", "%v, %v", x, err)
		}
		m.add(x, 1)
	}
	return m
}

// compareMean adds the mean of independent draws to a family of comparisons.
func compareMean(family *mctest.Family, name string, values []float64, want float64) {
	mean, sd := stat.MeanStdDev(values, nil)
	// The floor covers events too rare to have been drawn.
	family.Estimate(name, mean, sd/math.Sqrt(float64(len(values))), want, 1/float64(len(values)))
}

// bounded returns a statistic of two elements that has moments under any distribution.
func (m measure) bounded(i, j int) []float64 {
	values := make([]float64, len(m.weights))
	for k := range values {
		values[k] = math.Cos(m.elements[i][k] - 1.5*m.elements[j][k] + 1)
	}
	return values
}

func TestMassMomentsAndDrawsMatchQuadrature(t *testing.T) {
	var family mctest.Family
	eachCase(t, func(t *testing.T, c reference) {
		if c.Mass == 0 {
			return
		}
		d, shape := c.fixed(), c.shape()
		exact, drawn := quadrature(t, d, shape), draws(t, d, shape, 4000)
		const accuracy = 1e-4 // of the coarsest grid
		assert.InEpsilon(t, c.Mass, floats.Sum(exact.weights), accuracy)
		mean, sd := d.Moments(zero.Broadcast(shape...))
		means, sds := eval(t, mean), eval(t, sd)
		for i, values := range exact.elements {
			if wantMean, wantSD := stat.PopMeanStdDev(values, exact.weights); vec.Finite(sds[i]) {
				assert.InDelta(t, wantMean, means[i], accuracy*(1+wantSD))
				assert.InDelta(t, wantSD, sds[i], accuracy*(1+wantSD))
			}
			for j := range i + 1 {
				compareMean(&family, fmt.Sprint(t.Name(), i, j), drawn.bounded(i, j), stat.Mean(exact.bounded(i, j), exact.weights))
			}
		}
	})
	assert.NoError(t, family.Err())
}

// compareCDF tests the share of draws up to each of a few others.
func compareCDF(t *testing.T, family *mctest.Family, d Distribution) {
	const n, probes = 3000, 4
	values := draws(t, d, nil, n+probes).elements[0]
	assert.False(t, slices.Contains(eval(t, d.Support().bounded(lift(values))), 0), "a draw is outside the support")
	for k, logCDF := range eval(t, d.LogCDF(lift(values[:probes]))) {
		below := make([]float64, n)
		for i, v := range values[probes:] {
			if v <= values[k] {
				below[i] = 1
			}
		}
		want := min(math.Exp(logCDF), 1)
		family.Estimate(fmt.Sprint(t.Name(), values[k]), stat.Mean(below, nil), math.Sqrt(want*(1-want)/n), want, 1.0/n)
	}
}

func TestDrawsMatchTheCDF(t *testing.T) {
	var family mctest.Family
	eachCase(t, func(t *testing.T, c reference) {
		if len(c.Points[0].Logs) > 1 {
			compareCDF(t, &family, c.fixed())
		}
	})
	for _, d := range []Distribution{
		Poisson(1e13), Binomial(1e15, 0.3), Binomial(1e15, 1e-15), Binomial(40, 1), Poisson(0), Gamma(1e12, 1),
		Beta(1e9, 3e9), NegativeBinomial(1e9, 0.5), StudentT(1e18, 0, 1), Weibull(0.02, 1), InverseGamma(0.05, 1),
		Truncated(Categorical([]float64{0.999, 0.0004, 0.0006}), 1, 2), Truncated(ZeroInflated(0.01, Poisson(2)), 1, inf),
		Truncated(BetaBinomial(12, 2, 3), 9, inf), Truncated(Binomial(1000, 0.1), 900, inf), Truncated(Cauchy(0, 1), -inf, -1e9),
		Censored(Truncated(Weibull(2, 1), 1, inf), -inf, 1.5), Censored(ZeroInflated(0.6, Gamma(2, 1)), -inf, 2),
		Censored(ZeroInflated(0.6, Normal(0, 1)), -1, 0), ZeroInflated(0.6, Censored(Normal(1, 1), 0, 2)),
		Truncated(ZeroInflated(0.99, Normal(9, 1)), 0, 6.5), Truncated(Censored(Normal(0, 1), -inf, 3), 2.8, inf),
	} {
		t.Run(d.Name(), func(t *testing.T) { compareCDF(t, &family, d) })
	}
	assert.NoError(t, family.Err())
}

func TestDrawsAtExtremeParameters(t *testing.T) {
	var family mctest.Family
	corners := draws(t, Dirichlet(1e-5), autodiff.Shape{4}, 4000).elements
	for i := range corners[0] {
		require.InDelta(t, 1, corners[0][i]+corners[1][i]+corners[2][i]+corners[3][i], 1e-15)
	}
	for _, shares := range corners {
		compareMean(&family, "Dirichlet", shares, 0.25)
	}
	compareMean(&family, "Beta", draws(t, Beta(1e-8, 3e-8), nil, 4000).elements[0], 0.25)
	for _, kappa := range []float64{1e6, 1e300} {
		z := draws(t, VonMises(0, kappa), nil, 4000).elements[0]
		floats.Scale(math.Sqrt(kappa), z)
		floats.Mul(z, z)
		compareMean(&family, "VonMises", z, 1)
	}
	for _, eta := range []float64{1e-6, 1e12} {
		r := draws(t, LKJCholesky(eta), autodiff.Shape{2, 2}, 4000).elements[2]
		floats.Mul(r, r)
		floats.Scale(2*eta+1, r)
		compareMean(&family, "LKJ", r, 1)
	}
	assert.NoError(t, family.Err())
}

func TestEachRowIsDrawnFromItsOwnArguments(t *testing.T) {
	centres, tiny := lift([]float64{10, 20, 30}), 1e-9
	grid := lift([]float64{1, 2, 3, 4, 5, 6}).Reshape(3, 2)
	flip := square(zero, one, one, zero)
	for _, c := range []struct {
		d    Distribution
		want []float64
	}{
		{Normal(grid, tiny), []float64{1, 2, 3, 4, 5, 6}},
		{MvNormalCholesky(grid, square(lift(tiny), zero, zero, lift(tiny))), []float64{1, 2, 3, 4, 5, 6}},
		{Categorical(flip), []float64{1, 0}},
		{Multinomial([]int{3, 5}, flip), []float64{0, 3, 5, 0}},
		{Mixture(flip, Normal([]int{1, 2}, tiny), Normal([]int{3, 4}, tiny)), []float64{3, 2}},
		{HiddenMarkov([]float64{1, 0}, flip, Normal(centres, tiny), Normal(-1, tiny)), []float64{10, -1, 30}},
		{Truncated(Normal(0, tiny*1e4), centres.Scale(0.01), inf), []float64{0.1, 0.2, 0.3}},
		{Ordered(Normal(grid, tiny)), []float64{1, 2, 3, 4, 5, 6}},
	} {
		assert.InDeltaSlice(t, c.want, slices.Concat(draws(t, c.d, c.d.Shape(), 1).elements...), 1e-7, c.d.Name())
	}
}
