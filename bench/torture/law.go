package torture

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A quantity is a function of the parameters, which lie end to end in the order
// of their declaration, and its true law.
type quantity struct {
	name string
	of   func(x []float64) float64
	law
}

// element watches x[i].
func element(name string, i int, truth law) quantity {
	return quantity{name, func(x []float64) float64 { return x[i] }, truth}
}

// logOf watches log x[i].
func logOf(name string, i int, truth law) quantity {
	return quantity{"log " + name, func(x []float64) float64 { return math.Log(x[i]) }, truth}
}

// asinhOf watches asinh x[i], which has moments even where x[i] has none.
func asinhOf(name string, i int, truth law) quantity {
	return quantity{"asinh " + name, func(x []float64) float64 { return math.Asinh(x[i]) }, truth}
}

// coordinate watches x[i] of a bare density.
func coordinate(i int, truth law) quantity { return element(fmt.Sprintf("x[%d]", i), i, truth) }

// A law is what is checked of a distribution. A moment that does not exist is +Inf.
type law struct {
	mean, variance float64
	fourth         float64 // central moment
	cuts           []cut
}

// A cut says that P(X < at) = below.
type cut struct{ at, below float64 }

func (c cut) indicator(x float64) float64 {
	if x < c.at {
		return 1
	}
	return 0
}

// quantiles cuts a law at its median and at the ends of its central 95% interval.
func quantiles(quantile func(p float64) float64) []cut {
	var cuts []cut
	for _, p := range []float64{0.025, 0.5, 0.975} {
		cuts = append(cuts, cut{quantile(p), p})
	}
	return cuts
}

// probabilities is a law of which only the cuts are checked.
func probabilities(cuts ...cut) law {
	return law{variance: math.Inf(1), fourth: math.Inf(1), cuts: cuts}
}

func normal(mean, sd float64) law {
	return law{mean, sd * sd, 3 * math.Pow(sd, 4), quantiles(distuv.Normal{Mu: mean, Sigma: sd}.Quantile)}
}

func student(nu, location, scale float64) law {
	l := probabilities(quantiles(distuv.StudentsT{Nu: nu, Mu: location, Sigma: scale}.Quantile)...)
	if nu > 2 {
		l.mean, l.variance = location, scale*scale*nu/(nu-2)
	}
	if nu > 4 {
		l.fourth = l.variance * l.variance * (3 + 6/(nu-4))
	}
	return l
}

func gamma(shape, rate float64) law {
	variance := shape / (rate * rate)
	return law{shape / rate, variance, variance * variance * (3 + 6/shape), quantiles(distuv.Gamma{Alpha: shape, Beta: rate}.Quantile)}
}

func chiSquared(degrees int) law { return gamma(float64(degrees)/2, 0.5) }

func uniform(low, high float64) law { return integrated(low, high, func(float64) float64 { return 0 }) }

// integrated finds the law of an unnormalised log density by the midpoint rule.
// The range must hold all the mass, and the narrowest feature a few cells.
func integrated(low, high float64, logDensity func(float64) float64) law {
	return grid{low, high, 20000}.integrate(logDensity)
}

// A grid is a range in equal cells.
type grid struct {
	low, high float64
	cells     int
}

func (g grid) width() float64 { return (g.high - g.low) / float64(g.cells) }

// at returns f at the middle of each cell.
func (g grid) at(f func(float64) float64) []float64 {
	return tabulate(g.cells, func(i float64) float64 { return f(g.low + (i+0.5)*g.width()) })
}

// marginals integrates a log density of two variables over each in turn.
func marginals(first, second grid, logDensity func(a, b float64) float64) (law, law) {
	ofFirst := func(a float64) float64 {
		return floats.LogSumExp(second.at(func(b float64) float64 { return logDensity(a, b) }))
	}
	ofSecond := func(b float64) float64 {
		return floats.LogSumExp(first.at(func(a float64) float64 { return logDensity(a, b) }))
	}
	return first.integrate(ofFirst), second.integrate(ofSecond)
}

func (g grid) integrate(logDensity func(float64) float64) law {
	width, points, mass := g.width(), g.at(func(x float64) float64 { return x }), g.at(logDensity)
	total := floats.LogSumExp(mass)
	for i := range mass {
		mass[i] = math.Exp(mass[i] - total)
	}
	cumulative := floats.CumSum(make([]float64, g.cells), mass)
	quantile := func(p float64) float64 {
		i := sort.SearchFloat64s(cumulative, p)
		return points[i] + width*(0.5-(cumulative[i]-p)/mass[i])
	}
	return law{stat.Mean(points, mass), stat.Moment(2, points, mass), stat.Moment(4, points, mass), quantiles(quantile)}
}

func logNormal(x, mean, sd float64) float64 { return distuv.Normal{Mu: mean, Sigma: sd}.LogProb(x) }

func square(x float64) float64 { return x * x }

// tabulate returns f(0), ..., f(n−1).
func tabulate(n int, f func(i float64) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = f(float64(i))
	}
	return values
}

// noise returns the n normal scores Φ⁻¹((i+½)/n) in a scrambled order, so that
// data need no random numbers. n must not be a multiple of 7.
func noise(n int) []float64 {
	return tabulate(n, func(i float64) float64 {
		return distuv.UnitNormal.Quantile((math.Mod(7*i, float64(n)) + 0.5) / float64(n))
	})
}

// whiteNoise returns n independent standard normals, for data whose order matters.
func whiteNoise(seed uint64, n int) []float64 {
	r := rand.New(rand.NewPCG(seed, 0))
	return tabulate(n, func(float64) float64 { return r.NormFloat64() })
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func lgamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}
