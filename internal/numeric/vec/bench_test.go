package vec

import (
	"fmt"
	"testing"
)

func BenchmarkKernels(b *testing.B) {
	onEveryPath(b, func(b *testing.B) {
		for _, k := range kernelCases {
			for _, n := range []int{7, 512} {
				dst, in := Aligned(n), k.ordinaryInputs(n)
				b.Run(fmt.Sprintf("%s/%d", k.name, n), func(b *testing.B) {
					for b.Loop() {
						k.run(dst, in[0], in[1], in[2])
					}
				})
			}
		}
	})
}

// BenchmarkDependentCalls times short calls that each read what the last one wrote.
func BenchmarkDependentCalls(b *testing.B) {
	onEveryPath(b, func(b *testing.B) {
		for _, n := range []int{3, 7, 8, 10, 26} {
			x, y := Aligned(n), uniform(newRand(), n, 1, 2)
			b.Run(fmt.Sprint(n), func(b *testing.B) {
				for b.Loop() {
					Axpy(x, 0.5, x, y)
				}
			})
		}
	})
}

func BenchmarkMatrix(b *testing.B) {
	onEveryPath(b, func(b *testing.B) {
		for _, k := range matrixCases {
			for _, size := range [][2]int{{3, 3}, {7, 7}, {26, 26}, {256, 8}} {
				rows, columns := size[0], size[1]
				a, dst, x := uniform(newRand(), rows*columns, -1, 1), Aligned(rows), Aligned(columns)
				if k.transposed {
					dst, x = x, dst
				}
				b.Run(fmt.Sprintf("%s/%dx%d", k.name, rows, columns), func(b *testing.B) {
					for b.Loop() {
						k.run(dst, a, rows, x)
					}
				})
			}
		}
	})
}

// BenchmarkLogisticGradient walks a tall matrix tile by tile, as the tape does.
func BenchmarkLogisticGradient(b *testing.B) {
	onEveryPath(b, func(b *testing.B) {
		for _, size := range [][2]int{{3024, 7}, {20_000, 20}, {1_000_000, 20}, {2000, 1000}} {
			for _, tile := range []int{128, 256, 512} {
				rows, columns := size[0], size[1]
				b.Run(fmt.Sprintf("%dx%d/%d", rows, columns, tile), func(b *testing.B) {
					rng := newRand()
					a, weights := uniform(rng, rows*columns, -1, 1), uniform(rng, columns, -1, 1)
					scratch, gradient := Aligned(tile), Aligned(columns)
					b.SetBytes(int64(8 * len(a)))
					for b.Loop() {
						for start := 0; start < rows; start += tile {
							r := scratch[:min(tile, rows-start)]
							MatVec(r, a[start:], rows, weights)
							SoftplusSum(r, r)
							MatTVecAdd(gradient, a[start:], rows, r)
						}
					}
				})
			}
		}
	})
}

func BenchmarkIndexed(b *testing.B) {
	const n, groups = 512, 32
	rows, levels, index := Aligned(n), Aligned(groups), make([]int32, n)
	for i := range index {
		index[i] = int32(i * groups / n)
	}
	b.Run("Gather", func(b *testing.B) {
		for b.Loop() {
			Gather(rows, levels, index)
		}
	})
	b.Run("ScatterAdd", func(b *testing.B) {
		for b.Loop() {
			ScatterAdd(levels, rows, index)
		}
	})
}
