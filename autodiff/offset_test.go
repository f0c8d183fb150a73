package autodiff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

// Each row's residual is exact in floating point, and so is their sum.
func TestSumsOfResidualsAtAHugeOffset(t *testing.T) {
	const rows, few, offset = 100_000, 2000, 1e9 + 0.1
	r := random(1)
	group, y, x := groups(r, rows, 4), normals(r, rows), make([]float64, rows)
	var want, wantFew, wantTwice float64
	for i := range y {
		y[i], x[i] = y[i]+offset, float64(i%3)
		want, wantTwice = want+(y[i]-offset), wantTwice+x[i]*(y[i]-offset)
		if i < few {
			wantFew = want
		}
	}
	in := ad.Input("in", 6)
	data, column, small, mean := ad.Const(y), ad.Const(x), in.At(0), in.At(1)
	byGroup := in.Slice(2, 6).Gather(ad.Const(group))
	loop := num(0)
	for _, v := range y[:few] {
		loop = loop.Add(num(v).Sub(mean))
	}
	for name, c := range map[string]struct {
		sum  expr
		want float64
	}{
		"one mean":        {data.Sub(mean).Sum(), want},
		"reversed":        {mean.Sub(data).Sum(), -want},
		"scaled":          {data.Sub(mean).Div(small.Exp()).Sum(), want},
		"weighted":        {data.Sub(mean).Dot(column), wantTwice},
		"by group":        {data.Sub(byGroup).Sum(), want},
		"regression":      {data.Sub(mean.Add(small.Mul(column))).Sum(), want},
		"matrix":          {data.Sub(ad.StackCols(column, num(1).Broadcast(rows)).MatMul(in.Slice(0, 2))).Sum(), want},
		"in two steps":    {data.Sub(small.Mul(column)).Sub(byGroup).Sum(), want},
		"a constant mean": {byGroup.Add(ad.Const(y).Shift(-offset)).Shift(-offset).Sum(), want},
		"a Go loop":       {loop, wantFew},
	} {
		value, _ := gradientAt(compile(t, c.sum, in), 0, offset, offset, offset, offset, offset)
		assert.InDelta(t, c.want, value, 1e-9, name)
	}
	assert.NotContains(t, compile(t, data.Sub(mean).Sum(), in).String(), "rows", "one mean needs no loop")
}
