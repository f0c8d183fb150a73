package dense

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

const (
	// productDepth keeps the rows of a that the kernel is using in the first cache.
	productDepth = 96
	// productWidth keeps the part of b that all rows use in the second.
	productWidth = 256
)

// MulAdd is [vec.MatMulAdd] for matrices of any size.
func MulAdd(dst []float64, dstStride int, a []float64, aStride int, b []float64, bDown, bAcross, rows, inner, columns int) {
	for j := 0; j < columns; j += productWidth {
		for l := 0; l < inner; l += productDepth {
			vec.MatMulAdd(dst[j*dstStride:], dstStride, a[l*aStride:], aStride, b[l*bDown+j*bAcross:], bDown, bAcross,
				rows, min(productDepth, inner-l), min(productWidth, columns-j))
		}
	}
}
