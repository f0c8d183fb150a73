package autodiff_test

import (
	"fmt"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

func logistic(t testing.TB, rows, cols int) *ad.Program {
	r := random(1)
	b := ad.Input("b", cols)
	signs := ad.Const(groups(r, rows, 2)).Scale(2).Shift(-1)
	return compile(t, ad.ConstMatrix(randomMatrix(r, rows, cols)).MatMul(b).Mul(signs).Softplus().Sum(), b)
}

func TestGradientAllocatesNothing(t *testing.T) {
	m := ad.Input("m", 3, 3)
	spd := m.MatMul(m.T()).AddDiag(num(1))
	scan, rate := decay(50)
	for _, program := range []*ad.Program{
		logistic(t, 2000, 5), compile(t, scan, rate),
		compile(t, spd.Cholesky().SolveLower(m).Sum().Add(spd.LogDet()).Add(m.Reshape(-1).LogSumExp()), m),
	} {
		e, point, gradient := program.NewEvaluator(), normals(random(2), program.Dim()), make([]float64, program.Dim())
		assert.Zero(t, testing.AllocsPerRun(10, func() { e.Gradient(point, gradient) }))
	}
}

func TestResultsDoNotDependOnWorkersOrHistory(t *testing.T) {
	program, point := logistic(t, 300_000, 4), normals(random(2), 4)
	wantValue, want := gradientAt(program, point...)
	var wg sync.WaitGroup
	for workers := range 4 {
		wg.Go(func() {
			e, gradient := program.NewEvaluator(), make([]float64, 4)
			defer e.SetWorkers(workers)()
			e.Gradient([]float64{math.NaN(), 1, 2, 3}, gradient)
			assert.Equal(t, wantValue, e.Gradient(point, gradient))
			assert.Equal(t, want, gradient)
		})
	}
	wg.Wait()
}

func TestPanicInAWorkerReachesTheCaller(t *testing.T) {
	x := ad.Input("x")
	fail := func(float64) float64 { panic("mine") }
	e := compile(t, ad.Const(normals(random(1), 50_000)).Add(x).Map("fail", fail, fail).Sum(), x).NewEvaluator()
	defer e.SetWorkers(3)()
	assert.PanicsWithValue(t, "mine", func() { e.Values([]float64{1}) })
}

func TestTunablesBelongToOneEvaluator(t *testing.T) {
	x, power := ad.Input("x", 2), ad.Tunable([]float64{1, 2})
	program := compile(t, x.Pow(power).Sum(), x)
	tuned, gradient := program.NewEvaluator(), make([]float64, 2)
	require.NoError(t, tuned.Tune(power, []float64{3, 0}))
	assert.InDelta(t, 9, tuned.Gradient([]float64{2, 5}, gradient), 1e-14)
	assert.InDeltaSlice(t, []float64{12, 0}, gradient, 1e-14)
	assert.InDelta(t, 27, program.NewEvaluator().Values([]float64{2, 5})[0], 1e-14)
	assert.Error(t, tuned.Tune(power, []float64{1}))
	assert.Error(t, tuned.Tune(x, []float64{1, 2}))
}

func TestSubstitutionFollowsNewShapes(t *testing.T) {
	data, x := ad.Const([]float64{1, 2, 6}), ad.Input("x")
	output := data.Slice(1, ad.End).Sub(data.Mean()).Mul(x).Outer(data).Sum()
	longer := ad.Substitution{data: ad.Const([]float64{1, 2, 3, 6})}.Apply(output)
	value, _ := gradientAt(compile(t, longer, x), 0.5)
	assert.InDelta(t, (-1+0+3)*0.5*12, value, 1e-14)
	assert.ErrorContains(t, ad.Substitution{data: ad.Const([]float64{})}.Apply(output).Err(), "out of range for length 0")
}

func TestEmptyVectors(t *testing.T) {
	x, empty := ad.Input("x"), ad.Const([]float64{})
	scan := ad.Scan(func(s expr, in ...expr) expr { return s.Add(in[0]) }, x, empty)
	output := ad.Concat(empty.Mul(x).Exp(), scan, empty.CumSum(), x.Expand(empty), x.Square()).Sum()
	value, gradient := gradientAt(compile(t, output, x), 3)
	assert.Equal(t, []float64{9, 6}, []float64{value, gradient[0]})
}

func TestMistakes(t *testing.T) {
	v, m := ad.Input("v", 10), ad.Input("m", 10, 1)
	deep := ad.Input("x")
	for range ad.MaxDepth + 1 {
		deep = deep.Sin()
	}
	for message, mistake := range map[string]expr{
		"Add: shapes differ: a 10×1 matrix and a vector of 10": m.Add(v).Exp().Sum(),
		"row 1 of the index is 10, but there are 10":           v.Gather(ad.Const([]int{0, 10})),
		"row 0 of the index is 0.5":                            v.Gather(ad.Const([]float64{0.5})),
		"the index must be data":                               v.Gather(v),
		"index 10 is out of range for length 10":               v.At(10),
		"2 indexes were given for a vector of 10":              v.At(1, 1),
		"[4, 2) is out of range":                               v.Slice(4, 2),
		"a 10×1 matrix cannot multiply a vector of 10":         m.MatMul(v),
		"needs a square matrix, not a 10×1 matrix":             m.Cholesky(),
		"a vector of 10 cannot become a 3×3 matrix":            v.Reshape(3, -1),
		"T: needs a matrix, not a vector of 10":                v.T(),
		"before it was given a value":                          v.Add(expr{}),
		"the matrix is nil":                                    ad.ConstMatrix((*mat.Dense)(nil)),
		"has a negative size":                                  ad.Input("x", -1),
		"over the limit":                                       ad.Input("x", 1<<20).Diag(),
		"the function is nil":                                  v.Map("f", nil, nil),
		"nested over":                                          deep,
	} {
		assert.ErrorContains(t, mistake.Err(), message)
		assert.Regexp(t, `^evaluator_test.go:\d+: `, mistake.Err())
		_, err := ad.Compile(mistake, v, m)
		assert.Equal(t, mistake.Err(), err)
	}

	_, err := ad.Compile(v, v)
	assert.ErrorContains(t, err, "needs a scalar")
	_, err = ad.Compile(v.Sum(), m)
	assert.ErrorContains(t, err, `depends on "v"`)
	_, err = ad.Compile(v.Sum(), v, v)
	assert.ErrorContains(t, err, "twice")
	assert.True(t, math.IsNaN(compile(t, v.Sum(), v).NewEvaluator().Gradient(nil, nil)))
}

func BenchmarkLogisticGradient(b *testing.B) {
	for _, size := range [][2]int{{3000, 6}, {20_000, 20}, {100_000, 10}, {1_000_000, 10}, {10_000_000, 10}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			e, point, gradient := logistic(b, size[0], size[1]).NewEvaluator(), normals(random(2), size[1]), make([]float64, size[1])
			b.SetBytes(int64(8 * size[0] * (size[1] + 1)))
			for b.Loop() {
				e.Gradient(point, gradient)
			}
		})
	}
}

func TestValuesAtOnePoint(t *testing.T) {
	b := ad.Input("b", 3)
	line := ad.Const([]float64{1, 2}).Mul(b.At(0)).Add(ad.Const([]float64{3, 5}).Mul(b.At(1))).Add(ad.Const([]float64{0, 4}).Mul(b.At(2)))
	outputs := []ad.Expr{line, line.Mul(line).Sum()}
	values, err := ad.ValuesAt([]float64{1, 2, -1}, outputs, b)
	require.NoError(t, err)
	assert.Equal(t, []float64{7, 8, 113}, values)

	_, err = ad.ValuesAt([]float64{1}, outputs, b)
	assert.ErrorContains(t, err, "the point has 1 elements, and the inputs have 3")
}
