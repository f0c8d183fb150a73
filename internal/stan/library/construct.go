package library

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(defineRepeats)
	section(defineConstructors)
}

// tiled returns a value repeated along new first axes.
func tiled(v value.Value, lengths ...int) value.Value {
	return eachField(v, func(v value.Value) value.Value {
		shape := slices.Concat(lengths, v.Shape)
		value.Size(shape)
		return value.Value{Shape: shape, Cells: slices.Repeat(v.Cells, value.Size(lengths))}
	})
}

// asColumns returns the matrix of so many columns, each of which is the vector.
func asColumns(v value.Value, cols int) value.Value {
	return tabulated(len(v.Cells), cols, func(i, _ int) value.Cell { return v.Cells[i] })
}

func diagonalMatrix(v value.Value) value.Value {
	n := len(v.Cells)
	result := value.New(n, n)
	for i, c := range v.Cells {
		result.Cells[i*n+i] = c
	}
	return result
}

func identityMatrix(n int) value.Value { return diagonalMatrix(tiled(value.Scalar(1), n)) }

func defineRepeats() {
	repeat := func(m value.Machine, args []value.Value) value.Value {
		var lengths []int
		for _, arg := range args[1:] {
			lengths = append(lengths, integer(m, arg))
		}
		return tiled(args[0], lengths...)
	}
	define("rep_array", "T=any[*]: T, int => T[]; T=any[*]: T, int, int => T[,]; T=any[*]: T, int, int, int => T[,,]", repeat)
	define("rep_vector", "real, int => vector", repeat)
	define("rep_row_vector", "real, int => row_vector", repeat)
	defineAt("rep_matrix", "real, int, int => matrix; vec, int => matrix", func(s site) Call {
		if s.param(0).Kind != types.Vector {
			return repeat
		}
		return func(m value.Machine, args []value.Value) value.Value { return asColumns(args[0], integer(m, args[1])) }
	})
	define("diag_matrix", "vector => matrix", func(_ value.Machine, args []value.Value) value.Value { return diagonalMatrix(args[0]) })
	define("identity_matrix", "int => matrix", func(m value.Machine, args []value.Value) value.Value {
		return identityMatrix(integer(m, args[0]))
	})
}

func defineConstructors() {
	filled := func(c value.Cell) Call {
		return func(m value.Machine, args []value.Value) value.Value {
			return tiled(value.Scalar(c), integer(m, args[0]))
		}
	}
	for suffix, result := range map[string]string{"array": "real[]", "int_array": "int[]", "vector": "vector", "row_vector": "row_vector"} {
		define("zeros_"+suffix, "int => "+result, filled(0))
		define("ones_"+suffix, "int => "+result, filled(1))
		define("one_hot_"+suffix, "int, int => "+result, func(m value.Machine, args []value.Value) value.Value {
			v, k := value.New(integer(m, args[0])), integer(m, args[1])
			if k < 1 || k > len(v.Cells) {
				value.Reject("one_hot_%s: the position is %d, but must be from 1 to %d", suffix, k, len(v.Cells))
			}
			v.Cells[k-1] = 1
			return v
		})
		if suffix == "int_array" {
			defineAt("linspaced_int_array", "int, int, int => int[]", evenlySpaced(wholeSpacing))
		} else {
			defineAt("linspaced_"+suffix, "int, data real, data real => "+result, evenlySpaced(realSpacing))
		}
	}
	define("uniform_simplex", "int => vector", func(m value.Machine, args []value.Value) value.Value {
		n := integer(m, args[0])
		if n < 1 {
			value.Fail("uniform_simplex: the size is %d, but must be positive", n)
		}
		return tiled(value.Scalar(1/float64(n)), n)
	})
}

// evenlySpaced binds a function whose element i of n is given. A single element is the upper limit.
func evenlySpaced(element func(i, n, low, high float64) float64) func(s site) Call {
	return func(s site) Call {
		return func(m value.Machine, args []value.Value) value.Value {
			v := value.New(integer(m, args[0]))
			low, high := m.Number(args[1].Cells[0]), m.Number(args[2].Cells[0])
			if !(low <= high) || math.IsInf(high-low, 0) {
				value.Reject("%s: the limits are %v and %v, but must be finite and in order", s.name, low, high)
			}
			if len(v.Cells) == 1 {
				low = high
			}
			for i := range v.Cells {
				v.Cells[i] = element(float64(i), float64(max(len(v.Cells), 2)), low, high)
			}
			return v
		}
	}
}

func realSpacing(i, n, low, high float64) float64 {
	if i == n-1 {
		return high
	}
	return low + i*((high-low)/(n-1))
}

// wholeSpacing takes the largest whole step that fits or, if there are too few ints, repeats each equally often.
func wholeSpacing(i, n, low, high float64) float64 {
	count := high - low + 1
	if count < n {
		return low + math.Floor(i/math.Ceil(n/count))
	}
	return low + i*math.Floor((high-low)/(n-1))
}
