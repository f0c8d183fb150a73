package formula

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// negligible is the share of a column's length under which what is left of it,
// after the columns before it are taken out, counts as nothing.
const negligible = 1e-10

// span is the least-squares geometry of a design matrix X.
type span struct {
	// spreads holds sqrt(n·[(X'X)⁻¹]ⱼⱼ), the reciprocal of the root mean square of
	// what the other columns leave of column j. It is 0 for a redundant column.
	spreads []float64
	// recipes has an entry for each column and then each target. It is the
	// coefficients that make it from the columns before it, or nil if none do.
	recipes [][]float64
	// units holds the largest magnitude in each column and target.
	units []float64
	// residuals holds the root mean square of what the columns leave of each target.
	residuals []float64
}

// newSpan examines columns, and targets that may lie in their span. Nil is a column of ones.
func newSpan(rows int, columns [][]float64, targets ...[]float64) span {
	all, p := slices.Concat(columns, targets), len(columns)
	s := span{spreads: make([]float64, p), recipes: make([][]float64, len(all))}
	s.units = slices.Repeat([]float64{1}, len(all))
	for j, values := range all {
		if values != nil {
			s.units[j] = cmp.Or(max(floats.Max(values), -floats.Min(values)), 1)
		}
	}
	left := compress(all, s.units, rows)
	floors, r := make([]float64, len(all)), newColumns(len(all), p)
	for j := range left {
		floors[j] = negligible * floats.Norm(left[j], 2)
	}
	orthogonalise(left, r, floors[:p])

	for j := p; j < len(all); j++ {
		s.residuals = append(s.residuals, s.units[j]*floats.Norm(left[j], 2)/math.Sqrt(float64(rows)))
	}

	redundant := func(j int) bool { return j < p && r[j][j] == 0 || j >= p && floats.Norm(left[j], 2) <= floors[j] }
	inverse := blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: p, Stride: max(p, 1), Data: make([]float64, p*p)}
	for j := range p {
		inverse.Data[j*p+j] = 1
		for i := 0; i <= j && !redundant(j); i++ {
			inverse.Data[i*p+j] = r[j][i]
		}
	}
	lapack64.Trtri(inverse)
	for j := range all {
		if redundant(j) {
			s.recipes[j] = make([]float64, p)
			for i := range p {
				s.recipes[j][i] = floats.Dot(inverse.Data[i*p:][:p], r[j]) * s.units[j] / s.units[i]
			}
		} else if j < p {
			s.spreads[j] = math.Sqrt(float64(rows)) * floats.Norm(inverse.Data[j*p:][:p], 2) / s.units[j]
		}
	}
	return s
}

func newColumns(count, length int) [][]float64 {
	columns := make([][]float64, count)
	for j := range columns {
		columns[j] = make([]float64, length)
	}
	return columns
}

// compress returns short columns with the inner products of columns[j]/units[j]:
// the R of their QR factorisation, updated a block of rows at a time.
func compress(columns [][]float64, units []float64, rows int) [][]float64 {
	p := len(columns)
	height := min(rows, max(256, 4*p))
	r, stacked, floors := newColumns(p, p), newColumns(p, p+height), make([]float64, p)
	for top := 0; top < rows; top += height {
		for j, values := range columns {
			block := stacked[j][p:]
			copy(stacked[j], r[j])
			clear(r[j])
			clear(block)
			for i := range min(height, rows-top) {
				if block[i] = 1; values != nil {
					block[i] = values[top+i] / units[j]
				}
			}
		}
		orthogonalise(stacked, r, floors)
	}
	return r
}

// orthogonalise is modified Gram–Schmidt. It takes the direction of each column j
// that has a floor, and is longer than it, out of the later columns k, and stores
// their coordinates in r[k][j].
func orthogonalise(columns, r [][]float64, floors []float64) {
	const underflow = 1e-100
	for j, floor := range floors {
		length := math.Sqrt(floats.Dot(columns[j], columns[j]))
		if length <= max(floor, underflow) {
			continue
		}
		r[j][j] = length
		for k := j + 1; k < len(columns); k++ {
			r[k][j] = floats.Dot(columns[j], columns[k]) / length
			floats.AddScaled(columns[k], -r[k][j]/length, columns[j])
		}
	}
}
