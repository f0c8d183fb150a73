package vec

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type matrixCase struct {
	name             string
	run              func(dst, a []float64, stride int, x []float64)
	adds, transposed bool
}

var matrixCases = []matrixCase{
	{name: "MatVec", run: MatVec},
	{name: "MatVecAdd", run: MatVecAdd, adds: true},
	{name: "MatTVecAdd", run: MatTVecAdd, adds: true, transposed: true},
}

func forEveryMatrixKernel(t *testing.T, test func(*testing.T, matrixCase)) {
	onEveryPath(t, func(t *testing.T) {
		for _, k := range matrixCases {
			t.Run(k.name, func(t *testing.T) { test(t, k) })
		}
	})
}

func TestMatrixKernels(t *testing.T) {
	values := uniform(newRand(), 1<<15, -1, 1)
	forEveryMatrixKernel(t, func(t *testing.T, k matrixCase) {
		for _, rows := range testLengths() {
			for _, columns := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 31, 32, 33, 70} {
				if rows <= 256 {
					k.check(t, values, rows, columns)
				}
			}
		}
	})
}

func (k matrixCase) check(t *testing.T, values []float64, rows, columns int) {
	// The gaps between columns hold NaN, and the last column ends the slice.
	stride := rows + columns%3
	a := guard(slices.Repeat([]float64{math.NaN()}, max(0, (columns-1)*stride+rows)), rows%8)
	for j := range columns {
		copy(a.data[j*stride:], values[j*rows:][:rows])
	}
	outputs, inputs, outputStep, inputStep := rows, columns, 1, stride
	if k.transposed {
		outputs, inputs, outputStep, inputStep = columns, rows, stride, 1
	}
	before := values[100:][:outputs]
	dst, x := guard(before, columns%8), guard(values[500:][:inputs], 3)
	k.run(dst.data, a.data, stride, x.data)
	require.True(t, dst.intact() && a.intact() && x.intact(), "%d by %d", rows, columns)

	for i, got := range dst.data {
		want := pick(k.adds, before[i], 0)
		for j, factor := range x.data {
			want += a.data[i*outputStep+j*inputStep] * factor
		}
		alone := []float64{before[i]}
		k.run(alone, a.data[min(i*outputStep, len(a.data)):], stride, x.data)
		if !near(want, got, 1e-15*float64(inputs)) || alone[0] != got {
			require.Failf(t, "wrong element", "%d by %d, element %d: want %v, got %v, alone %v", rows, columns, i, want, got, alone)
		}
	}
}

func TestSinglePrecisionMatricesGiveTheSameSums(t *testing.T) {
	wide := uniform(newRand(), 1<<12, -1, 1)
	narrow := Aligned32(len(wide))
	for i, x := range wide {
		narrow[i] = float32(x)
		wide[i] = float64(narrow[i])
	}
	x := uniform(newRand(), 80, -1, 1)
	onEveryPath(t, func(t *testing.T) {
		for rows := range 75 {
			for _, columns := range []int{0, 1, 2, 3, 4, 5, 7, 33} {
				stride := rows + columns%3
				size := max(0, (columns-1)*stride+rows)
				want, got := slices.Clone(x), slices.Clone(x)
				MatVecAdd(want[:rows], wide[:size], stride, x[:columns])
				MatVecAdd32(got[:rows], narrow[:size], stride, x[:columns])
				MatTVecAdd(want[:columns], wide[:size], stride, x[:rows])
				MatTVecAdd32(got[:columns], narrow[:size], stride, x[:rows])
				require.Equal(t, want, got, "%d by %d", rows, columns)
			}
		}
		assert.Panics(t, func() { MatVecAdd32(make([]float64, 5), narrow[:24], 5, x[:5]) })
		assert.Panics(t, func() { MatTVecAdd32(make([]float64, 5), narrow[:24], 5, x[:5]) })
	})
}

// A tile of a tall matrix takes the loop that prefetches, which must give the same sums.
func TestTileOfTallMatrix(t *testing.T) {
	const stride, columns = 1 << 16, 7
	rng := newRand()
	tall, r := uniform(rng, stride*columns, -1, 1), uniform(rng, 141, -1, 1)
	var tile []float64
	for j := range columns {
		tile = append(tile, tall[j*stride:][:len(r)]...)
	}
	onEveryPath(t, func(t *testing.T) {
		want, got := make([]float64, columns), make([]float64, columns)
		MatTVecAdd(want, tile, len(r), r)
		MatTVecAdd(got, tall, stride, r)
		assert.Equal(t, want, got)
	})
}

func TestMatrixKernelsInPlace(t *testing.T) {
	forEveryMatrixKernel(t, func(t *testing.T, k matrixCase) {
		const n = 40
		rng := newRand()
		a, x := uniform(rng, n*n, -1, 1), uniform(rng, n, -1, 1)
		want := slices.Clone(x)
		k.run(want, a, n, x)
		k.run(x, a, n, x)
		assert.InDeltaSlice(t, want, x, 1e-14)
		assert.Zero(t, testing.AllocsPerRun(3, func() { k.run(want, a, n, x) }))
	})
}

func TestMatrixOutsideItsSlicePanics(t *testing.T) {
	forEveryMatrixKernel(t, func(t *testing.T, k matrixCase) {
		dst, a, x := make([]float64, 5), make([]float64, 25), make([]float64, 5)
		assert.NotPanics(t, func() { k.run(dst, a, 5, x) })
		assert.Panics(t, func() { k.run(dst, a[:24], 5, x) })
		for _, stride := range []int{6, -1, math.MaxInt/2 + 1, math.MaxInt / 4} {
			assert.Panics(t, func() { k.run(dst, a, stride, x) }, "stride %d", stride)
		}
	})
}

func TestMatMulAdd(t *testing.T) {
	values := uniform(newRand(), 1<<11, -1, 1)
	onEveryPath(t, func(t *testing.T) {
		for rows := range 75 {
			for columns := range 10 {
				inner, stride := (rows+columns)%11, rows+columns%3
				down, across := 1, inner
				if columns%2 == 0 {
					down, across = columns, 1
				}
				a, b := values[:max(0, (inner-1)*stride+rows)], values[900:][:inner*columns]
				want := slices.Clone(values[1000:][:max(0, (columns-1)*stride+rows)])
				dst := guard(want, rows%8)
				for j := range columns {
					for l := range inner {
						for i := range rows {
							want[j*stride+i] += a[l*stride+i] * b[l*down+j*across]
						}
					}
				}
				MatMulAdd(dst.data, stride, a, stride, b, down, across, rows, inner, columns)
				require.True(t, dst.intact())
				require.InDeltaSlice(t, want, dst.data, 1e-14, "%d by %d", rows, columns)
			}
		}
		dst, x := make([]float64, 25), values[:25]
		assert.Panics(t, func() { MatMulAdd(dst[:24], 5, x, 5, x, 1, 5, 5, 5, 5) })
		assert.Panics(t, func() { MatMulAdd(dst, 5, x[:24], 5, x, 1, 5, 5, 5, 5) })
		assert.Panics(t, func() { MatMulAdd(dst, 5, x, 5, x[:24], 1, 5, 5, 5, 5) })
		assert.Panics(t, func() { MatMulAdd(dst, 5, x, -1, x, 1, 5, 5, 5, 5) })
	})
}
