package torture

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func bananas() []Target {
	return []Target{
		parabola("twisted_normal", 8, 0, 10, 0.1, 1),
		parabola("rosenbrock", 2, 1, 0.7, 1, 0.1),
		ring(),
		product("product", factor{"a", 2, 1.5}, factor{"b", 3, 3}, 2, 0.4),
	}
}

// parabola has x[0] ~ Normal(mean, sd), x[1] ~ Normal(bend·x[0]², width), and standard normals.
func parabola(name string, dim int, mean, sd, bend, width float64) Target {
	across := func(x []float64) float64 { return (x[1] - bend*x[0]*x[0]) / width }
	return bare(name, dim, func(x, gradient []float64) float64 {
		u, v := (x[0]-mean)/sd, across(x)
		gradient[0], gradient[1] = 2*bend*x[0]*v/width-u/sd, -v/width
		return standardNormal(x[2:], gradient[2:]) - (u*u+v*v)/2
	}, func() []quantity {
		return []quantity{coordinate(0, normal(mean, sd)), {"distance across", across, normal(0, 1)}}
	})
}

// ring is a circle of radius 10 and width 0.2, with more mass where x[0] is high.
func ring() Target {
	radius := func(x []float64) float64 { return math.Hypot(x[0], x[1]) }
	return bare("ring", 2, func(x, gradient []float64) float64 {
		r := radius(x)
		cos, sin, pull := x[0]/r, x[1]/r, (10-r)/0.04
		gradient[0], gradient[1] = pull*cos+sin*sin/r, pull*sin-sin*cos/r
		return cos - square(r-10)/0.08
	}, func() []quantity {
		return []quantity{
			{"radius", radius, integrated(8, 12, func(r float64) float64 { return math.Log(r) + logNormal(r, 10, 0.2) })},
			{"angle", func(x []float64) float64 { return math.Atan2(x[1], x[0]) }, integrated(-math.Pi, math.Pi, math.Cos)},
		}
	})
}

// A factor is a parameter with a normal prior.
type factor struct {
	name     string
	mean, sd float64
}

// product has y ~ Normal(a·b, sd). Given either factor, the other integrates out.
func product(name string, a, b factor, y, sd float64) Target {
	marginal := func(a, b factor) law {
		return integrated(a.mean-8*a.sd, a.mean+8*a.sd, func(v float64) float64 {
			return logNormal(v, a.mean, a.sd) + logNormal(y, v*b.mean, math.Hypot(sd, v*b.sd))
		})
	}
	return written(name, func(m *model.Model) {
		first, second := m.Param(a.name, dist.Normal(a.mean, a.sd)), m.Param(b.name, dist.Normal(b.mean, b.sd))
		m.Observe("y", dist.Normal(first.Mul(second), sd), []float64{y})
	}, func() []quantity {
		return []quantity{element(a.name, 0, marginal(a, b)), element(b.name, 1, marginal(b, a))}
	})
}

// enzymeKinetics fits a Michaelis-Menten curve to rates that hardly bend, so it learns little but top/half.
func enzymeKinetics() Target {
	substrate, y := []float64{0.5, 1, 2, 3, 4, 6}, []float64{0.31, 0.42, 1.02, 1.33, 1.86, 2.58}
	return written("enzyme_kinetics", func(m *model.Model) {
		top, half, s := m.Param("top", dist.LogNormal(1, 2)), m.Param("half", dist.LogNormal(1, 2)), m.Data("substrate", substrate)
		m.Observe("y", dist.Normal(top.Mul(s).Div(half.Add(s)), 0.1), y)
	}, func() []quantity {
		top, half := marginals(grid{0, 11, 600}, grid{0, 12, 600}, func(logTop, logHalf float64) float64 {
			top, half, squares := math.Exp(logTop), math.Exp(logHalf), 0.0
			for i, s := range substrate {
				squares += square((y[i] - top*s/(half+s)) / 0.1)
			}
			return logNormal(logTop, 1, 2) + logNormal(logHalf, 1, 2) - squares/2
		})
		return []quantity{logOf("top", 0, top), logOf("half", 1, half)}
	})
}

// helix is a tube of width 0.25 that winds at radius 2 about x[0] ~ Normal(0, 3).
func helix() Target {
	across := func(x []float64) (u, v float64) { return 4 * (x[1] - 2*math.Cos(x[0])), 4 * (x[2] - 2*math.Sin(x[0])) }
	return bare("helix", 3, func(x, gradient []float64) float64 {
		u, v := across(x)
		gradient[0], gradient[1], gradient[2] = 8*(v*math.Cos(x[0])-u*math.Sin(x[0]))-x[0]/9, -4*u, -4*v
		return -(x[0]*x[0]/9 + u*u + v*v) / 2
	}, func() []quantity {
		squares := func(x []float64) float64 { return square(math.Hypot(across(x))) }
		return []quantity{coordinate(0, normal(0, 3)), {"squared distance across", squares, chiSquared(2)}}
	})
}
