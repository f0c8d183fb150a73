package autodiff_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/naive"
	"github.com/kurumi-mcmc/kurumi/ode"
)

// requireSameAsNaive checks the programs for the elements of an expression, and for
// the gradient of a random combination of them, against the naive interpreter.
func requireSameAsNaive(t require.TestingT, r *rand.Rand, output expr, inputs ...expr) {
	values, err := ad.CompileValues([]expr{output}, inputs...)
	require.NoError(t, err)
	point, direction := normals(r, values.Dim()), normals(r, values.Dim())
	want := naive.Eval(ir.Of(output), ir.Nodes(inputs...), point, direction)
	got := values.NewEvaluator().Values(point)
	require.Len(t, got, len(want))
	weights, size := normals(r, len(want)), 1.0
	var total naive.Dual
	for _, x := range want {
		size += math.Abs(x.Value) + math.Abs(x.Slope)
	}
	for i, x := range want {
		require.InDelta(t, x.Value, got[i], 1e-11*size, "element %d of\n%v", i, values)
		total.Value += weights[i] * x.Value
		total.Slope += weights[i] * x.Slope
	}
	for _, compile := range []func(expr, ...expr) (*ad.Program, error){ad.Compile, ad.CompileLiteral} {
		program, err := compile(output.Reshape(-1).Dot(ad.Const(weights)), inputs...)
		require.NoError(t, err)
		value, gradient := gradientAt(program, point...)
		require.InDelta(t, total.Value, value, 1e-11*size, "the value of\n%v", program)
		require.InDelta(t, total.Slope, floats.Dot(gradient, direction), 1e-11*(size+floats.Norm(gradient, 1)), "the slope of\n%v", program)
	}
}

func TestRandomArraysOfEveryOperation(t *testing.T) {
	generated := map[ir.Op]int{}
	for seed := range uint64(1500) {
		g := newGrower(random(seed))
		for range 1 + g.IntN(10) {
			g.grow()
		}
		output := g.pool[len(g.pool)-1]
		switch g.IntN(8) {
		case 0:
			output = overflowing(output)
		case 1, 2, 3, 4:
			output = output.Add(g.pick().Tanh().Sum())
		}
		for _, n := range ir.All(nil, ir.Of(output)) {
			if n.Varies() || n.InStep() || n.Op == ir.Const || n.Op == ir.Count || n.Op == ir.MarkovPosterior {
				generated[n.Op]++
			}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { requireSameAsNaive(t, g.Rand, output, g.inputs...) })
	}
	for op := ir.Invalid + 1; op < ir.NumOps; op++ {
		assert.True(t, naive.Knows(op), "the interpreter has no rule for %v", op)
		assert.GreaterOrEqual(t, generated[op], 3, "%v is hardly generated", op)
	}
}

// A grower makes expressions of any shape from earlier ones, so that parts are shared.
type grower struct {
	*rand.Rand
	inputs, pool []expr
	inStep       int // how many scans the pool lies in
}

func newGrower(r *rand.Rand) *grower {
	g := &grower{Rand: r}
	g.inputs = []expr{ad.Input("a"), ad.Input("b", g.length()), ad.Input("c", g.shape(2+g.IntN(3))...)}
	g.pool = append([]expr{ad.Tunable(normals(r, 3))}, g.inputs...)
	return g
}

func (g *grower) length() int {
	if g.inStep > 0 {
		return 1 + g.IntN(3)
	}
	return []int{1, 2, 2, 3, 3, 5, 9, 20}[g.IntN(8)]
}

func (g *grower) shape(rank int) []int {
	shape := make([]int, rank)
	for k := range shape {
		shape[k] = min(g.length(), 40/rank/rank+1)
	}
	return shape
}

func node(op ir.Op, attrs ir.Attrs, args ...expr) expr {
	n, err := ir.New(op, &attrs, nil, ir.Nodes(args...)...)
	if err != nil {
		n = ir.Failed(fmt.Errorf("%v: %w", op, err))
	}
	return ir.As[expr](n)
}

func (g *grower) data(shape ...int) expr {
	return node(ir.Const, ir.Attrs{Axes: ir.Unnamed(shape...), Data: normals(g.Rand, ad.Shape(shape).Size())})
}

func (g *grower) index(bound int, shape ...int) expr {
	return ad.Const(groups(g.Rand, ad.Shape(shape).Size(), bound)).Reshape(shape...)
}

// pick prefers recent expressions.
func (g *grower) pick() expr { return g.pool[len(g.pool)-1-g.IntN(1+g.IntN(len(g.pool)))] }

// shaped returns an expression of the given shape, drawing its elements from another if need be.
func (g *grower) shaped(shape ...int) expr {
	x := g.pick()
	switch {
	case g.IntN(6) == 0:
		return g.data(shape...)
	case x.Shape().Equal(shape):
		return x
	case len(x.Shape()) == 0 && g.IntN(2) == 0:
		return x.Broadcast(shape...)
	}
	return x.Reshape(-1).Gather(g.index(x.Shape().Size(), shape...))
}

// beside returns something that combines with x element by element.
func (g *grower) beside(x expr) expr {
	if g.IntN(3) == 0 {
		return g.shaped()
	}
	return g.shaped(x.Shape()...)
}

// along returns an expression that has axes, and one of them, counted from either end.
func (g *grower) along() (x expr, axis, length int) {
	x = g.pick()
	if len(x.Shape()) == 0 {
		x = g.shaped(g.shape(1 + g.IntN(3))...)
	}
	axis = g.IntN(len(x.Shape()))
	return x, axis - g.IntN(2)*len(x.Shape()), x.Shape()[axis]
}

func (g *grower) positions(lengths []int) []int {
	positions := make([]int, 1+g.IntN(len(lengths)))
	for k := range positions {
		positions[k] = g.IntN(2*lengths[k]) - lengths[k]
	}
	return positions
}

// These keep arguments within domains, and well conditioned.
func small(x expr) expr    { return x.Tanh().Scale(0.8) }
func positive(x expr) expr { return x.Tanh().Shift(1.3) }

func (g *grower) dominant() expr {
	size := min(g.length(), 9)
	return small(g.shaped(size, size)).AddDiag(num(float64(size)))
}

// algebra applies a factorisation to a small matrix whose eigenvalues lie apart.
func (g *grower) algebra() expr {
	size := 1 + g.IntN(4)
	x := small(g.shaped(size, size)).AddDiag(ad.Const([]float64{-9, 18, 9, -18}[:size]))
	values, vectors := x.EigenSym()
	return []expr{x.Solve(g.shaped(size, 2)), x.Inverse(), x.Scale(0.1).Det(), x.Scale(0.1).MatExp(), values, vectors}[g.IntN(6)]
}

func (g *grower) grow() {
	for {
		x := g.elementwise()
		if g.IntN(2) == 0 {
			x = g.structural()
		}
		// The step of a scan is unrolled, so it must be small.
		if size := x.Shape().Size(); x.Err() != nil || size > 0 && size <= 600 && (g.inStep == 0 || size <= 12) {
			g.pool = append(g.pool, x)
			return
		}
	}
}

func (g *grower) elementwise() expr {
	op := ir.Add + ir.Op(g.IntN(int(ir.Map-ir.Add)+1))
	a := g.pick()
	b := g.beside(a)
	if g.IntN(2) == 0 && len(b.Shape()) == len(a.Shape()) {
		a, b = b, a
	}
	apply := func(args ...expr) expr { return node(op, ir.Attrs{}, args...) }
	switch op {
	case ir.Add, ir.Sub, ir.Max, ir.Min, ir.LogAddExp:
		return apply(a, b)
	case ir.Mul:
		return apply(a, small(b))
	case ir.MulOrZero: // the root is NaN where it is not wanted
		return apply(a.Greater(num(0.123)), a.Shift(-0.1).Sqrt()).Add(apply(small(a), b))
	case ir.Where:
		return apply(a.Greater(num(0.123)), a.Shift(-0.1).Log(), b)
	case ir.Div, ir.Atan2:
		return apply(a, positive(b))
	case ir.Less, ir.LessEq:
		return apply(a, b.Shift(g.NormFloat64()))
	case ir.Floor:
		return apply(a.Shift(g.Float64()))
	case ir.Eq:
		return apply(a.Shift(g.Float64()).Floor(), num(0))
	case ir.Pow:
		return apply(positive(a), []expr{small(b), num(float64(g.IntN(9) - 3)), num(0.5)}[g.IntN(3)])
	case ir.LogGammaRatio, ir.LogBeta, ir.LogGammaP, ir.LogGammaQ:
		return apply(positive(a), positive(b))
	case ir.LogSkewNormalCDF:
		return apply(small(a), small(b))
	case ir.LogBetaI:
		return apply(positive(a), positive(b), small(g.beside(a)).Sigmoid())
	case ir.Sqrt, ir.Log, ir.Lgamma, ir.Digamma:
		return apply(positive(a))
	case ir.Log1mExp:
		return apply(positive(a).Neg())
	case ir.Neg, ir.Abs, ir.Softplus, ir.Sigmoid, ir.Sin, ir.Cos, ir.Atan, ir.Tanh, ir.Erf, ir.Erfc:
		return apply(a)
	case ir.Map:
		return a.Map("sin", math.Sin, math.Cos)
	}
	return apply(small(a))
}

func (g *grower) structural() expr {
	x, axis, length := g.along()
	shape := x.Shape()
	alongAxis := func(op ir.Op) func() expr {
		return func() expr { return node(op, ir.Attrs{Axis: axis}, x) }
	}
	solve := func(op ir.Op) func() expr {
		return func() expr {
			l := g.dominant()
			return node(op, ir.Attrs{}, l, g.shaped(append(l.Shape()[:1], g.shape(g.IntN(3))...)...))
		}
	}
	choices := []func() expr{
		alongAxis(ir.SumAlong), alongAxis(ir.LargestAlong), alongAxis(ir.LogSumExp), alongAxis(ir.CumSum),
		solve(ir.SolveLower), solve(ir.SolveLowerT), x.Sum, x.Largest, x.Mean, g.arrange, g.update, g.fallback,
		func() expr { return node(ir.Rename, ir.Attrs{Axes: make(ir.Axes, len(shape))}, x) },
		func() expr { return g.shaped().Expand(x) },
		func() expr { return x.Reshape(append([]int{-1}, shape[:len(shape)-1]...)...) },
		func() expr { return ad.Concat(x.Reshape(-1), g.shaped(), g.shaped(g.length())) },
		func() expr { // pieces, as a Go loop takes them
			sources, pieces := []expr{x.Reshape(-1), g.shaped(g.length())}, make([]expr, 40)
			for i := range pieces {
				source := sources[g.IntN(2)]
				from := g.IntN(source.Shape()[0])
				pieces[i] = source.Slice(from, min(from+g.IntN(3), source.Shape()[0]))
			}
			return ad.Concat(pieces...)
		},
		func() expr { // nothing, along one axis
			empty := node(ir.Slice, ir.Attrs{Axis: axis, Ints: []int{0, 0}}, x).Sin()
			empty = node(ir.CumSum, ir.Attrs{Axis: g.IntN(len(shape))}, empty)
			return node(ir.SumAlong, ir.Attrs{Axis: axis}, empty).Add(empty.Transpose().MatMul(empty).Sum()).Add(x.Sum())
		},
		func() expr { return ad.StackCols(g.shaped(length), g.shaped(), g.shaped(length)) },
		func() expr {
			return node(ir.At, ir.Attrs{Axis: axis, Ints: g.positions(shape[ir.FromStart(axis, len(shape)):])}, x)
		},
		func() expr {
			from := g.IntN(length)
			to := []int{from + 1 + g.IntN(length-from), ad.End}[g.IntN(2)]
			return node(ir.Slice, ir.Attrs{Axis: axis, Ints: []int{from - g.IntN(2)*length, to}}, x)
		},
		func() expr { return node(ir.Gather, ir.Attrs{Axis: axis}, x, g.index(length, g.shape(g.IntN(3))...)) },
		func() expr { return g.shaped(append(shape, length)...).Choose(g.index(length, shape...)) },
		func() expr { return g.shaped(length, length).Diagonal() },
		func() expr { return g.shaped(length).Diag() },
		func() expr {
			return node(ir.MatMul, ir.Attrs{}, x, small(g.shaped(append(shape[len(shape)-1:], g.shape(g.IntN(3))...)...)))
		},
		func() expr { return g.dominant().Cholesky() },
		func() expr {
			return ad.SparseMatVec(4, g.index(4, 5), g.index(length, 5), g.shaped(5), g.shaped(length))
		},
		func() expr {
			return ad.Compose("twice", func(args ...expr) (expr, error) { return args[0].Add(args[0]), nil }, x)
		},
	}
	if g.inStep < 2 {
		choices = append(choices, g.scan, g.scan)
	}
	if g.inStep == 0 { // these cannot be unrolled
		choices = append(choices, g.markov, g.goFunction, g.ode, func() expr { return g.dominant().Neg().LogDet() }, g.algebra)
	}
	return choices[g.IntN(len(choices))]()
}

// arrange permutes axes, and may repeat along one of another value.
func (g *grower) arrange() expr {
	x := g.pick()
	var sources []int
	for _, axis := range g.Perm(len(x.Shape())) {
		sources = append(sources, 0, axis)
	}
	other, axis, _ := g.along()
	if g.IntN(2) == 0 {
		sources = slices.Insert(sources, 2*g.IntN(len(x.Shape())+1), 1, axis)
	}
	return node(ir.Arrange, ir.Attrs{Ints: sources}, x, other)
}

// update assigns a few times, to values that may come from any version so far.
func (g *grower) update() expr {
	x, _, _ := g.along()
	versions := []expr{x}
	for range 1 + g.IntN(5) {
		at := g.positions(x.Shape())
		value := g.beside(x.At(at...))
		if g.IntN(2) == 0 {
			value = value.Add(versions[g.IntN(len(versions))].At(g.positions(x.Shape())...).Mean())
		}
		base := versions[len(versions)-1-g.IntN(1+g.IntN(len(versions)))]
		versions = append(versions, base.Update(value, at...))
	}
	return versions[len(versions)-1]
}

// fallback has a plain formula that is wrong just where it is to be replaced.
func (g *grower) fallback() expr {
	x := g.pick()
	fails := x.Greater(num(0.123))
	return ad.IfHuge(fails.Scale(1e15), x.Sin().Add(fails), sine, x)
}

// overflowing does the same with an infinity, which a program sees only if it reaches the result.
func overflowing(x expr) expr {
	return ad.IfNotFinite(x.Sin().Div(x.LessEq(num(0.123))), sine, x)
}

func sine(args ...expr) expr { return args[0].Sin() }

func (g *grower) scan() expr {
	steps := g.length()
	inner := &grower{Rand: g.Rand, inStep: g.inStep + 1}
	small := func() []int { return inner.shape(g.IntN(4) % 3) }
	inputs := []expr{g.shaped(append([]int{steps}, small()...)...), g.shaped(steps)}
	outside := g.shaped(small()...)
	return ad.Scan(func(state expr, rows ...expr) expr {
		inner.pool = slices.Concat([]expr{outside}, rows, []expr{state})
		for range g.IntN(4) {
			inner.grow()
		}
		next := inner.shaped(state.Shape()...)
		if g.IntN(3) == 0 {
			return state.Mul(outside.Mean().Tanh()).Add(rows[1])
		}
		return state.Scale(0.4).Add(next.Tanh().Scale(0.2))
	}, g.shaped(small()...), inputs...)
}

// ode has a smooth rate, and tolerances that leave only rounding. Any of its times may vary.
func (g *grower) ode() expr {
	states, subjects, rows := 1+g.IntN(3), []int{1, 2, 5}[g.IntN(3)], 1+g.IntN(6)
	times := func(count int) expr { // apart, since a row has no derivative at the time of a dose
		return small(g.shaped(count)).Add(g.data(count).Tanh()).Scale(0.05).Shift(0.1)
	}
	coupling := small(g.shaped(states, states))
	system := ode.System{
		Rate: func(t, y expr, own ...expr) expr {
			return coupling.MatMul(y.Sin()).Sub(own[0].Mul(y)).Add(t.Mul(own[1]).Cos())
		},
		Initial: small(g.shaped([]int{subjects, states}[g.IntN(2):]...)),
		Start:   small(g.shaped()).Scale(0.01),
		Args:    []expr{small(g.shaped(subjects, states)), small(g.shaped(subjects))},
		Doses: []ode.Dose{
			{Time: times(2), Amount: small(g.shaped(2)), Subject: g.index(subjects, 2), State: g.IntN(states)},
			{Time: times(1), Amount: small(g.shaped()), Duration: positive(g.shaped()).Scale(0.02)},
		}[:g.IntN(3)],
		Stiff: g.IntN(2) == 0, RelTol: 1e-13, AbsTol: 1e-13,
	}
	return system.SolveEach(g.index(subjects, rows), times(rows))
}

func (g *grower) markov() expr {
	states, steps := 1+g.IntN(3), g.length()
	if g.IntN(2) == 0 { // it has no gradient
		return ad.MarkovPosterior(positive(g.data(states)), positive(g.data(states, states)), g.data(steps, states))
	}
	return ad.MarkovLogSum(positive(g.shaped(states)), positive(g.shaped(states, states)), small(g.shaped(steps, states)))
}

func (g *grower) goFunction() expr {
	x := small(g.shaped(g.length()))
	if g.IntN(2) == 0 {
		return ad.Func("half the squares", func(x, gradient []float64) float64 {
			copy(gradient, x)
			return floats.Dot(x, x) / 2
		}, x)
	}
	return ad.VectorFunc("sum and first square", 2, func(y, x []float64) {
		y[0], y[1] = floats.Sum(x), x[0]*x[0]
	}, func(byX, byY, x []float64) {
		floats.AddConst(byY[0], byX)
		byX[0] += 2 * x[0] * byY[1]
	}, x)
}
