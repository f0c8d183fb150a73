package library

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(defineSizes)
	section(defineSlices)
	section(defineJoins)
	section(defineConversions)
}

func intValue(n int) value.Value { return value.Scalar(float64(n)) }

// lengthsOf returns a shape as an array of ints.
func lengthsOf(shape []int) value.Value {
	lengths := value.New(len(shape))
	for k, n := range shape {
		lengths.Cells[k] = float64(n)
	}
	return lengths
}

// tabulated returns the matrix of the given cells.
func tabulated(rows, cols int, cell func(i, j int) value.Cell) value.Value {
	result := value.New(rows, cols)
	for i := range rows {
		for j := range cols {
			result.Cells[i*cols+j] = cell(i, j)
		}
	}
	return result
}

// transposeOf returns the transpose of a matrix, or a vector as it is.
func transposeOf(v value.Value) value.Value {
	if len(v.Shape) < 2 {
		return v
	}
	cols := v.Shape[1]
	return tabulated(cols, v.Shape[0], func(i, j int) value.Cell { return v.Cells[j*cols+i] })
}

// asMatrixOf returns a scalar, vector or row vector as a matrix.
func asMatrixOf(t types.Type, v value.Value) value.Value {
	switch {
	case len(v.Shape) == 2:
		return v
	case t.Kind == types.RowVector:
		return reshaped(v, 1, len(v.Cells))
	}
	return reshaped(v, len(v.Cells), 1)
}

// eachField applies a rearrangement to a container, or to each field of an array of tuples.
func eachField(v value.Value, f func(v value.Value) value.Value) value.Value {
	result := f(value.Value{Shape: v.Shape, Cells: v.Cells})
	for _, field := range v.Fields {
		result.Fields = append(result.Fields, eachField(field, f))
	}
	return result
}

func defineSizes() {
	define("dims", "any[*] => int[]", func(_ value.Machine, args []value.Value) value.Value {
		return lengthsOf(args[0].Shape)
	})
	define("num_elements", "linear|any[*][] => int", func(_ value.Machine, args []value.Value) value.Value {
		return intValue(len(args[0].Cells))
	})
	defineAt("size", "any[*] => int", func(s site) Call {
		if s.param(0).Dims == 0 {
			return builtin("num_elements", "vector")
		}
		return func(_ value.Machine, args []value.Value) value.Value { return intValue(args[0].Shape[0]) }
	})
	defineAt("rows cols", "linear => int", func(s site) Call {
		axis := int(oneIf(s.name == "cols"))
		return func(_ value.Machine, args []value.Value) value.Value {
			return intValue(asMatrixOf(s.param(0), args[0]).Shape[axis])
		}
	})
}

// checkSpan fails unless n positions from one, which is counted from 1, are among so many.
func checkSpan(name, what string, from, n, length int) {
	switch {
	case n < 0:
		value.Fail("%s: the number of %s is %d, but must not be negative", name, what, n)
	case from < 1 || from+n-1 > length:
		value.Fail("%s: %s %d to %d are asked for, but there are %d", name, what, from, from+n-1, length)
	}
}

func segmentOf(name string, v value.Value, from, n int) value.Value {
	checkSpan(name, "elements", from, n, v.Shape[0])
	return eachField(v, func(v value.Value) value.Value {
		size := len(v.Cells) / max(v.Shape[0], 1)
		return value.Value{Shape: append([]int{n}, v.Shape[1:]...), Cells: v.Cells[(from-1)*size:][: n*size : n*size]}
	})
}

func blockOf(name string, v value.Value, row, col, rows, cols int) value.Value {
	checkSpan(name, "rows", row, rows, v.Shape[0])
	checkSpan(name, "columns", col, cols, v.Shape[1])
	return tabulated(rows, cols, func(i, j int) value.Cell { return v.Cells[(row-1+i)*v.Shape[1]+col-1+j] })
}

func diagonalOf(v value.Value) value.Value {
	result := value.New(min(v.Shape[0], v.Shape[1]))
	for i := range result.Cells {
		result.Cells[i] = v.Cells[i*v.Shape[1]+i]
	}
	return result
}

func defineSlices() {
	const sequence = "T=vec|any[*][]: T"
	define("head", sequence+", int => T", func(m value.Machine, args []value.Value) value.Value {
		return segmentOf("head", args[0], 1, integer(m, args[1]))
	})
	define("tail", sequence+", int => T", func(m value.Machine, args []value.Value) value.Value {
		n := integer(m, args[1])
		return segmentOf("tail", args[0], args[0].Shape[0]-n+1, n)
	})
	define("segment", sequence+", int, int => T", func(m value.Machine, args []value.Value) value.Value {
		from := integer(m, args[1])
		checkSpan("segment", "elements", from, 1, args[0].Shape[0]) // even if none is taken
		return segmentOf("segment", args[0], from, integer(m, args[2]))
	})
	define("reverse", sequence+" => T", func(_ value.Machine, args []value.Value) value.Value {
		return eachField(args[0], func(v value.Value) value.Value {
			cells := make([]value.Cell, 0, len(v.Cells))
			for i := v.Shape[0] - 1; i >= 0; i-- {
				cells = append(cells, v.At(i).Cells...)
			}
			return value.Value{Shape: v.Shape, Cells: cells}
		})
	})
	define("block", "matrix, int, int, int, int => matrix", func(m value.Machine, args []value.Value) value.Value {
		return blockOf("block", args[0], integer(m, args[1]), integer(m, args[2]), integer(m, args[3]), integer(m, args[4]))
	})
	define("row", "matrix, int => row_vector", func(m value.Machine, args []value.Value) value.Value {
		return value.Vector(blockOf("row", args[0], integer(m, args[1]), 1, 1, args[0].Shape[1]).Cells)
	})
	define("col", "matrix, int => vector", func(m value.Machine, args []value.Value) value.Value {
		return value.Vector(blockOf("col", args[0], 1, integer(m, args[1]), args[0].Shape[0], 1).Cells)
	})
	define("sub_row", "matrix, int, int, int => row_vector", func(m value.Machine, args []value.Value) value.Value {
		return value.Vector(blockOf("sub_row", args[0], integer(m, args[1]), integer(m, args[2]), 1, integer(m, args[3])).Cells)
	})
	define("sub_col", "matrix, int, int, int => vector", func(m value.Machine, args []value.Value) value.Value {
		return value.Vector(blockOf("sub_col", args[0], integer(m, args[1]), integer(m, args[2]), integer(m, args[3]), 1).Cells)
	})
	define("diagonal", "matrix => vector", func(_ value.Machine, args []value.Value) value.Value { return diagonalOf(args[0]) })
}

func defineJoins() {
	define("append_array", "T=any[*][]: T, T => T", func(_ value.Machine, args []value.Value) value.Value {
		return appendedArray(args[0], args[1])
	})
	defineAt("append_row", "vector, real|vector => vector; real, vector => vector; row_vector|matrix, row_vector|matrix => matrix", bindAppend)
	defineAt("append_col", "row_vector, real|row_vector => row_vector; real, row_vector => row_vector; vector|matrix, vector|matrix => matrix", bindAppend)
}

func appendedArray(a, b value.Value) value.Value {
	switch {
	case a.Shape[0] == 0:
		return b
	case b.Shape[0] == 0:
		return a
	case !slices.Equal(a.Shape[1:], b.Shape[1:]):
		value.Fail("append_array: the sizes of the elements must match, but are %s and %s", sizeText(a.At(0)), sizeText(b.At(0)))
	}
	result := stackedRows(a, b)
	for k := range a.Fields {
		result.Fields = append(result.Fields, appendedArray(a.Fields[k], b.Fields[k]))
	}
	return result
}

// stackedRows joins two containers along their first axis.
func stackedRows(a, b value.Value) value.Value {
	shape := append([]int{a.Shape[0] + b.Shape[0]}, a.Shape[1:]...)
	value.Size(shape)
	return value.Value{Shape: shape, Cells: slices.Concat(a.Cells, b.Cells)}
}

func bindAppend(s site) Call {
	return func(_ value.Machine, args []value.Value) value.Value {
		if s.sig.Result.Kind != types.Matrix {
			return stackedRows(value.Vector(args[0].Cells), value.Vector(args[1].Cells))
		}
		a, b := asMatrixOf(s.param(0), args[0]), asMatrixOf(s.param(1), args[1])
		if s.name == "append_row" {
			matchSizes(s.name, "the columns of the first argument", a.Shape[1], "those of the second", b.Shape[1])
			return stackedRows(a, b)
		}
		matchSizes(s.name, "the rows of the first argument", a.Shape[0], "those of the second", b.Shape[0])
		return transposeOf(stackedRows(transposeOf(a), transposeOf(b)))
	}
}

// inStanOrder returns the cells of a matrix column by column, and those of anything else as they are.
func inStanOrder(t types.Type, v value.Value) []value.Cell {
	if t.Kind == types.Matrix {
		return transposeOf(v).Cells
	}
	return v.Cells
}

func defineConversions() {
	define("transpose", "vector => row_vector; row_vector => vector; matrix => matrix",
		func(_ value.Machine, args []value.Value) value.Value { return transposeOf(args[0]) })
	flatten := func(s site) Call {
		return func(_ value.Machine, args []value.Value) value.Value {
			return value.Vector(inStanOrder(s.param(0), args[0]))
		}
	}
	defineAt("to_vector", "linear|int[]|real[] => vector", flatten)
	defineAt("to_row_vector", "linear|int[]|real[] => row_vector", flatten)
	defineAt("to_array_1d", "linear => real[]; T=int|real: T[*][] => T[]", flatten)
	define("to_array_2d", "matrix => real[,]", unchanged)
	defineAt("to_matrix", "linear|row_vector[]|int[,]|real[,] => matrix;"+
		"linear|int[]|real[], int, int => matrix; linear|int[]|real[], int, int, int => matrix", bindToMatrix)
	define("symmetrize_from_lower_tri", "matrix => matrix", func(_ value.Machine, args []value.Value) value.Value {
		n := squareSize("symmetrize_from_lower_tri", args[0])
		return tabulated(n, n, func(i, j int) value.Cell { return args[0].Cells[max(i, j)*n+min(i, j)] })
	})
}

func bindToMatrix(s site) Call {
	return func(m value.Machine, args []value.Value) value.Value {
		if len(args) == 1 {
			return asMatrixOf(s.param(0), args[0])
		}
		rows, cols := integer(m, args[1]), integer(m, args[2])
		matchSizes(s.name, "rows times columns", value.Size([]int{rows, cols}), "the number of elements", len(args[0].Cells))
		flat := value.Vector(inStanOrder(s.param(0), args[0]))
		if len(args) == 4 && integer(m, args[3]) == 0 {
			return reshaped(flat, rows, cols)
		}
		return transposeOf(reshaped(flat, cols, rows))
	}
}
