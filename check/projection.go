package check

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A projection is a least-squares fit that grows by a column at a time, by modified Gram–Schmidt.
type projection struct {
	residuals, leverages []float64
	basis                [][]float64 // orthonormal; its spare capacity is reused
	coordinates          []float64
}

// reset starts a fit of no columns. Every response must be as long as the first.
func (p *projection) reset(response []float64) {
	p.residuals = append(p.residuals[:0], response...)
	p.leverages = append(p.leverages[:0], response...)
	clear(p.leverages)
	p.basis = p.basis[:0]
	p.coordinates = p.coordinates[:0]
}

// add takes in the column that fill writes, unless the earlier columns span it.
func (p *projection) add(fill func(column []float64)) {
	const negligible = 1e-12
	var column []float64
	if rank := p.rank(); rank < cap(p.basis) {
		column = p.basis[:rank+1][rank]
	}
	if column == nil {
		column = make([]float64, len(p.residuals))
	}
	fill(column)
	whole := vec.Dot(column, column)
	for _, q := range p.basis {
		vec.Axpy(column, -vec.Dot(q, column), q, column)
	}
	left := vec.Dot(column, column)
	if !(left > negligible*whole) {
		return
	}
	vec.Scale(column, 1/math.Sqrt(left), column)
	coordinate := vec.Dot(column, p.residuals)
	vec.Axpy(p.residuals, -coordinate, column, p.residuals)
	vec.MulAdd(p.leverages, column, column, p.leverages)
	p.basis = append(p.basis, column)
	p.coordinates = append(p.coordinates, coordinate)
}

// truncate takes out all but the first columns.
func (p *projection) truncate(rank int) {
	for k := p.rank() - 1; k >= rank; k-- {
		q := p.basis[k]
		vec.Axpy(p.residuals, p.coordinates[k], q, p.residuals)
		for i, v := range q {
			p.leverages[i] -= v * v
		}
	}
	p.basis = p.basis[:rank]
	p.coordinates = p.coordinates[:rank]
}

func (p *projection) rank() int { return len(p.basis) }

func (p *projection) squares() float64 { return vec.Dot(p.residuals, p.residuals) }

// isFree reports whether a row has a residual to speak of, and is not fitted by a column of its own.
func (p *projection) isFree(row int) bool { return p.leverages[row] < 0.999 }

func ones(column []float64) { vec.Fill(column, 1) }
