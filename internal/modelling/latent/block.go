package latent

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/dense"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A block is the part B·x of a square's form in which θ moves each element of B, as it does the Cholesky
// factor of a Gaussian process. It adds B'·W·B to H by a dense product, where pairs of terms would need
// an entry for each row of each pair.
type block struct {
	rows    int
	effects []int32 // by column
	tops    []int   // the first row of each panel of columns that is not all zeros

	elements []element
	// W is diagonal: a constant times an atom, and times a setting unless that span is empty.
	weightAtoms []int32
	weights     []float64
	settings    span

	slots []int32 // of H, for the lower triangle by columns
}

// An element of B is a coefficient times an atom. B lies row after row.
type element struct {
	place, atom int32
	coefficient float64
}

const (
	// Fewer columns than leastColumns never repay a block.
	leastColumns = 8
	panel        = 32
)

// withBlock moves the terms that a block should take to the front of a square, if that counts less work than their pairs.
func (g *gram) withBlock(s square) square {
	if s.other != nil || len(s.form) < leastColumns {
		return s
	}
	var columns, others []term
	taken, elements, atoms := map[int32]bool{offset: true}, 0, 0
	for _, t := range s.form {
		effect := t.effect.at(0)
		if t.atom.uniform() || taken[effect] || !g.spend(s.rows, elementWork) || !t.effect.isOnly(effect, s.rows) {
			others = append(others, t)
			continue
		}
		taken[effect] = true
		columns = append(columns, t)
		filled, distinct := t.census(s.rows)
		elements += filled
		atoms += distinct
	}
	n := len(columns)
	// A pair has its entries and its products of atoms, each in runs, there and back.
	pairsCost := float64(n) / 2 * (5*runWork*float64(n) + 2*kernelWork*float64(atoms))
	if n >= leastColumns && blockCost(s.rows, n, elements) < pairsCost {
		s.form, s.inBlock = slices.Concat(columns, others), n
	}
	return s
}

// blockCost is the nominal nanoseconds of add and pullBack together, for so many elements that are not 0.
func blockCost(rows, columns, elements int) float64 {
	const multiplyAdd = 0.04
	r, n := float64(rows), float64(columns)
	return r*(3*runWork+kernelWork*n) + n*(2*runWork+n) + float64(elements)*(productWork+multiplyAdd*n)
}

// isOnly reports whether all of so many rows have one number.
func (l lookup) isOnly(number int32, rows int) bool {
	for r := range rows {
		if l.at(r) != number {
			return false
		}
	}
	return true
}

// census counts the rows of a term that are not 0, and bounds the distinct atoms among them.
func (t term) census(rows int) (filled, distinct int) {
	last := int32(one)
	for r := range rows {
		if t.coefficient(r) == 0 {
			continue
		}
		filled++
		if atom := t.atom.at(r); atom != last {
			last = atom
			distinct++
		}
	}
	return filled, min(distinct, len(t.atom.table))
}

func newBlock(s square, settings span) *block {
	b := &block{rows: s.rows, settings: settings, tops: slices.Repeat([]int{s.rows}, (s.inBlock+panel-1)/panel)}
	for k, t := range s.form[:s.inBlock] {
		b.effects = append(b.effects, t.effect.at(0))
		for r := range s.rows {
			if t.coefficient(r) != 0 {
				b.elements = append(b.elements, element{int32(r*s.inBlock + k), t.atom.at(r), t.coefficient(r)})
				b.tops[k/panel] = min(b.tops[k/panel], r)
			}
		}
	}
	for r := range s.rows {
		b.weightAtoms = append(b.weightAtoms, s.weight.atom.at(r))
		b.weights = append(b.weights, s.weight.coefficient(r))
	}
	return b
}

// atoms yields the place of each atom's number, so that it can be read or changed.
func (b *block) atoms(yield func(*int32) bool) {
	for i := range b.elements {
		if !yield(&b.elements[i].atom) {
			return
		}
	}
	for r := range b.weightAtoms {
		if !yield(&b.weightAtoms[r]) {
			return
		}
	}
}

// entries yields the two effects of each entry of H that the block adds to, in the order of slots.
func (b *block) entries(yield func(i, j int32) bool) {
	for l, j := range b.effects {
		for _, i := range b.effects[l:] {
			if !yield(i, j) {
				return
			}
		}
	}
}

// A blockCall is the memory for running a block.
type blockCall struct {
	*block
	tuned, weight   []float64 // by row: W without its atoms, and with them
	matrix, product []float64 // B, and W·B or B·S
	square          []float64 // B'·W·B, or S
}

func (b *block) newCall() blockCall {
	n := len(b.effects)
	return blockCall{
		block: b, tuned: slices.Clone(b.weights), weight: vec.Aligned(b.rows),
		matrix: vec.Aligned(b.rows * n), product: vec.Aligned(b.rows * n), square: vec.Aligned(n * n),
	}
}

func (c *blockCall) tune(settings []float64) {
	if c.settings.length > 0 {
		vec.Mul(c.tuned, c.weights, c.settings.of(settings))
	}
}

// eachTile visits the pairs of panels, each with its first column, its width, and the first row that both have.
func (c *blockCall) eachTile(visit func(k, height, l, width, top int)) {
	n := len(c.effects)
	for l := 0; l < n; l += panel {
		for k := 0; k < n; k += panel {
			if top := max(c.tops[k/panel], c.tops[l/panel]); top < c.rows {
				visit(k, min(panel, n-k), l, min(panel, n-l), top)
			}
		}
	}
}

// add adds B'·W·B to the slots of H.
func (c *blockCall) add(slots, atoms []float64) {
	n := len(c.effects)
	for _, e := range c.elements {
		c.matrix[e.place] = e.coefficient * atoms[e.atom]
	}
	for r, atom := range c.weightAtoms {
		c.weight[r] = c.tuned[r] * atoms[atom]
		vec.Scale(c.product[r*n:][:n], c.weight[r], c.matrix[r*n:])
	}
	clear(c.square)
	c.eachTile(func(k, height, l, width, top int) {
		if k >= l {
			dense.MulAdd(c.square[l*n+k:], n, c.matrix[top*n+k:], n, c.product[top*n+l:], n, 1, height, c.rows-top, width)
		}
	})
	places := c.slots
	for l := range n {
		vec.ScatterAdd(slots, c.square[l*n+l:(l+1)*n], places)
		places = places[n-l:]
	}
}

// pullBack adds to the atoms' adjoints, given the slots'. With S for those as a symmetric matrix whose
// diagonal is doubled, B̄ = W·B·S and W̄ = diag(B·S·B')/2.
func (c *blockCall) pullBack(atoms, slots []float64) {
	n, places := len(c.effects), c.slots
	for l := range n {
		column := c.square[l*n+l : (l+1)*n]
		vec.Gather(column, slots, places)
		places = places[n-l:]
		for k, adjoint := range column {
			c.square[(l+k)*n+l] = adjoint
		}
		column[0] *= 2
	}
	clear(c.product)
	c.eachTile(func(k, height, l, width, top int) {
		dense.MulAdd(c.product[top*n+k:], n, c.square[l*n+k:], n, c.matrix[top*n+l:], 1, n, height, width, c.rows-top)
	})
	for r, atom := range c.weightAtoms {
		row := c.product[r*n:][:n]
		atoms[atom] += c.tuned[r] * vec.Dot(row, c.matrix[r*n:]) / 2
		vec.Scale(row, c.weight[r], row)
	}
	for _, e := range c.elements {
		atoms[e.atom] += e.coefficient * c.product[e.place]
	}
}
