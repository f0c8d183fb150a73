// Command gen writes the kernels of package vec: their AVX2 and AVX-512 assembly, their Go
// declarations, the portable loops of the elementwise ones, and the tables of the scalar functions.
//
// A kernel is described once, as arithmetic on values that hide the instruction set and the vector
// width. To add one, append it to a list in arithmetic.go, exp.go, log.go, gamma.go or erf.go:
//
//	elementwise("Axpy", "s float64, x, y []float64", "s*x + y", light,
//		func(in []value) value { return in[0].mulAdd(in[1], in[2]) })
//
// Then run go generate in package vec, and add a row to the table in its tests.
//
// The command is a module of its own, which keeps avo out of the module graph of Kurumi's users.
package main
