package vec

// The portable matrix kernels. They take four columns at a time, to load and store the vector less.

func matVecPortable(dst, a []float64, stride int, x []float64) {
	a, x = apart(a, dst), apart(x, dst)
	clear(dst)
	matVecAddPortable(dst, a, stride, x)
}

func matVecAddPortable(dst, a []float64, stride int, x []float64) {
	addProduct(dst, apart(a, dst), stride, x)
}

func matVecAdd32Portable(dst []float64, a []float32, stride int, x []float64) {
	addProduct(dst, a, stride, x)
}

func matTVecAddPortable(dst, a []float64, stride int, r []float64) {
	addProjection(dst, apart(a, dst), stride, r)
}

func matTVecAdd32Portable(dst []float64, a []float32, stride int, r []float64) {
	addProjection(dst, a, stride, r)
}

type float interface{ float32 | float64 }

func addProduct[F float](dst []float64, a []F, stride int, x []float64) {
	n := len(dst)
	if n == 0 {
		return
	}
	x = apart(x, dst)
	j := 0
	for ; j+4 <= len(x); j += 4 {
		addColumns(dst, a[j*stride:], stride, (*[4]float64)(x[j:]))
	}
	for ; j < len(x); j++ {
		factor := x[j]
		for i, v := range head(a[j*stride:], n) {
			dst[i] += float64(v) * factor
		}
	}
}

func addColumns[F float](dst []float64, a []F, stride int, x *[4]float64) {
	n := len(dst)
	c0, c1, c2, c3 := head(a, n), head(a[stride:], n), head(a[2*stride:], n), head(a[3*stride:], n)
	x0, x1, x2, x3 := x[0], x[1], x[2], x[3]
	for i := range dst {
		dst[i] += (float64(c0[i])*x0 + float64(c1[i])*x1) + (float64(c2[i])*x2 + float64(c3[i])*x3)
	}
}

func addProjection[F float](dst []float64, a []F, stride int, r []float64) {
	if len(r) == 0 {
		return
	}
	r = apart(r, dst)
	for j := 0; j < len(dst); j += 4 {
		// A last block of fewer than four repeats its last column, so every column is summed alike.
		column := func(k int) []F { return a[min(j+k, len(dst)-1)*stride:] }
		sums := dotColumns(r, column(0), column(1), column(2), column(3))
		for k := range min(4, len(dst)-j) {
			dst[j+k] += sums[k]
		}
	}
}

func dotColumns[F float](r []float64, c0, c1, c2, c3 []F) [4]float64 {
	n := len(r)
	c0, c1, c2, c3 = head(c0, n), head(c1, n), head(c2, n), head(c3, n)
	var s0, s1, s2, s3 float64
	for i := 1; i < n; i += 2 {
		u, v := r[i-1], r[i]
		s0 += float64(c0[i-1])*u + float64(c0[i])*v
		s1 += float64(c1[i-1])*u + float64(c1[i])*v
		s2 += float64(c2[i-1])*u + float64(c2[i])*v
		s3 += float64(c3[i-1])*u + float64(c3[i])*v
	}
	if i := n - 1; n%2 == 1 {
		return [4]float64{s0 + float64(c0[i])*r[i], s1 + float64(c1[i])*r[i], s2 + float64(c2[i])*r[i], s3 + float64(c3[i])*r[i]}
	}
	return [4]float64{s0, s1, s2, s3}
}

func matMulAddPortable(dst []float64, dstStride int, a []float64, aStride int, b []float64, bDown, bAcross, rows, inner, columns int) {
	if rows == 0 || inner == 0 {
		return
	}
	for j := range columns {
		to, from := head(dst[j*dstStride:], rows), b[j*bAcross:]
		l := 0
		for ; l+4 <= inner; l += 4 {
			addColumns(to, a[l*aStride:], aStride, &[4]float64{from[l*bDown], from[(l+1)*bDown], from[(l+2)*bDown], from[(l+3)*bDown]})
		}
		for ; l < inner; l++ {
			axpyPortable(to, from[l*bDown], a[l*aStride:], to)
		}
	}
}
