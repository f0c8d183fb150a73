package optimize

import (
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

type density = func(x, gradient []float64) float64

// climbFrom runs a search from start, and takes the listed coordinates to be bounded.
func climbFrom(f density, seed uint64, start []float64, bounded ...int) (*search, error) {
	s := &search{
		objective:     objective{f, make([]bool, len(start)), func(i int) string { return fmt.Sprintf("x[%d]", i) }},
		ctx:           context.Background(),
		random:        stream.New(seed, 1).Rand,
		tolerance:     1e-8,
		maxIterations: 20_000,
	}
	for _, i := range bounded {
		s.bounded[i] = true
	}
	return s, s.run(start)
}

// Starts is exported for the tests of models.
var Starts = flag.Int("starts", 10, "random starts for each test of the search")

// fromRandomStarts checks the outcome of a search from each of several starts.
func fromRandomStarts(t *testing.T, f density, dim int, bounded []int, check func(s *search, err error)) {
	for seed := range uint64(*Starts) {
		random, start := stream.New(seed, 0), make([]float64, dim)
		for i := range start {
			start[i] = 4*random.Float64() - 2
		}
		if check(climbFrom(f, seed, start, bounded...)); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

// chain is a normal density whose coordinates have the given means and units, and whose neighbours
// are correlated.
func chain(mean, unit []float64, correlation float64) density {
	return func(x, gradient []float64) (log float64) {
		clear(gradient)
		previous, precision := 0.0, 1.0
		for i := range x {
			z := (x[i] - mean[i]) / unit[i]
			residual := z - correlation*previous
			log -= precision * residual * residual / 2
			gradient[i] -= precision * residual / unit[i]
			if i > 0 {
				gradient[i-1] += precision * residual * correlation / unit[i-1]
			}
			previous, precision = z, 1/(1-correlation*correlation)
		}
		return log
	}
}

func TestUnitsAndCorrelationDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dim := rapid.IntRange(1, 12).Draw(t, "dim")
		mean, unit := make([]float64, dim), make([]float64, dim)
		for i := range mean {
			unit[i] = math.Pow(10, rapid.Float64Range(-8, 8).Draw(t, "log unit"))
			mean[i] = unit[i] * rapid.Float64Range(-1e3, 1e3).Draw(t, "mean")
		}
		correlation := 1 - math.Pow(10, rapid.Float64Range(-9, 0).Draw(t, "log(1-correlation)"))
		s, err := climbFrom(chain(mean, unit, correlation), 0, slices.Repeat([]float64{1}, dim))
		require.NoError(t, err)
		for i := range mean {
			require.InDelta(t, mean[i], s.At.Position[i], 1e-6*unit[i])
		}
	})
}

func TestManyBadlyScaledCoordinates(t *testing.T) {
	const dim = 5000
	random, mean, unit := stream.New(1, 0), make([]float64, dim), make([]float64, dim)
	for i := range mean {
		unit[i] = math.Pow(10, 8*random.Float64()-4)
		mean[i] = 10 * unit[i] * random.NormFloat64()
	}
	s, err := climbFrom(chain(mean, unit, 0.8), 0, make([]float64, dim))
	require.NoError(t, err)
	for i := range mean {
		require.InDelta(t, mean[i], s.At.Position[i], 1e-6*unit[i])
	}
	assert.Less(t, s.iterations, 500)
}

func TestRosenbrock(t *testing.T) {
	fromRandomStarts(t, func(x, gradient []float64) float64 {
		valley := x[1] - x[0]*x[0]
		gradient[0], gradient[1] = 2*(1-x[0])+4e4*x[0]*valley, -2e4*valley
		return -(1-x[0])*(1-x[0]) - 1e4*valley*valley
	}, 2, nil, func(s *search, err error) {
		assert.NoError(t, err)
		assert.InDeltaSlice(t, []float64{1, 1}, s.At.Position, 1e-7)
	})
}

func TestAwkwardPeaks(t *testing.T) {
	for name, c := range map[string]struct {
		f            func(x float64) (log, slope float64)
		start, delta float64
	}{
		"flat top":       {func(x float64) (float64, float64) { return -math.Pow(x-1, 4), 4 * (1 - x) * (x - 1) * (x - 1) }, 3, 1e-3},
		"corner":         {func(x float64) (float64, float64) { return -math.Abs(x - 1), math.Copysign(1, 1-x) }, -2.3, 1e-6},
		"undefined left": {func(x float64) (float64, float64) { return math.Log(x) - x, 1/x - 1 }, 50, 1e-7},
		"cliff":          {func(x float64) (float64, float64) { return x - math.Exp(x-1), 1 - math.Exp(x-1) }, -1e4, 1e-7},
		"heavy tails": {func(x float64) (float64, float64) {
			return -math.Log1p((x - 1) * (x - 1)), -2 * (x - 1) / (1 + (x-1)*(x-1))
		}, 1e9, 1e-7},
		"huge constant": {func(x float64) (float64, float64) { return -1e12 - math.Cosh(x-1), -math.Sinh(x - 1) }, 4, 1e-7},
	} {
		s, err := climbFrom(func(x, gradient []float64) (log float64) {
			log, gradient[0] = c.f(x[0])
			return log
		}, 0, []float64{c.start})
		assert.NoError(t, err, name)
		assert.InDelta(t, 1, s.At.Position[0], c.delta, name)
	}
}

func TestLeavesASaddle(t *testing.T) {
	s, err := climbFrom(func(x, gradient []float64) float64 {
		gradient[0], gradient[1] = -x[0], x[1]-x[1]*x[1]*x[1]
		return -x[0]*x[0]/2 + x[1]*x[1]/2 - math.Pow(x[1], 4)/4
	}, 0, []float64{0, 0})
	require.NoError(t, err)
	assert.InDelta(t, 1, math.Abs(s.At.Position[1]), 1e-7)
}

// scaleNear has a normal density in exp(x[0]), centred on the given value, and in x[1].
func scaleNear(centre float64) density {
	return func(x, gradient []float64) float64 {
		scale := math.Exp(x[0])
		gradient[0], gradient[1] = (centre-scale+x[1]-scale)*scale, scale-x[1]
		return -(scale-centre)*(scale-centre)/2 - (x[1]-scale)*(x[1]-scale)/2
	}
}

func TestEdgeIsHeldOnlyWhenTheModeIsThere(t *testing.T) {
	for _, centre := range []float64{-1e6, -1, 0} {
		fromRandomStarts(t, scaleNear(centre), 2, []int{0}, func(s *search, err error) {
			assert.NoError(t, err)
			assert.Equal(t, []float64{-1, 0}, s.edge, "centre %v", centre)
			assert.InDelta(t, 0, s.At.Position[1], 1e-6)
		})
	}
	for _, start := range []float64{-200, -40, -15, 5} {
		s, err := climbFrom(scaleNear(0.5), 0, []float64{start, 0}, 0)
		require.NoError(t, err)
		assert.InDeltaSlice(t, []float64{math.Log(0.5), 0.5}, s.At.Position, 1e-7, "start %v", start)
	}
}

// The edge lies along x[0] = x[1], and neither coordinate gets there alone.
func TestEdgeOfSeveralCoordinates(t *testing.T) {
	fromRandomStarts(t, func(x, gradient []float64) float64 {
		log, slope := logSigmoid(x[0] + x[1])
		gap := x[0] - x[1] - 1
		gradient[0], gradient[1] = slope-gap, slope+gap
		return log - gap*gap/2
	}, 2, []int{0, 1}, func(s *search, err error) {
		assert.NoError(t, err)
		assert.InDeltaSlice(t, []float64{1, 1}, s.edge, 1e-5)
	})
}

// withNormal adds a standard normal coordinate, x[0], to a density of the others.
func withNormal(f density) density {
	return func(x, gradient []float64) float64 {
		gradient[0] = 1 - x[0]
		return f(x[1:], gradient[1:]) - (x[0]-1)*(x[0]-1)/2
	}
}

func logSigmoid(x float64) (log, slope float64) {
	return min(x, 0) - math.Log1p(math.Exp(-math.Abs(x))), 1 / (1 + math.Exp(x))
}

func TestNoMode(t *testing.T) {
	for name, c := range map[string]struct {
		dim     int
		bounded []int
		want    string
		f       density
	}{
		"levels off": {1, nil, `x\[1\] runs off`, func(x, gradient []float64) (log float64) {
			log, gradient[0] = logSigmoid(x[0])
			return log
		}},
		"levels off aslant": {2, nil, `x\[[12]\] runs off`, func(x, gradient []float64) float64 {
			log, slope := logSigmoid(x[0] + x[1])
			gap := x[0] - 2*x[1]
			gradient[0], gradient[1] = slope-gap, slope+2*gap
			return log - gap*gap/2
		}},
		"straight": {1, nil, `x\[1\] runs off`, func(x, gradient []float64) float64 {
			gradient[0] = 0.01
			return 0.01 * x[0]
		}},
		"bowl": {1, nil, `x\[1\] runs off`, func(x, gradient []float64) float64 {
			gradient[0] = 2 * x[0]
			return x[0] * x[0]
		}},
		"pole": {1, []int{1}, `without bound as x\[1\]`, func(x, gradient []float64) float64 {
			gradient[0] = -0.5 - math.Exp(x[0])
			return -0.5*x[0] - math.Exp(x[0])
		}},
		"ignored": {1, nil, `level along x\[1\]`, func(_, gradient []float64) float64 {
			gradient[0] = 0
			return 0
		}},
		"ridge": {2, nil, `combination of x\[1\] and x\[2\]`, func(x, gradient []float64) float64 {
			gap := 0.3*x[0] + 70*x[1] - 5
			gradient[0], gradient[1] = -0.3*gap, -70*gap
			return -gap * gap / 2
		}},
	} {
		t.Run(name, func(t *testing.T) {
			fromRandomStarts(t, withNormal(c.f), 1+c.dim, c.bounded, func(_ *search, err error) {
				assert.ErrorIs(t, err, ErrNoMode)
				assert.Regexp(t, c.want, err)
			})
		})
	}
}

// In a centred hierarchy the density grows without bound as the groups and their spread shrink.
func TestFunnelHasNoMode(t *testing.T) {
	for _, groups := range []int{8, 200} {
		fromRandomStarts(t, func(x, gradient []float64) float64 {
			precision := math.Exp(-2 * x[0])
			log := -0.02/precision - x[1]*x[1]/50
			gradient[0], gradient[1] = -0.04/precision, -x[1]/25
			for i := 2; i < len(x); i++ {
				gap, residual := x[i]-x[1], float64(i%7*3)-x[i]
				log -= x[0] + precision*gap*gap/2 + residual*residual/200
				gradient[0] += precision*gap*gap - 1
				gradient[1] += precision * gap
				gradient[i] = residual/100 - precision*gap
			}
			return log
		}, 2+groups, []int{0}, func(_ *search, err error) {
			assert.ErrorContains(t, err, "without bound as x[0]", "%d groups", groups)
		})
	}
}

func TestWallAndWrongGradientDoNotConverge(t *testing.T) {
	for name, f := range map[string]density{
		"wall": func(x, gradient []float64) float64 {
			if gradient[0] = -1; x[0] < 0 {
				return math.Inf(-1)
			}
			return -x[0]
		},
		"wrong sign": func(x, gradient []float64) float64 {
			gradient[0] = x[0]
			return -x[0] * x[0] / 2
		},
	} {
		s, err := climbFrom(f, 0, []float64{1})
		assert.ErrorIs(t, err, ErrNotConverged, name)
		assert.Less(t, s.iterations, 100, name)
	}
}
