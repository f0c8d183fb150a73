package vec

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// paddedRuns returns random vectors of length dim, each padded, end to end.
func paddedRuns(rng *rand.Rand, runs, dim int) []float64 {
	x := make([]float64, runs*Padded(dim))
	for i := range runs {
		copy(x[i*Padded(dim):], uniform(rng, dim, -1, 1))
	}
	return x
}

func TestMotionKernelsFollowTheirFormulas(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		rng := newRand()
		for dim := 1; dim < 42; dim++ {
			n := Padded(dim)
			last, origin, scale, a := paddedRuns(rng, PhaseRuns, dim), paddedRuns(rng, 1, dim), paddedRuns(rng, 1, dim), paddedRuns(rng, dim, dim)
			tiles := Tile(nil, a, n, dim)
			for _, dense := range []bool{false, true} {
				apply := func(dst, x []float64) {
					floats.MulTo(dst, scale, x)
					if dense {
						clear(dst)
						for j := range dim {
							floats.AddScaled(dst, x[j], a[j*n:][:n])
						}
					}
				}
				drift, kick, factor := Drift, Kick, scale
				if dense {
					drift, kick, factor = DriftDense, KickDense, tiles
				}
				want := slices.Clone(last)
				offset, momentum, force, position, gradient := Phase(want, dim)
				floats.AddScaled(momentum, s, force)
				floats.AddScaled(offset, u, momentum)
				apply(position, offset)
				floats.Add(position, origin)
				apply(force, gradient)
				floats.AddScaled(momentum, s, force)

				apart, inPlace := guard(make([]float64, len(last)), dim%7), guard(last, 3)
				copy(apart.data[4*n:], gradient)
				drift(apart.data, last, origin, factor, dim, s, u)
				drift(inPlace.data, inPlace.data, origin, factor, dim, s, u)
				for _, got := range []guarded{apart, inPlace} {
					require.InEpsilon(t, floats.Dot(momentum, momentum), kick(got.data, factor, dim, s), 1e-12)
					require.InDeltaSlice(t, want, got.data, 1e-13)
					require.True(t, got.intact())
				}

				way := floats.SubTo(make([]float64, n), offset, last[:n])
				first, second := Separation(last, want, dim)
				require.InDelta(t, floats.Dot(way, last[n:2*n]), first, 1e-12)
				require.InDelta(t, floats.Dot(way, momentum), second, 1e-12)
			}
		}
	})
}

func TestRotate(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		rng := newRand()
		for n := range 30 {
			x, y := uniform(rng, n, -1, 1), uniform(rng, n, -1, 1)
			a, b := guard(x, 1), guard(y, 2)
			Rotate(a.data, b.data, s, u)
			for i := range n {
				require.InDeltaSlice(t, []float64{s*x[i] - u*y[i], u*x[i] + s*y[i]}, []float64{a.data[i], b.data[i]}, 1e-15)
			}
			require.True(t, a.intact() && b.intact())
		}
	})
}

func TestMotionKernelsPanicOnShortSlices(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		long, short := make([]float64, 200), make([]float64, 3)
		assert.Panics(t, func() { Drift(long, short, long, long, 9, s, u) })
		assert.Panics(t, func() { Drift(long, long, short, long, 9, s, u) })
		assert.Panics(t, func() { DriftDense(long, long, long, long, 17, s, u) })
		assert.Panics(t, func() { Kick(long, short, 9, s) })
		assert.Panics(t, func() { KickDense(short, long, 9, s) })
		assert.Panics(t, func() { Separation(long, long, 1<<20) })
		assert.Panics(t, func() { Rotate(long, short, s, u) })
	})
}
