package fold

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// triangle is the R factor of all the rows it has absorbed. It updates by
// Householder reflections a block of rows at a time, which needs no copy of the
// data and is indifferent to rank.
type triangle struct {
	width int
	at    []float64 // by rows
	block []float64 // by columns
}

const blockRows = 256

func newTriangle(width, rows int) *triangle {
	return &triangle{width, make([]float64, width*width), vec.Aligned(width * min(rows, blockRows))}
}

// absorbRows takes in the given rows of the terms' columns, or if rows is nil
// the first count.
func (r *triangle) absorbRows(terms []term, rows []int32, count int) {
	for lo := 0; lo < count; lo += blockRows {
		height := min(blockRows, count-lo)
		for j, t := range terms {
			t.load(r.block[j*height:][:height], rows, lo)
		}
		r.absorb(height)
	}
}

// load fills dst with scale·column, from position lo of rows or, if rows is
// nil, of the column itself.
func (t term) load(dst []float64, rows []int32, lo int) {
	switch {
	case t.column.Kind == graph.Broadcast:
		vec.Fill(dst, t.scale*t.column.Args[0].Data[0])
	case t.column.Len == 1:
		vec.Fill(dst, t.scale*t.column.Data[0])
	case rows == nil:
		vec.Scale(dst, t.scale, t.column.Data[lo:])
	default:
		vec.Gather(dst, t.column.Data, rows[lo:])
		vec.Scale(dst, t.scale, dst)
	}
}

// negligible is a squared length, for columns scaled to about 1, that is far
// below rounding error but whose reflection would underflow.
const negligible = 1e-200

// absorb reflects each column of the block into the diagonal of the triangle.
func (r *triangle) absorb(height int) {
	for j := range r.width {
		v, row := r.block[j*height:][:height], r.at[j*r.width:][:r.width]
		below := vec.Dot(v, v)
		if below < negligible {
			continue
		}
		diagonal := -math.Copysign(math.Sqrt(row[j]*row[j]+below), row[j])
		head := row[j] - diagonal // the reflection's vector is (head, v)
		row[j] = diagonal
		for k := j + 1; k < r.width; k++ {
			column := r.block[k*height:][:height]
			step := (head*row[k] + vec.Dot(v, column)) / (head * diagonal)
			row[k] += step * head
			vec.Axpy(column, step, v, column)
		}
	}
}
