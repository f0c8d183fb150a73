package model_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

func benchmarkGradient(b *testing.B, p *target.Posterior) {
	e, position, gradient := p.NewEvaluator(), normals(random(), p.Dim()), make([]float64, p.Dim())
	for b.Loop() {
		e.LogDensityGradient(position, gradient)
	}
}

func BenchmarkLinearRegressionGradient(b *testing.B) {
	for _, rows := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			r := random()
			benchmarkGradient(b, compile(b, regression(normals(r, rows), normals(r, rows))))
		})
	}
}

func BenchmarkSpellings(b *testing.B) {
	const rows, cols = 5000, 10
	r := random()
	design, y := mat.NewDense(rows, cols, normals(r, rows*cols)), make([]float64, rows)
	for i := range y {
		y[i] = float64(r.IntN(2))
	}
	byColumns := func(m *model.Model, weight model.Expr, through func(string, model.Expr) model.Expr) model.Expr {
		sum := autodiff.Const(0)
		for j := range cols {
			sum = through(fmt.Sprint("sum", j), sum.Add(weight.At(j).Mul(m.Data(fmt.Sprint("x", j), mat.Col(nil, j, design)))))
		}
		return sum
	}
	spellings := []struct {
		name string
		mean func(m *model.Model, weight model.Expr) model.Expr
	}{
		{"matrix", func(m *model.Model, weight model.Expr) model.Expr { return m.Matrix("x", design).MatMul(weight) }},
		{"columns", func(m *model.Model, weight model.Expr) model.Expr {
			return byColumns(m, weight, func(_ string, x model.Expr) model.Expr { return x })
		}},
		{"derived", func(m *model.Model, weight model.Expr) model.Expr {
			return byColumns(m, weight, func(name string, x model.Expr) model.Expr { return m.Derived(name, x) })
		}},
	}
	for _, family := range []string{"normal", "logistic"} {
		for _, spelling := range spellings {
			b.Run(family+"/"+spelling.name, func(b *testing.B) {
				m := model.New()
				mean := m.Param("level", dist.Normal(0, 1)).Add(spelling.mean(m, m.Param("weight", dist.Normal(0, 1), model.Size(cols))))
				if family == "normal" {
					m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(1))), y)
				} else {
					m.Observe("y", dist.BernoulliLogit(mean), y)
				}
				benchmarkGradient(b, compile(b, m))
			})
		}
	}
}

func BenchmarkCompile100000Parameters(b *testing.B) {
	const count = 100_000
	ys := normals(random(), count)
	b.Run("one vector", func(b *testing.B) {
		for b.Loop() {
			m := model.New()
			level := m.Param("level", dist.Normal(0, m.Param("spread", dist.HalfNormal(1))), model.Size(count))
			m.Observe("y", dist.Normal(level, 1), ys)
			compile(b, m)
		}
	})
	b.Run("scalars with fixed priors", func(b *testing.B) {
		for b.Loop() {
			m, levels := model.New(), make([]model.Expr, count)
			for i := range levels {
				levels[i] = m.Param(fmt.Sprint("level", i), dist.Normal(0, 1))
			}
			m.Observe("y", dist.Normal(autodiff.Stack(levels...), 1), ys)
			compile(b, m)
		}
	})
}

func BenchmarkPriorStart(b *testing.B) {
	scalars := func(mean func(previous, sum model.Expr) model.Expr) func() *model.Model {
		return func() *model.Model {
			m := model.New()
			previous := m.Param("first", dist.Normal(0, 1))
			sum := previous
			for i := range 10_000 {
				previous = m.Param(fmt.Sprint("x", i), dist.Normal(mean(previous, sum), 1))
				sum = sum.Scale(0.5).Add(previous.Scale(0.1))
			}
			return m
		}
	}
	for name, build := range map[string]func() *model.Model{
		"regression": func() *model.Model { return regression([]float64{1, 2, 4}, []float64{3, 4, 4}) },
		"vector": func() *model.Model {
			return hierarchy(func(mu, s, _ model.Expr) dist.Distribution { return dist.Normal(mu, s) }, 100_000)
		},
		"scalars":    scalars(func(_, _ model.Expr) model.Expr { return autodiff.Const(0) }),
		"walk":       scalars(func(previous, _ model.Expr) model.Expr { return previous }),
		"cumulative": scalars(func(_, sum model.Expr) model.Expr { return sum }),
	} {
		b.Run(name, func(b *testing.B) {
			var first time.Duration
			r := random()
			for range b.N {
				b.StopTimer()
				p, err := target.Of(build(), target.Recentred)
				require.NoError(b, err)
				e, began := p.NewEvaluator(), time.Now()
				_, err = p.PriorStart(r, e, nil)
				first += time.Since(began)
				require.NoError(b, err)
				b.StartTimer()
				_, _ = p.PriorStart(r, e, nil)
			}
			b.ReportMetric(float64(first)/float64(b.N), "ns/first")
		})
	}
}
