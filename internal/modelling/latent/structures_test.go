package latent_test

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A structure is a linear predictor that is Gaussian with mean 0, given some positive numbers s.
type structure struct {
	name         string
	rows, scales int
	predictor    func(m *model.Model, s []expr) expr
	// covariance is that of two rows.
	covariance func(i, j int, s []float64) float64
}

// rows is the usual number, and steps that of a series.
const rows, steps = 30, 12

// The groupings are uneven. Each class lies in one school, and items cross both.
func class(i int) int  { return i * i % 31 % 6 }
func school(i int) int { return class(i) / 2 }
func item(i int) int   { return i % 4 }

func covariate(i int) float64 { return math.Sin(float64(3*i + 1)) }

// basis is a smooth bump for each k, and feature a covariate.
func basis(i, k int) float64   { return math.Exp(-math.Pow(float64(i)/6-float64(k), 2)) }
func feature(i, k int) float64 { return math.Cos(float64((i + 1) * (k + 2))) }

func tabulate[T any](n int, f func(int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func column[T int | float64](n int, f func(int) T) expr {
	return autodiff.Const(tabulate(n, func(i int) float64 { return float64(f(i)) }))
}

func matrix(n, columns int, f func(i, k int) float64) *mat.Dense {
	return mat.NewDense(n, columns, tabulate(n*columns, func(at int) float64 { return f(at/columns, at%columns) }))
}

func sum(n int, f func(k int) float64) (total float64) {
	for k := range n {
		total += f(k)
	}
	return total
}

func same(a, b int) float64 {
	if a == b {
		return 1
	}
	return 0
}

func square(x float64) float64 { return x * x }

// correlation takes a positive number to (−1, 1).
func correlation(s float64) float64 { return (s - 1) / (s + 1) }
func correlationOf(s expr) expr     { return s.Shift(-1).Div(s.Shift(1)) }

var standard = dist.Normal(0, 1)

// A spelling declares Normal(mean, sd) effects.
type spelling func(m *model.Model, name string, mean, sd expr, size ...int) expr

func centred(m *model.Model, name string, mean, sd expr, size ...int) expr {
	return m.Param(name, dist.Normal(mean, sd), model.Size(size...))
}

func scaled(m *model.Model, name string, mean, sd expr, size ...int) expr {
	return mean.Add(sd.Mul(m.Param(name, standard, model.Size(size...))))
}

var zero, one = autodiff.Const(0), autodiff.Const(1)

func structures() []structure {
	all := append(correlatedGroups(), series()...)
	all = append(all, zeroSum(5), zeroSum(200), gaussianProcess(7), gaussianProcess(40))
	for name, effects := range map[string]spelling{"centred": centred, "scaled": scaled} {
		for _, s := range append(groups(effects), append(weights(effects), loops(effects)...)...) {
			s.name += ", " + name
			all = append(all, s)
		}
	}
	return all
}

func groups(effects spelling) []structure {
	classes, items := column(rows, class), column(rows, item)
	return []structure{{
		"one grouping", rows, 1,
		func(m *model.Model, s []expr) expr {
			a := effects(m, "a", m.Param("mean", dist.Normal(0, 2)), s[0], 7) // the last has no rows
			return a.Gather(classes).Add(m.Param("slope", dist.Normal(0, 3)).Mul(column(rows, covariate)))
		},
		func(i, j int, s []float64) float64 {
			return 4 + square(s[0])*same(class(i), class(j)) + 9*covariate(i)*covariate(j)
		},
	}, {
		"nested", rows, 2,
		func(m *model.Model, s []expr) expr {
			schools := effects(m, "school", m.Param("mean", standard), s[0], 3)
			return effects(m, "class", schools.Gather(column(6, func(c int) int { return c / 2 })), s[1], 6).Gather(classes)
		},
		func(i, j int, s []float64) float64 {
			return 1 + square(s[0])*same(school(i), school(j)) + square(s[1])*same(class(i), class(j))
		},
	}, {
		"crossed", rows, 2,
		func(m *model.Model, s []expr) expr {
			return effects(m, "a", zero, s[0], 6).Gather(classes).Add(effects(m, "b", zero, s[1], 4).Gather(items))
		},
		func(i, j int, s []float64) float64 {
			return square(s[0])*same(class(i), class(j)) + square(s[1])*same(item(i), item(j))
		},
	}, {
		"slopes", rows, 2,
		func(m *model.Model, s []expr) expr {
			slopes := effects(m, "b", m.Param("slope", standard), s[1], 6)
			return effects(m, "a", zero, s[0], 6).Gather(classes).Add(slopes.Gather(classes).Mul(column(rows, covariate)))
		},
		func(i, j int, s []float64) float64 {
			both := covariate(i) * covariate(j)
			return both + (square(s[0])+square(s[1])*both)*same(class(i), class(j))
		},
	}, {
		"differences", rows, 1,
		func(m *model.Model, s []expr) expr { // a team may meet itself
			skill := effects(m, "skill", zero, s[0], 6)
			return skill.Gather(classes).Sub(skill.Gather(items))
		},
		func(i, j int, s []float64) float64 {
			return square(s[0]) * (same(class(i), class(j)) - same(class(i), item(j)) - same(item(i), class(j)) + same(item(i), item(j)))
		},
	}, {
		"less their mean", rows, 1,
		func(m *model.Model, s []expr) expr {
			a := effects(m, "a", zero, s[0], 6)
			return a.Sub(a.Mean()).Gather(classes)
		},
		func(i, j int, s []float64) float64 { return square(s[0]) * (same(class(i), class(j)) - 1./6) },
	}, {
		"cumulative sum", steps, 1,
		func(m *model.Model, s []expr) expr {
			return m.Param("first", dist.Normal(0, 2)).Add(effects(m, "step", zero, s[0], steps).CumSum())
		},
		func(i, j int, s []float64) float64 { return 4 + square(s[0])*float64(1+min(i, j)) },
	}, {
		"cumulative sum of one", steps, 1,
		func(m *model.Model, s []expr) expr { return effects(m, "step", zero, s[0], steps).CumSum().CumSum() },
		func(i, j int, s []float64) float64 {
			return square(s[0]) * sum(1+min(i, j), func(k int) float64 { return float64((i - k + 1) * (j - k + 1)) })
		},
	}, {
		"scan", steps, 2,
		func(m *model.Model, s []expr) expr {
			step := func(state expr, shock ...expr) expr { return correlationOf(s[1]).Mul(state).Add(shock[0]) }
			return autodiff.Scan(step, m.Param("first", standard), effects(m, "shock", zero, s[0], steps))
		},
		func(i, j int, s []float64) float64 { return autoregressive(i+1, j+1, correlation(s[1]), s[0]) },
	}}
}

// autoregressive is the covariance of a first-order series that starts at a standard normal.
func autoregressive(i, j int, rho, sd float64) float64 {
	return math.Pow(rho, float64(i+j)) + square(sd)*sum(min(i, j), func(k int) float64 { return math.Pow(rho, float64(i+j-2*k-2)) })
}

func weights(effects spelling) []structure {
	const size = 5
	return []structure{{
		"spline", rows, 1,
		func(m *model.Model, s []expr) expr {
			return m.Matrix("basis", matrix(rows, size, basis)).MatMul(effects(m, "w", zero, s[0], size)).Add(m.Param("level", standard))
		},
		func(i, j int, s []float64) float64 {
			return 1 + square(s[0])*sum(size, func(k int) float64 { return basis(i, k) * basis(j, k) })
		},
	}, {
		"spectral weights", rows, 2,
		func(m *model.Model, s []expr) expr {
			sd := s[0].Mul(s[1].Mul(column(size, func(k int) float64 { return -float64(k) / 4 })).Exp())
			return m.Matrix("waves", matrix(rows, size, feature)).MatMul(effects(m, "w", zero, sd, size))
		},
		func(i, j int, s []float64) float64 {
			return sum(size, func(k int) float64 { return square(s[0]*math.Exp(-s[1]*float64(k)/4)) * feature(i, k) * feature(j, k) })
		},
	}, {
		"horseshoe", rows, 1 + size,
		func(m *model.Model, s []expr) expr {
			return m.Matrix("x", matrix(rows, size, feature)).MatMul(effects(m, "beta", zero, s[0].Mul(autodiff.Concat(s[1:]...)), size))
		},
		func(i, j int, s []float64) float64 {
			return sum(size, func(k int) float64 { return square(s[0]*s[1+k]) * feature(i, k) * feature(j, k) })
		},
	}}
}

// loops declare a scalar for each effect: too few for a plate, and enough.
func loops(effects spelling) (all []structure) {
	for _, n := range []int{6, 40} {
		all = append(all, structure{
			fmt.Sprint("loop of ", n), n, 1,
			func(m *model.Model, s []expr) expr {
				mean := m.Param("mean", standard)
				return autodiff.Concat(tabulate(n, func(i int) expr { return effects(m, fmt.Sprint("a", i), mean, s[0]) })...)
			},
			func(i, j int, s []float64) float64 { return 1 + square(s[0])*same(i, j) },
		}, structure{
			fmt.Sprint("chain of ", n), n, 1,
			func(m *model.Model, s []expr) expr {
				level := m.Param("first", standard)
				return autodiff.Concat(tabulate(n, func(i int) expr {
					level = effects(m, fmt.Sprint("level", i), level.Scale(0.9), s[0])
					return level
				})...)
			},
			func(i, j int, s []float64) float64 { return autoregressive(i+1, j+1, 0.9, s[0]) },
		})
	}
	return all
}

func correlatedGroups() (all []structure) {
	covariance := func(i, j int, s []float64) float64 {
		across := correlation(s[2]) * s[0] * s[1] * (covariate(i) + covariate(j))
		return (square(s[0]) + across + square(s[1])*covariate(i)*covariate(j)) * same(class(i), class(j))
	}
	for name, declare := range map[string]func(m *model.Model, factor expr) expr{
		"MvNormalCholesky": func(m *model.Model, l expr) expr { return m.Param("u", dist.MvNormalCholesky(0, l), model.Size(6, 2)) },
		"MvNormal": func(m *model.Model, l expr) expr {
			return m.Param("u", dist.MvNormal(0, l.MatMul(l.T())), model.Size(6, 2))
		},
		"z times a factor": func(m *model.Model, l expr) expr { return m.Param("z", standard, model.Size(6, 2)).MatMul(l.T()) },
		"a factor times z": func(m *model.Model, l expr) expr { return l.MatMul(m.Param("z", standard, model.Size(2, 6))).T() },
	} {
		all = append(all, structure{"correlated, " + name, rows, 3, func(m *model.Model, s []expr) expr {
			rho := correlationOf(s[2])
			factor := autodiff.Concat(s[0], zero, s[1].Mul(rho), s[1].Mul(rho.Square().OneMinus().Sqrt())).Reshape(2, 2)
			u := declare(m, factor).Gather(column(rows, class))
			return u.Col(0).Add(u.Col(1).Mul(column(rows, covariate)))
		}, covariance})
	}
	return all
}

func series() []structure {
	return []structure{{
		"random walk", steps, 1,
		func(m *model.Model, s []expr) expr {
			return m.Param("level", dist.GaussianRandomWalk(m.Param("drift", standard), s[0], standard), model.Size(steps))
		},
		func(i, j int, s []float64) float64 { return float64(i*j) + autoregressive(i, j, 1, s[0]) },
	}, {
		"random walks in rows", 2 * steps, 1,
		func(m *model.Model, s []expr) expr {
			return m.Param("level", dist.GaussianRandomWalk(0, s[0], standard), model.Size(2, steps)).Reshape(-1)
		},
		func(i, j int, s []float64) float64 {
			return same(i/steps, j/steps) * autoregressive(i%steps, j%steps, 1, s[0])
		},
	}, {
		"AR(1)", steps, 2,
		func(m *model.Model, s []expr) expr {
			return m.Param("level", dist.AR(0, correlationOf(s[1]).Reshape(1), s[0], standard), model.Size(steps))
		},
		func(i, j int, s []float64) float64 { return autoregressive(i, j, correlation(s[1]), s[0]) },
	}, {
		"AR(2)", steps, 2,
		func(m *model.Model, s []expr) expr {
			rho := autodiff.Concat(correlationOf(s[1]), autodiff.Const(0.3))
			return m.Param("level", dist.AR(0, rho, s[0], standard), model.Size(steps))
		},
		func(i, j int, s []float64) float64 {
			return sum(steps, func(shock int) float64 {
				response := make([]float64, steps)
				response[shock] = []float64{1, 1, s[0]}[min(shock, 2)]
				for k := 2; k < steps; k++ {
					response[k] += correlation(s[1])*response[k-1] + 0.3*response[k-2]
				}
				return response[i] * response[j]
			})
		},
	}, {
		"scale times a cumulative sum", steps, 1,
		func(m *model.Model, s []expr) expr {
			return s[0].Mul(m.Param("z", standard, model.Size(steps)).CumSum())
		},
		func(i, j int, s []float64) float64 { return square(s[0]) * float64(1+min(i, j)) },
	}, {
		"scale inside a scan", steps, 2,
		func(m *model.Model, s []expr) expr {
			step := func(state expr, z ...expr) expr { return correlationOf(s[1]).Mul(state).Add(s[0].Mul(z[0])) }
			return autodiff.Scan(step, m.Param("first", standard), m.Param("z", standard, model.Size(steps)))
		},
		func(i, j int, s []float64) float64 { return autoregressive(i+1, j+1, correlation(s[1]), s[0]) },
	}, {
		"products of neighbours in a prior term", steps, 2,
		func(m *model.Model, s []expr) expr {
			x, rho := m.Param("x", dist.Flat(), model.Size(steps)), correlationOf(s[1])
			head, tail := x.Slice(0, steps-1), x.Slice(1, steps)
			form := tail.Dot(tail).Add(rho.Square().Mul(head.Dot(head))).Sub(rho.Scale(2).Mul(head.Dot(tail)))
			m.AddLogPrior("first", standard.LogDensity(x.At(0)))
			m.AddLogPrior("steps", form.Div(s[0].Square()).Scale(-0.5).Sub(s[0].Log().Scale(steps-1)))
			return x
		},
		func(i, j int, s []float64) float64 { return autoregressive(i, j, correlation(s[1]), s[0]) },
	}, {
		"a precision matrix in a prior term", steps, 1,
		func(m *model.Model, s []expr) expr {
			x := m.Param("x", dist.Flat(), model.Size(steps))
			precision := m.Matrix("Q", matrix(steps, steps, func(i, k int) float64 { return 2*same(i, k) - same(i, k+1) - same(i+1, k) }))
			m.AddLogPrior("field", x.Dot(precision.MatMul(x)).Div(s[0].Square()).Scale(-0.5).Sub(s[0].Log().Scale(steps)))
			return x
		},
		func(i, j int, s []float64) float64 { // a Brownian bridge
			return square(s[0]) * float64((1+min(i, j))*(steps-max(i, j))) / (steps + 1)
		},
	}, {
		"differences in a prior term", steps, 1,
		func(m *model.Model, s []expr) expr {
			level := m.Param("level", dist.Flat(), model.Size(steps))
			m.AddLogPrior("first", standard.LogDensity(level.At(0)))
			m.AddLogPrior("steps", dist.Normal(level.Slice(0, steps-1), s[0]).LogDensity(level.Slice(1, steps)))
			return level
		},
		func(i, j int, s []float64) float64 { return autoregressive(i, j, 1, s[0]) },
	}}
}

func zeroSum(size int) structure {
	n, group := size+10, func(i int) int { return i % size }
	return structure{
		fmt.Sprint("zero sum of ", size), n, 1,
		func(m *model.Model, s []expr) expr {
			return m.Param("a", dist.ZeroSumNormal(s[0]), model.Size(size)).Gather(column(n, group)).Add(m.Param("mean", standard))
		},
		func(i, j int, s []float64) float64 {
			return 1 + square(s[0])*(same(group(i), group(j))-1/float64(size))
		},
	}
}

// A small one is summed by pairs of terms, and a larger one as a block of several panels.
func gaussianProcess(n int) structure {
	const jitter = 1e-3
	return structure{
		fmt.Sprint("Gaussian process of ", n), n, 2,
		func(m *model.Model, s []expr) expr {
			return gp.Process{Kernel: gp.Matern12(s[0], s[1]), Jitter: jitter}.Latent(m, "z", column(n, covariate)).Values
		},
		func(i, j int, s []float64) float64 {
			return square(s[0])*math.Exp(-math.Abs(covariate(i)-covariate(j))/s[1]) + jitter*same(i, j)
		},
	}
}
