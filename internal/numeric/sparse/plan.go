package sparse

import "slices"

// A Plan is an order of elimination and the pattern of the factor in that order.
type Plan struct {
	place []int32
	start []int   // column j has the slots from start[j] to start[j+1], the diagonal first
	row   []int32 // by slot
	cost  float64
}

// Analyse orders an n×n symmetric pattern to reduce fill. Rows and cols list its entries in either
// triangle, perhaps repeatedly; the diagonal is always present. Indexes marked in last, which may be
// nil, are eliminated after all others. It returns nil as soon as [Plan.Cost] would exceed budget.
func Analyse(n int, rows, cols []int32, last []bool, budget float64) *Plan {
	adjacent := make([][]int32, n)
	for k, i := range rows {
		if j := cols[k]; i != j {
			adjacent[i] = append(adjacent[i], j)
			adjacent[j] = append(adjacent[j], i)
		}
	}
	for i, list := range adjacent {
		slices.Sort(list)
		adjacent[i] = slices.Compact(list)
	}
	indexes := order(adjacent, last)
	p := &Plan{place: make([]int32, n), start: make([]int, 1, n+1)}
	for j, i := range indexes {
		p.place[i] = int32(j)
	}
	inherited := make([][]int32, n)
	for j, i := range indexes {
		column := append(inherited[j], int32(j))
		for _, k := range adjacent[i] {
			if int(p.place[k]) > j {
				column = append(column, p.place[k])
			}
		}
		slices.Sort(column)
		column = slices.Compact(column)
		if len(column) > 1 {
			inherited[column[1]] = append(inherited[column[1]], column[1:]...)
		}
		p.row = append(p.row, column...)
		p.start = append(p.start, len(p.row))
		p.cost += 10 + float64(len(column))*(4+float64(len(column)))
		if p.cost > budget {
			return nil
		}
	}
	return p
}

// Cost estimates the nanoseconds of one factorisation, one pullback and four solves. It comes from
// counted work, so it is the same on every machine.
func (p *Plan) Cost() float64 { return p.cost }

// Size returns the number of slots that hold a matrix, its factor or its adjoint, with fill and padding.
func (p *Plan) Size() int { return len(p.row) }

// Slot returns where entry (i, j), which is also (j, i), is stored. It must be in the pattern.
func (p *Plan) Slot(i, j int) int {
	a, b := p.place[i], p.place[j]
	return p.find(max(a, b), min(a, b))
}

func (p *Plan) find(row, column int32) int {
	k, _ := slices.BinarySearch(p.row[p.start[column]:p.start[column+1]], row)
	return p.start[column] + k
}

// Place returns where index i lies in the vectors that a [Factor] takes.
func (p *Plan) Place(i int) int { return int(p.place[i]) }
