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

// InnerAdd adds aᵀ·b to dst, where a has rows columns, b has columns, and both have inner rows.
func InnerAdd(dst []float64, dstStride int, a []float64, aStride int, b []float64, bStride, rows, inner, columns int) {
	const leastColumns, leastSize = 8, 2048 // for transposing a to pay
	if rows >= Panel && columns >= leastColumns && rows*inner >= leastSize {
		transposedMulAdd(dst, dstStride, a, aStride, b, bStride, rows&^3, inner, columns)
		if rows&3 == 0 {
			return
		}
		dst, a, rows = dst[rows&^3:], a[(rows&^3)*aStride:], rows&3
	}
	for j := range columns {
		vec.MatTVecAdd(dst[j*dstStride:][:rows], a, aStride, b[j*bStride:][:inner])
	}
}

// transposedMulAdd is InnerAdd by tiles of aᵀ, for rows in fours.
func transposedMulAdd(dst []float64, dstStride int, a []float64, aStride int, b []float64, bStride, rows, inner, columns int) {
	const tileRows = 32
	var tile [tileRows * productDepth]float64
	for l := 0; l < inner; l += productDepth {
		for i := 0; i < rows; i += tileRows {
			height, depth := min(tileRows, rows-i), min(productDepth, inner-l)
			transpose(tile[:], tileRows, a[i*aStride+l:], aStride, depth, height)
			vec.MatMulAdd(dst[i:], dstStride, tile[:], tileRows, b[l:], 1, bStride, height, depth, columns)
		}
	}
}

// transpose copies some rows of src, whose columns come in fours, to as many columns of dst.
func transpose(dst []float64, dstStride int, src []float64, srcStride, rows, columns int) {
	column := func(j int) []float64 { return src[j*srcStride:][:rows] }
	for j := 0; j < columns; j += 4 {
		c0, c1, c2, c3 := column(j), column(j+1), column(j+2), column(j+3)
		for i := range c0 {
			to := (*[4]float64)(dst[i*dstStride+j:])
			to[0], to[1] = c0[i], c1[i]
			to[2], to[3] = c2[i], c3[i]
		}
	}
}
