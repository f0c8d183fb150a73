package hmc_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/nuts"
)

// A target is a density that knows its dimension.
type target struct {
	dim int
	f   func(x, gradient []float64) float64
}

func (t target) LogDensityGradient(x, gradient []float64) float64 { return t.f(x, gradient) }

// scaledNormal has independent coordinates, each with its mean five sds from 0.
func scaledNormal(sds ...float64) target {
	return target{len(sds), func(x, g []float64) (logDensity float64) {
		for i, sd := range sds {
			z := x[i]/sd - 5
			g[i], logDensity = -z/sd, logDensity-z*z/2
		}
		return logDensity
	}}
}

// sharedFactor has covariance I + variance·11', so one direction is wide.
func sharedFactor(dim int, variance float64) target {
	return target{dim, func(x, g []float64) float64 {
		vec.Affine(g, -1, x, vec.Sum(x)*variance/(1+variance*float64(dim)))
		return vec.Dot(x, g) / 2
	}}
}

// autoregression has unit variances, and correlation r between neighbours.
func autoregression(dim int, r float64) target {
	return target{dim, func(x, g []float64) float64 {
		g[0] = -x[0]
		for i := 1; i < dim; i++ {
			g[i] = (r*x[i-1] - x[i]) / (1 - r*r)
			g[i-1] -= r * g[i]
		}
		return vec.Dot(x, g) / 2
	}}
}

// logGamma is the law of the logs of independent gamma variables, which is
// skewed for a small shape and nearly normal for a large one.
func logGamma(dim int, shape float64) target {
	return target{dim, func(x, g []float64) (logDensity float64) {
		for i, v := range x {
			g[i], logDensity = shape-math.Exp(v), logDensity+shape*v-math.Exp(v)
		}
		return logDensity
	}}
}

// funnel has x[0] standard normal, and the rest normal with sd exp(x[0]).
func funnel(dim int) target {
	return target{dim, func(x, g []float64) float64 {
		precision, squares := math.Exp(-2*x[0]), vec.Dot(x[1:], x[1:])
		vec.Scale(g, -precision, x)
		g[0] = precision*squares - x[0] - float64(dim-1)
		return -(x[0]*x[0]+precision*squares)/2 - float64(dim-1)*x[0]
	}}
}

// scaleMixture is 0.9·Normal(0, 1) + 0.1·Normal(0, 100) in k dimensions, at a squared
// radius. Its gradient is -precision times the point.
func scaleMixture(k int, squares float64) (logDensity, precision float64) {
	core, wide := math.Log(0.9)-squares/2, math.Log(0.1)-float64(k)*math.Log(100)-squares/2e4
	logDensity = floats.LogSumExp([]float64{core, wide})
	return logDensity, math.Exp(core-logDensity) + math.Exp(wide-logDensity)/1e4
}

// wideTailAlong is that mixture along a unit vector, and a standard normal across it.
func wideTailAlong(u []float64) target {
	return target{len(u), func(x, g []float64) float64 {
		t := vec.Dot(u, x)
		logDensity, precision := scaleMixture(1, t*t)
		vec.Axpby(g, -1, x, (1-precision)*t, u)
		return logDensity - (vec.Dot(x, x)-t*t)/2
	}}
}

// wideTail has it along the last axis.
func wideTail(dim int) target { return wideTailAlong(append(make([]float64, dim-1), 1)) }

func wideAllRound(dim int) target {
	return target{dim, func(x, g []float64) float64 {
		logDensity, precision := scaleMixture(dim, vec.Dot(x, x))
		vec.Scale(g, -precision, x)
		return logDensity
	}}
}

// stiffSum is a standard normal, given that its sum is 0 to within sd.
func stiffSum(dim int, sd float64) target {
	return target{dim, func(x, g []float64) float64 {
		vec.Affine(g, -1, x, -vec.Sum(x)/(sd*sd))
		return -(vec.Dot(x, x) + math.Pow(vec.Sum(x)/sd, 2)) / 2
	}}
}

func textbook() hmc.Config { return hmc.Config{Kernel: new(nuts.Tree), Textbook: true} }

func automatic() hmc.Config { return hmc.Config{Kernel: new(nuts.Tree), QuarterTurns: true} }

func newChain(t testing.TB, density target, index int, config hmc.Config) *hmc.Chain {
	random, start := stream.New(2, index), make([]float64, density.dim)
	for i := range start {
		start[i] = 4*random.Float64() - 2
	}
	chain, err := hmc.NewChain(density, start, 1, index, config)
	require.NoError(t, err)
	return chain
}

func warmed(t testing.TB, density target, index int, config hmc.Config) *hmc.Chain {
	chain := newChain(t, density, index, config)
	for chain.Warming() {
		next(t, chain)
	}
	return chain
}

func next(t testing.TB, chain *hmc.Chain) hmc.Info {
	info, err := chain.Next()
	if err != nil {
		t.Fatal(err)
	}
	return info
}

// draws returns four chains' draws of each coordinate.
func draws(t testing.TB, density target, n int, config hmc.Config) [][][]float64 {
	result := make([][][]float64, density.dim)
	for i := range result {
		result[i] = make([][]float64, 4)
	}
	for index := range 4 {
		chain := warmed(t, density, index, config)
		for range n {
			next(t, chain)
			for i, x := range chain.Position() {
				result[i][index] = append(result[i][index], x)
			}
		}
	}
	return result
}
