package main

import (
	"slices"
	"strings"
)

// A kernel is one function of package vec.
type kernel struct {
	name    string
	doc     string // follows the name in the doc comment
	params  string // as in Go source
	result  string // "float64" or empty
	formula string // one element in Go; if empty, the portable version is written by hand

	// check jumps to portableLabel on arguments that the assembly does not take.
	check func(e *emitter)
	// body emits the kernel for the emitter's instruction set, up to its return.
	body func(e *emitter)
}

func (k kernel) signature() string { return "(" + k.params + ") " + k.result }

func (k kernel) portableName() string {
	return strings.ToLower(k.name[:1]) + k.name[1:] + "Portable"
}

func (k kernel) documented(doc string) kernel {
	k.doc = doc
	return k
}

type param struct {
	name    string
	isSlice bool
}

// parseParams reads a Go parameter list, in which a name without a type takes that of the next.
func parseParams(list string) []param {
	var params []param
	isSlice := false
	for _, field := range slices.Backward(strings.Split(list, ", ")) {
		name, typ, hasType := strings.Cut(field, " ")
		if hasType {
			isSlice = strings.HasPrefix(typ, "[]")
		}
		params = append(params, param{name, isSlice})
	}
	slices.Reverse(params)
	return params
}

// A schedule says how a kernel's loop is laid out.
type schedule struct {
	// avx2 and avx512 count the independent vectors that one iteration interleaves. More hide
	// more latency, until the registers run out.
	avx2, avx512 int
	// splitTail handles the last elements as vectors of 4, 2 and 1 instead of under a mask. That
	// repeats the arithmetic, but the next kernel can load the results without waiting for the cache.
	splitTail bool
}

var (
	light  = schedule{avx2: 4, avx512: 4, splitTail: true}
	medium = schedule{avx2: 2, avx512: 4}
	heavy  = schedule{avx2: 1, avx512: 3}
)

func (s schedule) interleave(e *emitter) int {
	if e.avx512 {
		return s.avx512
	}
	return s.avx2
}
