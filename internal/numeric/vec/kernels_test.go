package vec

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var specialValues = []float64{
	0, math.Copysign(0, -1), 1, -1, 2, -2, 0.5, -2.5, 5e-324, -5e-324, 1e-310, 0x1p-1022, 1e-20, 1e6, 1e18,
	700, -700, 800, -800, 1e300, -1e300, math.Inf(1), math.Inf(-1), math.NaN(),
}

func (k kernelCase) ordinaryInputs(n int) [3][]float64 {
	rng := newRand()
	return [3][]float64{uniform(rng, n, k.low, 5), uniform(rng, n, k.low, 5), uniform(rng, n, k.low, 5)}
}

// check runs the kernel, compares it with its definition and returns what it stored and summed.
func (k kernelCase) check(t *testing.T, in [3][]float64) (dst []float64, sum float64) {
	dst = make([]float64, len(in[0]))
	sum = k.run(dst, in[0], in[1], in[2])
	wantSum, size := 0.0, 0.0
	for i, got := range dst {
		a, b, c := in[0][i], in[1][i], in[2][i]
		if k.term != nil {
			wantSum += k.term(a, b, c)
			size += math.Abs(k.term(a, b, c))
		}
		if k.element == nil {
			continue
		}
		if want := k.element(a, b, c); !near(want, got, 1e-14*max(1, math.Abs(want))) {
			require.Failf(t, "wrong element", "%d of %d, inputs %v %v %v: want %v, got %v", i, len(dst), a, b, c, want, got)
		}
	}
	require.True(t, near(wantSum, sum, 1e-14*size), "length %d: want %v, got %v", len(dst), wantSum, sum)
	return dst, sum
}

func TestEveryLengthAlignmentAndAlias(t *testing.T) {
	forEveryKernel(t, func(t *testing.T, k kernelCase) {
		all := k.ordinaryInputs(slices.Max(testLengths()))
		for _, n := range testLengths() {
			in := [3][]float64{all[0][:n], all[1][:n], all[2][:n]}
			want, wantSum := k.check(t, in)
			for alias := range k.inputs + 1 { // slice 0 is the separate output
				buffers := []guarded{guard(want, n%7), guard(in[0], 1), guard(in[1], n%5), guard(in[2], 6)}
				dst := buffers[alias].data
				clear(buffers[0].data)
				sum := k.run(dst, buffers[1].data, buffers[2].data, buffers[3].data)

				require.Equal(t, wantSum, sum, "length %d", n)
				require.True(t, k.element == nil || slices.EqualFunc(want, dst, same), "length %d, alias %d", n, alias)
				for i, buffer := range buffers {
					require.True(t, buffer.intact(), "length %d: wrote outside slice %d", n, i)
					require.True(t, i == 0 || i == alias || slices.Equal(in[i-1], buffer.data), "length %d: changed input %d", n, i)
				}
			}
		}
	})
}

func TestSpecialValues(t *testing.T) {
	forEveryKernel(t, func(t *testing.T, k kernelCase) {
		const n = 43 // reaches the interleaved loop, the single one and the tail
		for _, a := range specialValues {
			for j, b := range specialValues {
				for _, at := range []int{j, 33, n - 1} {
					in := k.ordinaryInputs(n)
					in[0][at], in[1][at] = a, b
					if k.inputs == 1 { // two special terms in one sum
						in[0][(at+8)%n] = b
					}
					k.check(t, in)
				}
			}
		}
	})
}

func TestElementsAreIndependent(t *testing.T) {
	element := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-10, 10), rapid.SampledFrom(specialValues))
	forEveryKernel(t, func(t *testing.T, k kernelCase) {
		for seed := range 10 {
			a := rapid.SliceOfN(element, 47, 47).Example(seed)
			b, c := slices.Concat(a[5:], a[:5]), slices.Concat(a[9:], a[:9])
			together, alone := make([]float64, len(a)), make([]float64, len(a))
			k.run(together, a, b, c)
			for i := range alone {
				k.run(alone[i:i+1], a[i:], b[i:], c[i:])
				require.True(t, same(alone[i], together[i]), "input %v: %v alone, %v together", a[i], alone[i], together[i])
			}
		}
	})
}

func TestShortInputPanics(t *testing.T) {
	forEveryKernel(t, func(t *testing.T, k kernelCase) {
		for short := range k.inputs {
			if k.element == nil && short == 0 {
				continue // this slice sets the length
			}
			in := k.ordinaryInputs(9)
			in[short] = in[short][:8] // spare capacity must not count
			assert.Panics(t, func() { k.run(make([]float64, 9), in[0], in[1], in[2]) })
		}
	})
}

func TestKernelsDoNotAllocate(t *testing.T) {
	forEveryKernel(t, func(t *testing.T, k kernelCase) {
		dst, in := make([]float64, 300), k.ordinaryInputs(300)
		assert.Zero(t, testing.AllocsPerRun(3, func() { k.run(dst, in[0], in[1], in[2]) }))
	})
}

func TestGatherAndScatterAdd(t *testing.T) {
	rng := newRand()
	for n := range 40 {
		for _, groups := range []int{1, 3, 50} {
			levels, rows, index := uniform(rng, groups, -1, 1), uniform(rng, n, -1, 1), make([]int32, n)
			wantGathered, wantLevels := make([]float64, n), slices.Clone(levels)
			for i := range index {
				index[i] = rng.Int32N(int32(groups))
				wantGathered[i] = levels[index[i]]
				wantLevels[index[i]] += rows[i]
			}
			gathered := make([]float64, n)
			Gather(gathered, levels, index)
			assert.Equal(t, wantGathered, gathered)
			ScatterAdd(levels, rows, index)
			assert.InDeltaSlice(t, wantLevels, levels, 1e-14)
		}
	}

	x := []float64{1, 2, 3}
	Gather(x, x, []int32{2, 0, 1})
	assert.Equal(t, []float64{3, 1, 2}, x)
	ScatterAdd(x, x, []int32{1, 2, 0})
	assert.Equal(t, []float64{5, 4, 3}, x)
	assert.Panics(t, func() { Gather(make([]float64, 1), x, []int32{3}) })
	assert.Panics(t, func() { ScatterAdd(x, []float64{1}, []int32{-1}) })
}

func TestAligned(t *testing.T) {
	for n := range 100 {
		x := Aligned(n)
		require.Equal(t, make([]float64, n), x)
		assert.Equal(t, n, cap(x))
		if n > 0 {
			assert.Zero(t, uintptr(unsafe.Pointer(&x[0]))%64)
		}
	}
}

func TestCappedPath(t *testing.T) {
	for limit, want := range map[string]kernelPath{"": pathAVX2, "avx512": pathAVX2, "AVX2": pathAVX2, " Portable": pathPortable} {
		got, err := cappedPath(pathAVX2, limit)
		assert.NoError(t, err)
		assert.Equal(t, want, got, limit)
	}
	got, _ := cappedPath(pathAVX512, "AVX2")
	assert.Equal(t, pathAVX2, got)
	_, err := cappedPath(pathAVX512, "avx-2")
	assert.ErrorContains(t, err, `KURUMI_KERNELS is "avx-2"`)
}
