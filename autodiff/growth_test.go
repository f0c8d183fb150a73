package autodiff_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

func bytesAllocated(f func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestCompilingGoLoopsTakesLinearMemory(t *testing.T) {
	const size = 24
	r, p := random(1), ad.Input("p", size)
	data := func() expr { return ad.Const(normals(r, size)).Scale(0.3) }
	chain := func(step func(x expr, i int) expr, last func(expr) expr) func(int) expr {
		return func(steps int) expr {
			x := p
			for i := range steps {
				x = step(x, i)
			}
			return last(x).Sum()
		}
	}
	for name, c := range map[string]struct {
		steps int
		build func(steps int) expr
	}{
		"linear mixing":   {16, chain(func(x expr, _ int) expr { return x.Add(x.Gather(ad.Const(r.Perm(size))).Mul(data())) }, expr.Neg)},
		"decay":           {100, chain(func(x expr, _ int) expr { return x.Mul(p.At(0).Tanh()).Add(p.At(1).Mul(data())) }, expr.Tanh)},
		"nonlinear terms": {300, chain(func(x expr, i int) expr { return x.Add(p.Shift(float64(i)).Sin()) }, expr.Tanh)},
		"running predictor": {150, func(steps int) expr {
			x, total := p, num(0)
			for i := range steps {
				x = x.Add(p.At(i % size).Mul(data()))
				total = total.Add(x.Softplus().Sum())
			}
			return total
		}},
		"network of scalars": {8, func(steps int) expr {
			x := make([]expr, size)
			for i := range x {
				x[i] = p.At(i)
			}
			for range steps {
				before := slices.Clone(x)
				for i := range x {
					x[i] = before[i].Div(before[r.IntN(size)].Shift(3)).Sin()
				}
			}
			return ad.Stack(x...).Sum()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			short, long := c.build(c.steps), c.build(2*c.steps)
			growth := bytesAllocated(func() { compile(t, long, p) }) / bytesAllocated(func() { compile(t, short, p) })
			assert.Less(t, growth, 3.0)
			requireSameAsLiteral(t, normals(r, size), long, p)
		})
	}
}

func TestReadingDataRowByRowComputesItOnce(t *testing.T) {
	const rows = 40
	calls := 0
	counted := func(x float64) float64 {
		calls++
		return 2 * x
	}
	data := randomMatrix(random(1), rows, 3)
	doubled := ad.ConstMatrix(data).Map("double", counted, counted)
	total := doubled.Sum()
	for i := range rows - 1 {
		values, err := ad.Concat(doubled.At(i, 2), doubled.At(i), doubled.Slice(i, i+2).Reshape(-1), total).Eval()
		assert.NoError(t, err)
		want := slices.Concat([]float64{data.At(i, 2)}, data.RawRowView(i), data.RawRowView(i), data.RawRowView(i+1), []float64{mat.Sum(data)})
		floats.Scale(2, want)
		requireClose(t, want, values, 1e-13)
	}
	assert.LessOrEqual(t, calls, 2*rows*3)
}

func TestLongProductsStayInRange(t *testing.T) {
	p := ad.Input("p", 3)
	for name, c := range map[string]struct{ rate, start expr }{
		"constant rate": {num(2.5), p.At(1)},
		"varying rate":  {p.At(0), p.Slice(1, 3)},
	} {
		population := c.start
		for range 1000 {
			population = c.rate.Mul(population).Mul(num(1).Sub(population))
		}
		value, _ := gradientAt(requireSameAsLiteral(t, []float64{2.5, 0.1, 0.2}, population.Mean(), p), 2.5, 0.1, 0.2)
		assert.InDelta(t, 1-1/2.5, value, 1e-12, name)
	}
	for _, unit := range []float64{1e-200, 1e200} {
		value, gradient := gradientAt(compile(t, p.Div(num(unit)).Square().Sum(), p), unit, 2*unit, 3*unit)
		requireClose(t, []float64{14, 2}, []float64{value, gradient[0] * unit}, 1e-14)
	}
}
