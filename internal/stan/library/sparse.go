package library

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() { section(defineSparse) }

// sparseProduct takes the number of rows, each entry's row and column from 0, the entries, and a vector.
var sparseProduct = wholeOp("csr_matrix_times_vector", 0b111, func(args []value.Expr) value.Expr {
	rows, err := args[0].Eval()
	if err != nil {
		return mistake("csr_matrix_times_vector", err)
	}
	return autodiff.SparseMatVec(int(rows[0]), args[1], args[2], args[3], args[4])
})

// entryPlaces checks a matrix in compressed row storage, and returns the row and column of each entry, from 0.
func entryPlaces(m value.Machine, name string, args []value.Value) (rows, cols []float64) {
	height, width, entries := integer(m, args[0]), integer(m, args[1]), len(args[2].Cells)
	cols, starts := numbersOf(m, args[3]).Cells, numbersOf(m, args[4]).Cells
	if height < 1 || width < 1 {
		value.Fail("%s: the matrix is %d×%d, but must have rows and columns", name, height, width)
	}
	matchSizes(name, "the size of w", entries, "that of v", len(cols))
	matchSizes(name, "the size of u", len(starts), "one more than the rows", height+1)
	matchSizes(name, "the last element of u", int(starts[height]), "one more than the size of w", entries+1)
	if starts[0] != 1 {
		value.Fail("%s: u[1] is %v, but must be 1", name, starts[0])
	}
	for i, end := range starts[1:] {
		if end < starts[i] || end > starts[height] {
			value.Fail("%s: u must be in order, but u[%d] is %v", name, i+2, end)
		}
		for range int(end - starts[i]) {
			rows = append(rows, float64(i))
		}
	}
	for k, col := range cols {
		if col < 1 || col > float64(width) {
			value.Fail("%s: v[%d] is %v, but must be from 1 to %d", name, k+1, col, width)
		}
		cols[k]--
	}
	return rows, cols
}

// compressed returns the entries that are not 0, their columns, and where each row starts among them.
func compressed(m value.Machine, args []value.Value) value.Value {
	var entries, cols []value.Cell
	starts := []value.Cell{1}
	for i := range args[0].Shape[0] {
		for j, c := range args[0].At(i).Cells {
			if m.Number(c) != 0 {
				entries = append(entries, c)
				cols = append(cols, float64(j+1))
			}
		}
		starts = append(starts, float64(len(entries)+1))
	}
	return tupleOf(value.Vector(entries), value.Vector(cols), value.Vector(starts))
}

func tupleOf(fields ...value.Value) value.Value { return value.Value{Fields: fields} }

// fieldOf returns the function that gives one field of another's result.
func fieldOf(call Call, k int) Call {
	return func(m value.Machine, args []value.Value) value.Value { return call(m, args).Fields[k] }
}

func defineSparse() {
	define("csr_extract", "matrix => (vector, int[], int[])", compressed)
	define("csr_extract_w", "matrix => vector", fieldOf(compressed, 0))
	define("csr_extract_v", "matrix => int[]", fieldOf(compressed, 1))
	define("csr_extract_u", "matrix => int[]", fieldOf(compressed, 2))
	define("csr_to_dense_matrix", "int, int, vector, int[], int[] => matrix", func(m value.Machine, args []value.Value) value.Value {
		rows, cols := entryPlaces(m, "csr_to_dense_matrix", args)
		dense := value.New(integer(m, args[0]), integer(m, args[1]))
		for k, c := range args[2].Cells {
			dense.At(int(rows[k])).Cells[int(cols[k])] = c
		}
		return dense
	})
	define("csr_matrix_times_vector", "int, int, vector, int[], int[], vector => vector", func(m value.Machine, args []value.Value) value.Value {
		rows, cols := entryPlaces(m, sparseProduct.Name, args)
		matchSizes(sparseProduct.Name, "the columns of the matrix", integer(m, args[1]), "the size of the vector", len(args[5].Cells))
		if len(rows) == 0 {
			return value.New(integer(m, args[0]))
		}
		return m.Apply(sparseProduct, args[0], value.Vector(rows), value.Vector(cols), args[2], args[5])
	})
}
