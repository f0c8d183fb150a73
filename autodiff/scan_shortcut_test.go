package autodiff_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

func forwardAlgorithm(transitions, initial, emissions expr) expr {
	return ad.Scan(func(s expr, x ...expr) expr { return transitions.Add(s.ExpandRows(s)).LogSumExp().Add(x[0]) }, initial, emissions)
}

// The states lie up to thousands apart, and some transitions are rare or barred, so that probabilities underflow.
func TestTheForwardAlgorithmKeepsTheLogOfEveryState(t *testing.T) {
	const steps = 40
	for _, states := range []int{2, 3} {
		for _, spread := range []float64{1, 100, 2000} {
			for _, back := range []float64{0, -220, -800, math.Inf(-1)} {
				t.Run(fmt.Sprint(states, spread, back), func(t *testing.T) {
					barred := make([]float64, states*states)
					for k := range states {
						floats.AddConst(back, barred[k*states+k+1:(k+1)*states])
					}
					transitions, initial := ad.Input("transitions", states, states), ad.Input("initial", states)
					emissions := ad.Input("emissions", steps, states)
					point := normals(random(3), states*(states+1+steps))
					floats.Scale(spread, point[states*states:])

					var want []float64
					logs, terms := point[states*states:][:states], make([]float64, states)
					for step := range steps {
						for k := range states {
							floats.AddTo(terms, logs, point[k*states:][:states])
							floats.Add(terms, barred[k*states:][:states])
							want = append(want, floats.LogSumExp(terms)+point[states*(states+1+step)+k])
						}
						logs = want[step*states:]
					}
					all := forwardAlgorithm(transitions.Add(ad.Const(barred).Reshape(states, states)), initial, emissions)
					values, err := ad.CompileValues([]expr{all}, transitions, initial, emissions)
					require.NoError(t, err)
					assert.InDeltaSlice(t, want, values.NewEvaluator().Values(point), 1e-13*steps*spread)
					requireSameAsLiteral(t, point, all.At(-1).LogSumExp(), transitions, initial, emissions)
				})
			}
		}
	}
}

// Such steps are linear, or like the forward algorithm, or nearly so. A discarded root leaves NaN among the slopes of the way back.
func TestLongScansOfManyStatesMatchALoop(t *testing.T) {
	const steps = 60
	p, series := ad.Input("p", 4), ad.Input("series", steps)
	square := p.Reshape(2, 2).Tanh().Scale(0.4)
	for name, f := range map[string]step{
		"linear": func(s expr, x ...expr) expr {
			return square.MatMul(square.T().MatMul(s).Add(s.Mul(x[0].Tanh()))).Div(p.At(0).Cosh()).Add(x[0])
		},
		"nonlinear": func(s expr, x ...expr) expr { return square.MatMul(s.Tanh().Mul(s.Sum().Cos())).Add(x[0]) },
		"left to right": func(s expr, x ...expr) expr {
			return ad.Concat(s.At(0).Add(p.At(2)).LogAddExp(s.At(0).Add(x[0])), s.At(0).Add(p.At(3)).LogAddExp(s.At(1).Sub(x[0])))
		},
		"tempered": func(s expr, x ...expr) expr { return square.Add(s.ExpandRows(s).Scale(0.5)).LogSumExp().Add(x[0]) },
		"floored":  func(s expr, x ...expr) expr { return square.Add(s.ExpandRows(s)).LogSumExp().LogAddExp(x[0]) },
		"branch": func(s expr, x ...expr) expr {
			return square.MatMul(ad.Where(s.Greater(num(0.5)), s.Sqrt(), s.Scale(0.5))).Add(x[0])
		},
	} {
		t.Run(name, func(t *testing.T) {
			loop, err := ad.CompileValues([]expr{unrolled(f, p.Slice(0, 2), series)}, p, series)
			require.NoError(t, err)
			requireMatches(t, normals(random(2), 4+steps), func(x []float64) []float64 { return loop.NewEvaluator().Values(x) },
				ad.Scan(f, p.Slice(0, 2), series), p, series)
		})
	}
}

func BenchmarkForwardAlgorithm(b *testing.B) {
	transitions, emissions := ad.Input("transitions", 3, 3), ad.Input("emissions", 500, 3)
	all := forwardAlgorithm(transitions, ad.Const(make([]float64, 3)), emissions)
	e := compile(b, all.At(-1).LogSumExp(), transitions, emissions).NewEvaluator()
	point, gradient := normals(random(1), 1509), make([]float64, 1509)
	for b.Loop() {
		e.Gradient(point, gradient)
	}
}
