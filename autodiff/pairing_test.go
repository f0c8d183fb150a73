package autodiff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

const onGeo, onWeek, onChannel = ad.Named("geo"), ad.Named("week"), ad.Named("channel")

func TestTheOrderOfEquallyLongDimensionsDoesNotMatter(t *testing.T) {
	a := ad.ConstArray([]float64{1, 2, 3, 4}, 2, 2).On(onGeo, onWeek)
	cube := ad.ConstArray([]float64{0, 1, 2, 3, 4, 5, 6, 7}, 2, 2, 2).On(onChannel, onGeo, onWeek)
	add := func(state expr, inputs ...expr) expr { return inputs[0].Add(state) }
	for name, c := range map[string]struct {
		got  expr
		want []float64
	}{
		"Update": {cube.Update(a.T(), 0), []float64{1, 2, 3, 4, 4, 5, 6, 7}},
		"Stack":  {ad.Stack(ad.Const(0), a, a.T()), []float64{0, 0, 0, 0, 1, 2, 3, 4, 1, 2, 3, 4}},
		"Expand": {a.T().Expand(a), []float64{1, 2, 3, 4}},
		"Choose": {cube.Choose(ad.ConstArray([]float64{0, 1, 0, 0}, 2, 2).On(onGeo, onChannel)), []float64{0, 2, 5, 6}},
		"Scan":   {ad.Scan(add, a, cube.Transpose(onChannel, onWeek, onGeo)), []float64{1, 3, 5, 7, 5, 8, 11, 14}},
	} {
		assert.Equal(t, c.want, must.Get(c.got.Eval()), name)
	}
}

func TestNamesAreNotCrossedByPosition(t *testing.T) {
	plain := ad.ConstArray([]float64{1, 2, 3, 4}, 2, 2)
	a, both := plain.On(onGeo, onWeek), ad.Const([]int{1, 0})
	first := func(_ expr, inputs ...expr) expr { return inputs[0] }
	for name, x := range map[string]expr{
		"slices":        a.SliceAlong(onWeek, 0, 2).Sub(a.T().SliceAlong(onWeek, 0, 2)),
		"gathers":       a.GatherAlong(onWeek, both).Sub(a.T().GatherAlong(onWeek, both)),
		"beside a mask": ad.Where(plain, a, a.T()),
		"Update":        a.Update(both.On(onGeo), 0),
		"StackCols":     ad.StackCols(both, both.On(onGeo), both.On(onWeek)),
		"Expand":        a.T().GatherAlong(onWeek, both).Expand(a),
		"Choose":        a.Choose(both.On(onWeek)),
		"state":         ad.Scan(first, both.On(onGeo), a),
		"steps":         ad.Scan(first, both, a, a.T()),
	} {
		assert.ErrorContains(t, x.Err(), "with On", name)
	}
}
