package graph

// LinearRecurrence returns x with x[t] = slope[t]·x[t−1] + intercept[t], where
// x[−1] is initial; or, backward, the same from the last step to the first.
// The slope and intercept may be scalars.
func (g *Graph) LinearRecurrence(steps int, backward bool, initial, slope, intercept *Node) *Node {
	if steps <= 4 {
		x := make([]*Node, steps)
		for step := range x {
			t := stepTime(step, steps, backward)
			initial = g.Add(g.Mul(g.element(slope, t), initial), g.element(intercept, t))
			x[t] = initial
		}
		return g.Concat(x...)
	}
	return g.Call(&Routine{
		Name: "recurrence", Key: backward, Cost: float64(steps),
		Bind: func(out []float64, args [][]float64) func() {
			return func() { linearRecurrence(out, backward, args[0][0], args[1], args[2]) }
		},
		Pullback: func(g *Graph, x, adjoint *Node) []*Node {
			later, previous := g.neighbours(x)
			total := g.LinearRecurrence(steps, true, g.Scalar(0), later, adjoint)
			return []*Node{g.Mul(g.Slice(x.Args[1], 0, 1), g.Slice(total, 0, 1)), g.Mul(total, previous), total}
		},
		keepsSign: true,
		masked:    maskedRecurrence,
		pins:      linearRecurrencePins,
		unroll: func(g *Graph, args [][]*Node) []*Node {
			x := args[0][0]
			return tabulate(steps, func(t int) *Node {
				x = g.Add(g.Mul(args[1][min(t, len(args[1])-1)], x), args[2][t])
				return x
			})
		},
	}, steps, initial, unbroadcast(slope), g.Broadcast(intercept, steps))
}

// neighbours returns, for each step of a recurrence, the next slope and the previous value.
func (g *Graph) neighbours(x *Node) (later, previous *Node) {
	later = x.Args[1]
	if later.Len > 1 {
		later = g.Concat(g.Slice(later, 1, x.Len-1), g.Scalar(0))
	}
	return later, g.Concat(x.Args[0], g.Slice(x, 0, x.Len-1))
}

// linearRecurrence goes four steps at a time. The four are first composed
// without x, so that only one product and one sum wait for the steps before.
func linearRecurrence(out []float64, backward bool, x float64, slope, intercept []float64) {
	t, direction := 0, 1
	if backward {
		t, direction = len(out)-1, -1
	}
	intercept = intercept[:len(out)]
	left := len(out)
	if len(slope) == 1 {
		a := slope[0]
		a2, a3, a4 := a*a, a*a*a, a*a*a*a
		for ; left >= 4; left, t = left-4, t+4*direction {
			b0 := intercept[t]
			b1 := a*b0 + intercept[t+direction]
			b2 := a*b1 + intercept[t+2*direction]
			b3 := a*b2 + intercept[t+3*direction]
			out[t], out[t+direction], out[t+2*direction] = a*x+b0, a2*x+b1, a3*x+b2
			x = a4*x + b3
			out[t+3*direction] = x
		}
	}
	for ; left > 0; left, t = left-1, t+direction {
		x = slope[min(t, len(slope)-1)]*x + intercept[t]
		out[t] = x
	}
}

// stepTime returns the position that a recursion reaches at a step.
func stepTime(step, steps int, backward bool) int {
	if backward {
		return steps - 1 - step
	}
	return step
}
