package torture

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/model"
)

// A density returns an unnormalised log density at x, and stores its gradient.
type density func(x, gradient []float64) float64

// bare makes a target of a density over the vector x.
func bare(name string, dim int, d density, watch func() []quantity) Target {
	return Target{Name: name, model: func() *model.Model { return model.FromFunc("x", dim, d) }, watch: watch}
}

// written makes a target of a model that declare builds.
func written(name string, declare func(m *model.Model), watch func() []quantity) Target {
	build := func() *model.Model {
		m := model.New()
		declare(m)
		return m
	}
	return Target{Name: name, model: build, watch: watch}
}

// law integrates a density of one coordinate.
func (d density) law(low, high float64) law {
	x, gradient := make([]float64, 1), make([]float64, 1)
	return integrated(low, high, func(at float64) float64 {
		x[0] = at
		return d(x, gradient)
	})
}

func standardNormal(x, gradient []float64) float64 {
	floats.ScaleTo(gradient, -1, x)
	return -floats.Dot(x, x) / 2
}

// independentNormals has the given sds, and means of 0.
func independentNormals(sds []float64) density {
	precisions := tabulate(len(sds), func(i float64) float64 { return 1 / square(sds[int(i)]) })
	return func(x, gradient []float64) float64 {
		floats.Scale(-1, floats.MulTo(gradient, x, precisions))
		return floats.Dot(x, gradient) / 2
	}
}

// geometric returns n numbers from first to last, in equal ratios.
func geometric(n int, first, last float64) []float64 {
	return floats.LogSpan(make([]float64, n), first, last)
}

// each gives every coordinate the same log density and slope.
func each(f func(x float64) (logDensity, slope float64)) density {
	return func(x, gradient []float64) (total float64) {
		for i := range x {
			var term float64
			term, gradient[i] = f(x[i])
			total += term
		}
		return total
	}
}

// amongNormals gives x[at] the density d, and makes the rest standard normal.
func amongNormals(at int, d density) density {
	return func(x, gradient []float64) float64 {
		return standardNormal(x[:at], gradient[:at]) + d(x[at:at+1], gradient[at:at+1]) + standardNormal(x[at+1:], gradient[at+1:])
	}
}

// A component is a weighted normal whose coordinates share a mean and an sd.
type component struct{ weight, mean, sd float64 }

func (c component) logDensity(x []float64) float64 {
	squares := 0.0
	for _, v := range x {
		squares += square(v - c.mean)
	}
	return math.Log(c.weight) - float64(len(x))*math.Log(c.sd) - squares/(2*c.sd*c.sd)
}

// mixture is a + b in any dimension, so it is also the marginal of one coordinate.
func mixture(a, b component) density {
	return func(x, gradient []float64) float64 {
		total, share := logAdd(a.logDensity(x), b.logDensity(x))
		for i, v := range x {
			gradient[i] = share*(a.mean-v)/(a.sd*a.sd) + (1-share)*(b.mean-v)/(b.sd*b.sd)
		}
		return total
	}
}

// logAdd returns log(e^a + e^b), and the share of e^a in the sum.
func logAdd(a, b float64) (total, share float64) {
	total = max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))
	return total, math.Exp(a - total)
}

// A rotation is the rows of an orthogonal matrix.
type rotation [][]float64

// cosines is the discrete cosine transform of type IV, which mixes all coordinates.
func cosines(n int) rotation {
	rows := make(rotation, n)
	for i := range rows {
		rows[i] = tabulate(n, func(j float64) float64 {
			return math.Sqrt(2/float64(n)) * math.Cos(math.Pi/float64(n)*(float64(i)+0.5)*(j+0.5))
		})
	}
	return rows
}

// of returns the density of x when R·x has the density d.
func (r rotation) of(d density) density {
	return func(x, gradient []float64) float64 {
		scratch := make([]float64, 2*len(x))
		z, byZ := scratch[:len(x)], scratch[len(x):]
		for i, row := range r {
			z[i] = floats.Dot(row, x)
		}
		total := d(z, byZ)
		clear(gradient)
		for i, row := range r {
			floats.AddScaled(gradient, byZ[i], row)
		}
		return total
	}
}

// axis watches element i of R·x.
func (r rotation) axis(name string, i int, truth law) quantity {
	return quantity{name, func(x []float64) float64 { return floats.Dot(r[i], x) }, truth}
}

// mahalanobis watches x'·Σ⁻¹·x of a centred normal density, which every coordinate moves.
func mahalanobis(dim int, d density) quantity {
	return quantity{"squared distance", func(x []float64) float64 { return -2 * d(x, make([]float64, dim)) }, chiSquared(dim)}
}
