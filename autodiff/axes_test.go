package autodiff_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

// tabulate lists f of each index of a shape, row by row.
func tabulate(shape []int, f func(index []int) float64) []float64 {
	values := make([]float64, ad.Shape(shape).Size())
	for i := range values {
		index := make([]int, len(shape))
		for k := range shape {
			index[k] = i / ad.Shape(shape[k+1:]).Size() % shape[k]
		}
		values[i] = f(index)
	}
	return values
}

func element(values []float64, shape, index []int) float64 {
	at := 0
	for k, i := range index {
		at = at*shape[k] + i
	}
	return values[at]
}

func TestOperationsAlongEachAxis(t *testing.T) {
	picks := []int{1, 0, 1}
	single := func(f func([]float64) float64) func([]float64) []float64 {
		return func(run []float64) []float64 { return []float64{f(run)} }
	}
	mean := func(run []float64) float64 { return floats.Sum(run) / float64(len(run)) }
	for name, c := range map[string]struct {
		build func(x expr, dim ad.Dim) expr
		want  func(run []float64) []float64 // of each run along the axis
	}{
		"sum":       {func(x expr, d ad.Dim) expr { return x.SumOver(d) }, single(floats.Sum)},
		"mean":      {func(x expr, d ad.Dim) expr { return x.MeanOver(d) }, single(mean)},
		"largest":   {func(x expr, d ad.Dim) expr { return x.LargestOver(d) }, single(floats.Max)},
		"smallest":  {func(x expr, d ad.Dim) expr { return x.SmallestOver(d) }, single(floats.Min)},
		"logsumexp": {func(x expr, d ad.Dim) expr { return x.LogSumExpOver(d) }, single(floats.LogSumExp)},
		"cumsum":    {expr.CumSumAlong, func(run []float64) []float64 { return floats.CumSum(run, run) }},
		"at":        {func(x expr, d ad.Dim) expr { return x.AtAlong(d, -1) }, func(run []float64) []float64 { return run[len(run)-1:] }},
		"slice":     {func(x expr, d ad.Dim) expr { return x.SliceAlong(d, 1, ad.End) }, func(run []float64) []float64 { return run[1:] }},
		"gather": {func(x expr, d ad.Dim) expr { return x.GatherAlong(d, ad.Const(picks)) },
			func(run []float64) []float64 { return []float64{run[1], run[0], run[1]} }},
		"centre": {func(x expr, d ad.Dim) expr { return x.Sub(x.MeanOver(d).ExpandAlong(d, x)) }, func(run []float64) []float64 {
			floats.AddConst(-mean(run), run)
			return run
		}},
	} {
		for _, shape := range [][]int{{5}, {3, 4}, {2, 9, 3}, {3, 2, 4, 2}} {
			for axis := range shape {
				t.Run(fmt.Sprint(name, shape, axis), func(t *testing.T) {
					result := slices.Clone(shape)
					result[axis] = len(c.want(make([]float64, shape[axis])))
					want := func(x []float64) []float64 {
						return tabulate(result, func(index []int) float64 {
							run, at := make([]float64, shape[axis]), slices.Clone(index)
							for at[axis] = range run {
								run[at[axis]] = element(x, shape, at)
							}
							return c.want(run)[index[axis]]
						})
					}
					x, point := ad.Input("x", shape...), normals(random(3), ad.Shape(shape).Size())
					requireMatches(t, point, want, c.build(x, ad.Axis(axis)), x)
					constant, err := c.build(ad.ConstArray(point, shape...), ad.Axis(axis-len(shape))).Eval()
					require.NoError(t, err)
					requireClose(t, want(point), constant, 1e-12)
				})
			}
		}
	}
}

func TestArraysAreRearrangedAndCombinedByName(t *testing.T) {
	const a, b, c = ad.Named("a"), ad.Named("b"), ad.Named("c")
	shape := []int{2, 3, 4}
	input, data := ad.Input("x", shape...), normals(random(4), 12)
	x, bc := input.On(a, b, c), ad.ConstArray(data, 3, 4).On(b, c)
	index := []float64{3, 0, 1, 1, 2, 3}
	sum := func(n int, term func(k int) float64) float64 {
		return floats.Sum(tabulate([]int{n}, func(i []int) float64 { return term(i[0]) }))
	}
	type reader = func(index ...int) float64
	for name, test := range map[string]struct {
		got   expr
		shape ad.Shape
		want  func(x reader, i []int) float64
	}{
		"reversed":   {input.Transpose(), ad.Shape{4, 3, 2}, func(x reader, i []int) float64 { return x(i[2], i[1], i[0]) }},
		"permuted":   {x.Transpose(b, c, a), ad.Shape{3, 4, 2}, func(x reader, i []int) float64 { return x(i[2], i[0], i[1]) }},
		"reshaped":   {input.Reshape(2, 2, -1, 2), ad.Shape{2, 2, 3, 2}, func(x reader, i []int) float64 { return x(i[0], 0, 6*i[1]+2*i[2]+i[3]) }},
		"two places": {input.At(1, -1), ad.Shape{4}, func(x reader, i []int) float64 { return x(1, 2, i[0]) }},
		"chosen": {input.Choose(ad.ConstArray(index, 2, 3)), ad.Shape{2, 3},
			func(x reader, i []int) float64 { return x(i[0], i[1], int(index[3*i[0]+i[1]])) }},
		"updated": {input.Update(input.At(0, 0), 1, 2).Update(num(7), 0), shape, func(x reader, i []int) float64 {
			if i[0] == 1 && i[1] == 2 {
				return x(0, 0, i[2])
			}
			return []float64{7, x(i...)}[i[0]]
		}},
		"softmax": {input.Softmax(), shape, func(x reader, i []int) float64 {
			return math.Exp(x(i...)) / sum(4, func(k int) float64 { return math.Exp(x(i[0], i[1], k)) })
		}},
		"scanned": {ad.Scan(func(s expr, in ...expr) expr { return s.Mul(bc).Add(in[0].Sin()) }, bc, x), shape, func(x reader, i []int) float64 {
			s := data[4*i[1]+i[2]]
			for step := range i[0] + 1 {
				s = s*data[4*i[1]+i[2]] + math.Sin(x(step, i[1], i[2]))
			}
			return s
		}},
		"stacked": {ad.Stack(input.At(1), input.At(0)), shape, func(x reader, i []int) float64 { return x(1-i[0], i[1], i[2]) }},
		"joined":  {x.AtAlong(c, 0).Mul(bc), shape, func(x reader, i []int) float64 { return x(i[0], i[1], 0) * data[4*i[1]+i[2]] }},
		"hosted":  {bc.T().Sub(x), shape, func(x reader, i []int) float64 { return data[4*i[1]+i[2]] - x(i...) }},
		"unnamed rows": {x.Gather(ad.Const([]int{1, 1, 0})).Add(bc), ad.Shape{3, 3, 4},
			func(x reader, i []int) float64 { return x(1-i[0]/2, i[1], i[2]) + data[4*i[1]+i[2]] }},
		"two sums": {x.SumOver(c, a), ad.Shape{3}, func(x reader, i []int) float64 {
			return sum(8, func(k int) float64 { return x(k/4, i[0], k%4) })
		}},
		"batched contraction": {x.Contract(bc, c), ad.Shape{2, 3}, func(x reader, i []int) float64 {
			return sum(4, func(k int) float64 { return x(i[0], i[1], k) * data[4*i[1]+k] })
		}},
		"product": {x.Contract(bc.T().On(ad.Named("d"), b), b), ad.Shape{2, 4, 4}, func(x reader, i []int) float64 {
			return sum(3, func(k int) float64 { return x(i[0], k, i[1]) * data[4*k+i[2]] })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, test.got.Err())
			require.Equal(t, test.shape, test.got.Shape())
			requireMatches(t, normals(random(5), 24), func(x []float64) []float64 {
				read := func(index ...int) float64 { return element(x, shape, index) }
				return tabulate(test.shape, func(index []int) float64 { return test.want(read, index) })
			}, test.got, input)
		})
	}
}

func TestArraysWithAnEmptyAxis(t *testing.T) {
	for _, shape := range [][]int{{0, 2, 3}, {2, 0, 3}, {2, 3, 0}, {0, 2}, {2, 0}} {
		x := ad.Input("x", shape...)
		for k := range shape {
			axis := ad.Axis(k)
			for _, y := range []expr{
				x.SumOver(axis), x.LargestOver(axis).Exp(), x.LogSumExpOver(axis).Exp(), x.CumSumAlong(axis), x.Transpose(),
				x.SliceAlong(axis, 0, ad.End), x.GatherAlong(axis, ad.Const([]int{})), x.SumOver(axis).ExpandAlong(axis, x),
			} {
				program, err := ad.CompileValues([]expr{y}, x)
				require.NoError(t, err)
				assert.InDeltaSlice(t, make([]float64, y.Shape().Size()), program.NewEvaluator().Values(nil), 0, "%v %d", shape, k)
			}
		}
	}
}

func TestFindCountsRowByRowInAnArray(t *testing.T) {
	values := make([]float64, 24)
	values[14], values[7] = 1, 2
	at, value := ad.ConstArray(values, 2, 3, 4).Find(func(v float64) bool { return v > 0 })
	assert.Equal(t, 2.0, value)
	assert.Equal(t, "element [0, 1, 3]", ad.Shape{2, 3, 4}.Place(at))
}

func TestComposeFindsTheSameNamesAfterASubstitution(t *testing.T) {
	const a, b = ad.Named("a"), ad.Named("b")
	x := ad.Input("x", 2, 2).On(a, b)
	total := ad.Compose("total", func(args ...expr) (expr, error) { return args[0].SumOver(a), nil }, x)
	values, err := ad.Substitution{x: ad.ConstArray([]float64{1, 2, 3, 4}, 2, 2)}.Apply(total).Eval()
	require.NoError(t, err)
	assert.Equal(t, []float64{4, 6}, values)
}

func TestMistakesWithAxes(t *testing.T) {
	const a, b = ad.Named("a"), ad.Named("b")
	v, m := ad.Input("v", 2), ad.Input("m", 2, 2)
	for want, x := range map[string]expr{
		"name their dimensions with On":             m.Add(v),
		"shapes differ: a 2×2 matrix and a vector":  m.On(a, a).Add(v.On(a)),
		`"a" has 2 elements in one value and 3`:     v.On(a).Add(ad.Input("w", 3).On(a)),
		`"a" would be paired with "b"`:              m.On(a, ad.Axis(1)).Add(m.On(b, a)),
		`MatMul: the dimension "b" would be paired`: m.On(a, b).MatMul(v.On(a)),
		`and not on "b"`:                            v.On(a).SumOver(b),
		"twice; choose one with Axis":               m.On(a, a).SumOver(a),
		"axis 0 is given twice":                     m.On(a, b).Transpose(a, ad.Axis(0)),
		"Transpose: 1 dimensions were given":        m.Transpose(ad.Axis(0)),
		"On: 2 dimensions were given":               v.On(a, b),
		"has no axis -2":                            v.CumSumAlong(ad.Axis(-2)),
		"a dimension is nil":                        v.AtAlong(nil, 0),
		"at least one dimension":                    v.SumOver(),
		"needs named dimensions":                    m.Contract(v, ad.Axis(0)),
		"before it was given a value":               expr{}.SumOver(a),
		"3 values cannot fill a 2×1×2 array":        ad.ConstArray(make([]float64, 3), 2, 1, 2),
		"over the limit":                            ad.Input("huge", 1<<20, 1<<20, 1<<30),
		"Update: index 2 is out of range":           v.Update(num(1), 2),
		"Update: shapes differ":                     v.Update(v, 0),
	} {
		assert.ErrorContains(t, x.Err(), want)
	}
}

func TestArithmeticWithPlainNumbers(t *testing.T) {
	x := ad.Input("x")
	all := ad.Concat(ad.Sub(1, x), x.OneMinus(), ad.Div(3, x), x.Reciprocal(), ad.Pow(x, 2), ad.Pow(2.5, x), ad.Add(x, 1), ad.Mul([]int{2, 3}, x))
	requireMatches(t, []float64{0.8}, func(p []float64) []float64 {
		x := p[0]
		return []float64{1 - x, 1 - x, 3 / x, 1 / x, x * x, math.Pow(2.5, x), x + 1, 2 * x, 3 * x}
	}, all, x)
}
