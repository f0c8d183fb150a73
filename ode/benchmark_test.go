package ode_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/ode"
)

func benchmarkGradient(b *testing.B, y, x expr, point []float64) {
	program, err := ad.Compile(y.Square().Sum(), x)
	require.NoError(b, err)
	e, gradient := program.NewEvaluator(), make([]float64, len(point))
	for b.Loop() {
		e.Gradient(point, gradient)
	}
	require.NoError(b, e.Failure())
}

func BenchmarkLotkaVolterra(b *testing.B) {
	x := ad.Input("x", 6)
	y := ode.System{
		Rate: func(_, z expr, _ ...expr) expr {
			return z.Mul(ad.Concat(x.At(0).Sub(x.At(1).Mul(z.At(1))), x.At(3).Mul(z.At(0)).Sub(x.At(2))))
		},
		Initial: x.Slice(4, 6), RelTol: 1e-5, AbsTol: 1e-3,
	}.Solve(num(1).Broadcast(20).CumSum())
	benchmarkGradient(b, y, x, []float64{0.55, 0.028, 0.8, 0.024, 34, 5.9})
}

func BenchmarkRobertson(b *testing.B) {
	x := ad.Input("x", 3)
	s := robertson(x)
	s.AbsTol = 1e-10
	benchmarkGradient(b, s.Solve(vector(0.4, 40, 4e3, 4e5)), x, make([]float64, 3))
}

// Each subject takes four doses by mouth, and is measured eight times.
func BenchmarkSubjects(b *testing.B) {
	for _, count := range []int{1, 3, 4, 12, 64, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var subject []int
			var point []float64
			for s := range count {
				subject = append(subject, slices.Repeat([]int{s}, 8)...)
				point = append(point, 0.8+0.1*float64(s%9), 0.1+0.02*float64(s%7))
			}
			x := ad.Input("x", count, 2)
			y := ode.System{
				Rate: oral, Initial: vector(0, 0), Args: []expr{x.Col(0), x.Col(1)},
				Doses: []ode.Dose{{Time: vector(0, 12, 24, 36), Amount: num(10)}},
			}.SolveEach(ad.Const(subject), ad.Const(slices.Repeat([]float64{0.5, 1, 2, 4, 8, 12, 24, 48}, count)))
			benchmarkGradient(b, y, x, point)
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/subject")
		})
	}
}

// A chain of compartments, with one rate constant for each.
func BenchmarkCompile(b *testing.B) {
	for _, states := range []int{3, 10, 30} {
		for _, stiff := range []bool{false, true} {
			b.Run(fmt.Sprintf("states=%d/stiff=%v", states, stiff), func(b *testing.B) {
				k := ad.Input("k", states)
				y := ode.System{
					Rate: func(_, y expr, _ ...expr) expr {
						flow := k.Mul(y).Div(y.Shift(1))
						return ad.Concat(flow.At(-1), flow.Slice(0, -1)).Sub(flow)
					},
					Initial: num(1).Broadcast(states), Stiff: stiff,
				}.Solve(vector(1))
				for b.Loop() {
					_, err := ad.Compile(y.Square().Sum(), k)
					require.NoError(b, err)
				}
			})
		}
	}
}

// A Hill function and a seasonal force use functions that have no vector kernel.
func BenchmarkHillAndSeason(b *testing.B) {
	for _, count := range []int{1, 64} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			x, subject := ad.Input("x", 3), num(1).Broadcast(count).CumSum()
			y := ode.System{
				Rate: func(t, y expr, own ...expr) expr {
					bound := y.Pow(x.At(0))
					return t.Sin().Shift(1).Mul(own[0]).Sub(x.At(2).Mul(bound).Div(bound.Shift(1)))
				},
				Initial: num(1), Args: []expr{subject.Scale(0.001).Add(x.At(1))},
			}.SolveEach(subject.Shift(-1), num(10).Expand(subject))
			benchmarkGradient(b, y, x, []float64{1.7, 0.5, 1})
		})
	}
}
