package autodiff_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

// Two dimensions have one length, so that confusing them is no mistake of shape.
var dimLengths = map[string]int{"geo": 3, "week": 3, "channel": 2, "brand": 4}

// labelled pairs an expression with what it means, where axes have no order.
type labelled struct {
	expr
	dims []string
	at   func(place map[string]int) float64
}

func named(dims []string) []ad.Dim {
	converted := make([]ad.Dim, len(dims))
	for k, dim := range dims {
		converted[k] = ad.Named(dim)
	}
	return converted
}

func shuffled(r *rand.Rand, dims []string) []string {
	dims = slices.Clone(dims)
	r.Shuffle(len(dims), func(i, j int) { dims[i], dims[j] = dims[j], dims[i] })
	return dims
}

// offsetOf returns the position of a place in an array on the given dimensions.
func offsetOf(dims []string, place map[string]int) (i int) {
	for _, dim := range dims {
		i = i*dimLengths[dim] + place[dim]
	}
	return i
}

func without(dims []string, dim string) []string {
	return slices.DeleteFunc(slices.Clone(dims), func(other string) bool { return other == dim })
}

func (x labelled) moved(place map[string]int, dim string, position int) float64 {
	place = maps.Clone(place)
	place[dim] = position
	return x.at(place)
}

func (x labelled) partialSum(place map[string]int, dim string, count int) (sum float64) {
	for i := range count {
		sum += x.moved(place, dim, i)
	}
	return sum
}

func (x labelled) combined(y labelled, result expr, f func(a, b float64) float64) labelled {
	dims := slices.Compact(slices.Sorted(slices.Values(slices.Concat(x.dims, y.dims))))
	return labelled{result, dims, func(place map[string]int) float64 { return f(x.at(place), y.at(place)) }}
}

func (x labelled) summed(dim string, result expr) labelled {
	return labelled{result, without(x.dims, dim), func(place map[string]int) float64 { return x.partialSum(place, dim, dimLengths[dim]) }}
}

func (x labelled) grow(r *rand.Rand, y labelled) labelled {
	product := x.combined(y, x.Mul(y.expr), func(a, b float64) float64 { return a * b })
	if len(x.dims) == 0 {
		return product
	}
	dim := x.dims[r.IntN(len(x.dims))]
	position := r.IntN(dimLengths[dim])
	switch r.IntN(8) {
	case 0:
		return x.combined(y, x.Sub(y.Sin()), func(a, b float64) float64 { return a - math.Sin(b) })
	case 1:
		return x.summed(dim, x.SumOver(ad.Named(dim)))
	case 2:
		return product.summed(dim, x.Contract(y.expr, ad.Named(dim)))
	case 3:
		return labelled{x.Transpose(named(shuffled(r, x.dims))...), x.dims, x.at}
	case 4:
		return labelled{x.AtAlong(ad.Named(dim), position), without(x.dims, dim),
			func(place map[string]int) float64 { return x.moved(place, dim, position) }}
	case 5:
		return labelled{x.CumSumAlong(ad.Named(dim)), x.dims,
			func(place map[string]int) float64 { return x.partialSum(place, dim, place[dim]+1) }}
	case 6:
		index := groups(r, dimLengths[dim], dimLengths[dim])
		return labelled{x.GatherAlong(ad.Named(dim), ad.Const(index).On(ad.Named(dim))), x.dims,
			func(place map[string]int) float64 { return x.moved(place, dim, index[place[dim]]) }}
	}
	return product
}

func TestRandomArraysCombineByName(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := random(seed)
			var inputs []expr
			var point []float64
			var pool []labelled
			for range 3 {
				dims := shuffled(r, slices.Sorted(maps.Keys(dimLengths)))[:r.IntN(4)]
				var shape ad.Shape
				for _, dim := range dims {
					shape = append(shape, dimLengths[dim])
				}
				input, values := ad.Input("x", shape...), normals(r, shape.Size())
				inputs = append(inputs, input)
				point = append(point, values...)
				pool = append(pool, labelled{input.On(named(dims)...), dims, func(place map[string]int) float64 { return values[offsetOf(dims, place)] }})
			}
			for range 1 + r.IntN(5) {
				pool = append(pool, pool[len(pool)-1].grow(r, pool[r.IntN(len(pool))]))
			}
			result := pool[len(pool)-1]
			require.NoError(t, result.Err())
			require.ElementsMatch(t, result.dims, result.Dims())

			want := make([]float64, result.Shape().Size())
			for i := range want {
				place, rest := map[string]int{}, i
				for _, dim := range slices.Backward(result.Dims()) {
					place[dim] = rest % dimLengths[dim]
					rest /= dimLengths[dim]
				}
				want[i] = result.at(place)
			}
			program, err := ad.CompileValues([]expr{result.expr}, inputs...)
			require.NoError(t, err)
			requireClose(t, want, program.NewEvaluator().Values(point), 1e-12)
			requireSameAsNaive(t, r, result.expr, inputs...)
		})
	}
}
