// Package vec holds the vector kernels that the autodiff tape and the sampler run on.
//
// A kernel works on as many elements as its first slice has. Other slices may be longer; a shorter
// one panics. The output may be the very same slice as an input, but must not otherwise overlap one.
// Kernels allocate nothing, except that a matrix or index kernel copies an input that is also its
// output.
//
// # Paths
//
// Each kernel has an AVX-512, an AVX2 and a portable version, and the best that the processor
// supports is chosen at start-up. The environment variable KURUMI_KERNELS, set to avx2 or portable,
// caps the choice. The purego build tag leaves the assembly out.
//
// On one path, an element's result does not depend on its position, its neighbours or its alignment,
// and a sum of a given length is always taken in the same order. Paths differ from each other by
// rounding, partly because some fuse a multiplication with an addition.
//
// The assembly and the portable elementwise loops are written by the command in the gen directory.
package vec

//go:generate go run -C gen . ..
