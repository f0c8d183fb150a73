package vec

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSumsOfProducts(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		const lines = 6
		rng := newRand()
		for count := range 20 {
			want := uniform(rng, lines*Line, -0.1, 0.1)
			got := guard(slices.Clone(want), count%Line)
			var code Sums
			for range count {
				at := make([]int, 4+2*rng.IntN(3))
				for i := range at {
					at[i] = rng.IntN(lines) * Line
				}
				code.Append(at[0], at[1], at[2:]...)
				for i := range Line {
					sum := want[at[1]+i]
					for pair := range slices.Chunk(at[2:], 2) {
						sum += want[pair[0]+i] * want[pair[1]+i]
					}
					want[at[0]+i] = sum
				}
			}
			code.Run(got.data)
			require.InDeltaSlice(t, want, got.data, 1e-13)
			require.True(t, got.intact())
		}
		var code Sums
		code.Append(0, 0, Line, 0)
		assert.Panics(t, func() { code.Run(make([]float64, 2*Line-1)) })
	})
}
