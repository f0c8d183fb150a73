package graph

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/diff/fd"
)

func init() { Checking = true }

func TestEveryFunctionHasItsDerivative(t *testing.T) {
	assert.Subset(t, builtins, []*Function{Add, Select, LogBetaI, isNaN})
	for _, fn := range builtins {
		if fn.late || fn == frozen {
			continue
		}
		checked := 0
		for _, at := range [][3]float64{{0.3, 0.8, 0.6}, {2.4, 1.3, 0.2}, {-0.7, 0.4, 1.5}} {
			if math.IsNaN(fn.Eval(at[0], at[1], at[2])) {
				continue
			}
			g := New()
			args := mapped(at[:fn.arity], g.Scalar)
			for i := range args {
				want := fd.Derivative(func(v float64) float64 {
					moved := at
					moved[i] = v
					return fn.Eval(moved[0], moved[1], moved[2])
				}, at[i], &fd.Settings{Formula: fd.Central})
				got := g.partial(fn, args, g.Apply(fn, args...), i).Data[0]
				assert.InDelta(t, want, got, 1e-7*(1+math.Abs(want)), "%s at %v, by argument %d", fn.Name, at, i)
			}
			checked++
		}
		assert.Positive(t, checked, fn.Name)
	}
}

func TestAMissingDerivativeIsNeverZero(t *testing.T) {
	routine := &Routine{Name: "new", Bind: func([]float64, [][]float64) func() { return func() {} }}
	for _, operation := range []func(g *Graph, x *Node) *Node{
		func(g *Graph, x *Node) *Node { return g.Apply(unary("new", math.Cbrt), x) },
		func(g *Graph, x *Node) *Node { return g.Call(routine, 1, x) },
	} {
		g := New()
		x := g.Input(0, 1)
		y := operation(g, x)
		assert.PanicsWithValue(t, "graph: new has no derivative", func() { g.Gradient(y, x) })
		Checking = false
		gradient := g.Gradient(y, x)
		Checking = true
		assert.True(t, math.IsNaN(gradient.Data[0]))
	}
}

func TestCheckerFindsBrokenNodes(t *testing.T) {
	for want, broken := range map[string]func(g *Graph, x *Node) *Node{
		"not an earlier node":   func(g *Graph, x *Node) *Node { return g.Add(x, New().Input(0, 4)) },
		"cannot come from":      func(g *Graph, x *Node) *Node { return g.Slice(x, 3, 2) },
		"index is out of range": func(g *Graph, x *Node) *Node { return g.Gather(x, g.NewIndex([]int32{0, 4}, 4)) },
		"has been changed": func(_ *Graph, x *Node) *Node {
			x.Offset++
			return x
		},
	} {
		g := New()
		assert.ErrorContains(t, g.checkNode(broken(g, g.Input(0, 4))), want)
	}
}
