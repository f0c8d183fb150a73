package ir_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

type expr = ad.Expr

const rows = 4

func recursion(step func(state, in expr) expr, input expr) expr {
	return ad.Scan(func(state expr, inputs ...expr) expr { return step(state, inputs[0]) }, ad.Const(0.5), input)
}

// steps take two vectors of rows to another.
var steps = []func(x, y expr) expr{
	expr.Add, expr.Sub, expr.Mul,
	func(x, _ expr) expr { return x.Tanh() },
	func(x, _ expr) expr { return ad.Const(0.7).Expand(x) },
	func(x, y expr) expr { return x.Div(y.Square().Shift(1)) },
	func(x, y expr) expr { return ad.Where(ad.Const([]int{1, 0, 0, 1}), x, y) },
	func(x, y expr) expr { return ad.StackCols(x, y).MatMul(ad.Const([]int{2, -1})) },
	func(x, y expr) expr { return ad.Stack(x, y).ColSums() },
	func(x, y expr) expr { return ad.StackCols(x, y).Softmax().Col(1) },
	func(x, y expr) expr { return x.Outer(y).Diagonal() },
	func(x, y expr) expr { return x.MatMul(y.Diag()) },
	func(x, _ expr) expr { return x.Reshape(-1, 1).Reshape(1, -1, 1).Reshape(-1) },
	func(x, _ expr) expr { return x.CumSum() },
	func(x, _ expr) expr { return recursion(func(s, in expr) expr { return s.Scale(0.5).Add(in) }, x) },
	func(x, _ expr) expr { return recursion(expr.Mul, x) },
	func(x, y expr) expr { return x.Outer(x).AddDiag(ad.Const(1)).Cholesky().MatMul(y) },
	func(x, y expr) expr { return x.Outer(y).RowSums() },
	func(x, y expr) expr { return x.Sub(y.Mean()) },
	func(x, y expr) expr { return x.Add(y.Slice(1, ad.End).Sum()) },
	func(x, y expr) expr { return x.Add(y.Gather(ad.Const([]int{3, 0, 1, 2}))) },
	func(x, y expr) expr { return x.Add(y.Reshape(2, 2).T().Reshape(-1)) },
	func(x, y expr) expr { return x.Update(y.At(-1), 0) },
}

// What the analyses promise must hold of the numbers.
func TestAnalysesOfRandomExpressionsAreSound(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	promised := map[string]int{}
	for range 1500 {
		x, y := ad.Input("x", rows), ad.Input("y", rows)
		pool := []expr{x, y, ad.Const([]float64{1, -2, 0.5, 3})}
		for range 1 + r.IntN(3) {
			pool = append(pool, steps[r.IntN(len(steps))](pool[len(pool)-1-r.IntN(3)], pool[r.IntN(len(pool))]))
		}
		result := pool[len(pool)-1]
		require.NoError(t, ir.Check(ir.Of(result)))
		program, err := ad.CompileValues([]expr{result}, x, y)
		require.NoError(t, err)
		point := make([]float64, 2*rows)
		for i := range point {
			point[i] = r.NormFloat64()
		}
		at := func(shift ...float64) []float64 {
			moved := append([]float64(nil), point...)
			for i, by := range shift {
				moved[i] += by
			}
			return program.NewEvaluator().Values(moved)
		}

		degree := ir.Linearity(ir.SetOf(ir.Of(x)))(ir.Of(result))
		promised[degree.String()]++
		base, once, twice := at(), at(1, -2, 3, 0.5), at(2, -4, 6, 1)
		if !ir.Dependence(ir.SetOf(ir.Of(x)))(ir.Of(result)) || degree == ir.Constant {
			require.Equal(t, base, once)
		}
		for i := 0; degree == ir.Affine && i < rows; i++ {
			require.InDelta(t, once[i]-base[i], twice[i]-once[i], 1e-9)
		}

		classes := ir.Tie(nil, ir.Nodes(result, x, y)...)
		couplings := classes.Rows(classes.Of(ir.Of(x), 0), classes.Of(ir.Of(y), 0))(ir.Of(result))
		moved := at(0, 0, 1, 0, 0, 0, 1, 0)
		if _, beyond := couplings.Beyond(ir.Scans); !beyond {
			promised["earlier rows"]++
			require.InDeltaSlice(t, base[:2], moved[:2], 1e-12)
		}
		if len(couplings) == 0 {
			promised["own row"]++
			require.InDelta(t, base[3], moved[3], 1e-12)
		}
	}
	for _, kind := range []string{"constant", "affine", "nonlinear", "own row"} {
		assert.Greater(t, promised[kind], 100, kind)
	}
	assert.Greater(t, promised["earlier rows"], promised["own row"]+100)
}

func TestCouplingsNameTheOperation(t *testing.T) {
	g, x := ad.Input("g"), ad.Const([]float64{1, 2, 4})
	sum := func(x, _ []float64) float64 { return x[0] }
	for _, c := range []struct {
		value  expr
		name   string
		effect ir.Effect
		varies bool
	}{
		{g.Max(ad.Const(0)).Mul(x).CumSum(), "CumSum", ir.Scans, true},
		{recursion(func(s, in expr) expr { return s.Mul(g).Add(in) }, x), "Scan", ir.Scans, true},
		{g.Mul(x.Div(x.Largest())), "Largest", ir.Reduces, false},
		{x.Div(g.Mul(x).Count()), "Count", ir.Reduces, false},
		{g.Mul(x).Softmax(), "LogSoftmax", ir.Reduces, true},
		{x.Sub(x.At(0)), "At", ir.Selects, false},
		{x.Sub(x.At(-1)), "At", ir.Mixes, false},
		{x.Gather(ad.Const([]int{0, 0, 1})).Add(x), "Gather", ir.Gathers, false},
		{x.Add(ad.Func("own", sum, x.Mul(g))), "own", ir.Mixes, true},
	} {
		classes := ir.Tie(nil, ir.Of(c.value))
		found := classes.Rows(classes.Of(ir.Of(x), 0))(ir.Of(c.value))
		require.NotEmpty(t, found, c.name)
		assert.Equal(t, []any{c.name, c.effect, c.varies}, []any{found[0].Node.Name(), found[0].Effect, found[0].Varies})
		assert.Contains(t, found[0].String(), " at analyses_test.go:")
	}
}

func TestAxesAreTiedByUseOrNameAndNeverByLength(t *testing.T) {
	data, b, offset := ad.Input("data", 3, 3), ad.Input("b", 3), ad.Input("offset", 3)
	u, v := ad.Input("u", 3).On(ad.Named("k")), ad.Input("v", 3).On(ad.Named("k"))
	classes := ir.Tie(nil, ir.Nodes(data.MatMul(b).Add(offset), u, v)...)
	of := func(x expr, axis int) ir.Class { return classes.Of(ir.Of(x), axis) }
	assert.Equal(t, of(data, 0), of(offset, 0))
	assert.Equal(t, of(data, 1), of(b, 0))
	assert.NotEqual(t, of(data, 0), of(data, 1))
	assert.Equal(t, []ir.Class{classes.Named("k"), classes.Named("k")}, []ir.Class{of(u, 0), of(v, 0)})
	assert.NotEqual(t, of(u, 0), of(b, 0))
	assert.Equal(t, ir.NoClass, of(b, 1))
}

func TestLinearityOfRecursions(t *testing.T) {
	rho, x := ad.Input("rho"), ad.Input("x", 3)
	decay := recursion(func(s, in expr) expr { return s.Mul(rho).Add(in) }, x)
	degree := func(of, in expr) ir.Degree { return ir.Linearity(ir.SetOf(ir.Of(in)))(ir.Of(of)) }
	assert.Equal(t, ir.Affine, degree(decay, x))
	assert.Equal(t, ir.Nonlinear, degree(decay, rho))
	assert.Equal(t, ir.Nonlinear, degree(recursion(func(s, in expr) expr { return s.Tanh().Add(in) }, x), x))
	assert.Equal(t, ir.Affine, degree(recursion(func(s, in expr) expr { return s.Tanh().Add(in) }, x).Mul(rho), rho))
}

func TestDigestsTellExpressionsApartAndRepeat(t *testing.T) {
	variants := func() []*ir.Node {
		x := ad.Input("x", 2, 2)
		nested := func(step func(outer, inner expr) expr) expr {
			return recursion(func(outer, _ expr) expr {
				return recursion(func(inner, _ expr) expr { return step(outer, inner) }, x.At(0)).Sum()
			}, x.At(0))
		}
		return ir.Nodes(x, ad.Input("y", 2, 2), ad.Input("x", 4), x.T(), x.At(0), x.At(1), x.Col(0), x.At(0, 1), x.Slice(0, 1), x.Slice(1, 2),
			x.RowSums(), x.ColSums(), x.Shift(1), x.Shift(math.Nextafter(1, 2)), x.Reshape(4, 1), x.Reshape(1, 4), x.Softmax(),
			x.On(ad.Named("a"), ad.Named("b")), x.Map("sin", math.Sin, math.Cos), x.Map("exp", math.Exp, math.Exp),
			nested(expr.Sub), nested(func(outer, inner expr) expr { return inner.Sub(outer) }))
	}
	seen, again := map[ir.Digest]bool{}, variants()
	for i, n := range variants() {
		digest := ir.Digests(nil)(n)
		assert.False(t, seen[digest], i)
		assert.Equal(t, digest, ir.Digests(nil)(again[i]), i)
		seen[digest] = true
	}
}

func TestAnalysesOfTheDeepestExpression(t *testing.T) {
	x := ad.Input("x", 2)
	y := x
	for range ir.MaxDepth {
		y = y.Add(y) // a tree of it would never end
	}
	require.ErrorContains(t, y.Add(y).Err(), "nested over")
	root, leaf := ir.Of(y), ir.SetOf(ir.Of(x))
	assert.True(t, ir.Dependence(leaf)(root))
	assert.Equal(t, ir.Affine, ir.Linearity(leaf)(root))
	classes := ir.Tie(nil, root)
	assert.Empty(t, classes.Rows(classes.Of(ir.Of(x), 0))(root))
	assert.NotZero(t, ir.Digests(nil)(root))
}

func TestCheckFindsANodeThatWasChanged(t *testing.T) {
	for want, change := range map[string]func(n *ir.Node){
		"1 arguments, not 2":   func(n *ir.Node) { n.Args = n.Args[:1] },
		"not what its":         func(n *ir.Node) { n.Axes = ir.Unnamed(3) },
		"shapes differ":        func(n *ir.Node) { n.Args[0] = ir.Of(ad.Input("z", 3)) },
		"built on a mistake":   func(n *ir.Node) { n.Args[0] = nil },
		"its value is known":   func(n *ir.Node) { n.Remember([]float64{1}) },
		"it has 1 elements, b": func(n *ir.Node) { n.Args[1].Attrs.Data = []float64{1} },
	} {
		n := ir.Of(ad.Input("x", 2).Add(ad.Const([]int{1, 2})))
		require.NoError(t, ir.Check(n))
		change(n)
		assert.ErrorContains(t, ir.Check(n), want)
	}
}

func TestEveryOperationIsInTheTable(t *testing.T) {
	names := map[string]bool{"": true}
	for op := range ir.NumOps {
		assert.False(t, names[op.String()], "operation %d", op)
		names[op.String()] = true
	}
}

func TestAPositionNeedNotBeInGo(t *testing.T) {
	n, err := ir.New(ir.Sum, nil, &ir.Pos{File: "model.stan", Line: 7, Column: 12}, ir.Of(ad.Input("x", 2)))
	require.NoError(t, err)
	rebuilt := ad.Substitution{ir.As[expr](n.Args[0]): ad.Const([]int{1, 2, 3})}.Apply(ir.As[expr](n))
	assert.Equal(t, "model.stan:7:12", ir.Of(rebuilt).Pos.String())
}
