package vec

import (
	"slices"
	"unsafe"
)

// Aligned returns n zeros that start on a 64-byte boundary and share no cache line with any other
// allocation.
func Aligned(n int) []float64 { return aligned[float64](n) }

// Aligned32 is [Aligned] in single precision.
func Aligned32(n int) []float32 { return aligned[float32](n) }

func aligned[F float](n int) []F {
	const lineBytes = 64
	size := unsafe.Sizeof(F(0))
	line := int(lineBytes / size)
	buffer := make([]F, (n+line-1)/line*line+line)
	skip := int(-uintptr(unsafe.Pointer(&buffer[0])) % lineBytes / size)
	return buffer[skip : skip+n : skip+n]
}

// Bytes returns the memory of x, for hashing.
func Bytes(x []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 8*len(x))
}

// Gather sets dst[i] to src[index[i]].
func Gather(dst, src []float64, index []int32) {
	src, index = apart(src, dst), head(index, len(dst))
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = src[index[i]]
		dst[i+1] = src[index[i+1]]
		dst[i+2] = src[index[i+2]]
		dst[i+3] = src[index[i+3]]
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = src[index[i]]
	}
}

// ScatterAdd adds src[i] to dst[index[i]] for each i < len(src).
func ScatterAdd(dst, src []float64, index []int32) {
	src = apart(src, dst)
	index = head(index, len(src))
	for i := 0; i < len(src)-3; i += 4 {
		a, b, c, d := index[i], index[i+1], index[i+2], index[i+3]
		// Rows often come sorted by group, and then each addition would wait for the last one's store.
		if (a^b)|(a^c)|(a^d) == 0 {
			dst[a] += (src[i] + src[i+1]) + (src[i+2] + src[i+3])
			continue
		}
		dst[a] += src[i]
		dst[b] += src[i+1]
		dst[c] += src[i+2]
		dst[d] += src[i+3]
	}
	for i := len(src) &^ 3; i < len(src); i++ {
		dst[index[i]] += src[i]
	}
}

// head returns the first n elements of x. Unlike x[:n], it panics if they lie beyond len(x).
func head[T any](x []T, n int) []T { return x[:len(x):len(x)][:n] }

// apart returns input, or a copy of it if writing to dst would change it.
func apart(input, dst []float64) []float64 {
	if len(input) > 0 && len(dst) > 0 && &input[0] == &dst[0] {
		return slices.Clone(input)
	}
	return input
}
