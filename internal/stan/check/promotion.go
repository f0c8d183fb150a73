package check

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

var (
	intType       = types.Type{Kind: types.Int}
	realType      = types.Type{Kind: types.Real}
	vectorType    = types.Type{Kind: types.Vector}
	rowVectorType = types.Type{Kind: types.RowVector}
	matrixType    = types.Type{Kind: types.Matrix}
	functionType  = types.Type{Kind: types.Function}
)

func arrayOf(t types.Type) types.Type {
	t.Dims++
	return t
}

// promotions counts the ints that become reals when a value of one type is used as another, if it can be.
func promotions(from, to types.Type) (count int, ok bool) {
	if from.Dims != to.Dims || len(from.Fields) != len(to.Fields) {
		return 0, false
	}
	if from.Kind != to.Kind {
		return 1, from.Kind == types.Int && to.Kind == types.Real
	}
	for i, field := range from.Fields {
		more, ok := promotions(field, to.Fields[i])
		if !ok {
			return 0, false
		}
		count += more
	}
	return count, true
}

func promotes(from, to types.Type) bool {
	_, ok := promotions(from, to)
	return ok
}

// common returns the narrowest type to which two others promote, if there is one.
func common(a, b types.Type) (types.Type, bool) {
	if promotes(b, a) {
		return a, true
	}
	if promotes(a, b) {
		return b, true
	}
	if a.Kind != types.Tuple || a.Dims != b.Dims || len(a.Fields) != len(b.Fields) {
		return a, false
	}
	both := types.Type{Kind: types.Tuple, Dims: a.Dims}
	for i, field := range a.Fields {
		field, ok := common(field, b.Fields[i])
		if !ok {
			return a, false
		}
		both.Fields = append(both.Fields, field)
	}
	return both, true
}

// holds reports whether a type, or a field of it at any depth, is of one of some kinds.
func holds(t types.Type, kinds ...types.Kind) bool {
	return slices.Contains(kinds, t.Kind) || slices.ContainsFunc(t.Fields, func(field types.Type) bool { return holds(field, kinds...) })
}

func holdsReals(t types.Type) bool {
	return holds(t, types.Real, types.Vector, types.RowVector, types.Matrix)
}

func fieldCount(t types.Type) int {
	count := len(t.Fields)
	for _, field := range t.Fields {
		count += fieldCount(field)
	}
	return count
}

// requireSupported stops at a type that is complex or too large.
func requireSupported(at syntax.Pos, t types.Type) {
	if fieldCount(t) > MaxTupleFields {
		fail(at, "the tuple has more than %d fields, which is the limit", MaxTupleFields)
	}
	if t.Dims > MaxArrayDims {
		fail(at, "the array has more than %d dimensions, which is the limit", MaxArrayDims)
	}
	if holds(t, types.Complex, types.ComplexVector, types.ComplexRowVector, types.ComplexMatrix) {
		refuse(at, "complex", "only real and integer values are implemented")
	}
	for _, field := range t.Fields {
		requireSupported(at, field)
	}
}
