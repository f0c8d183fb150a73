package latent

import (
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// An entry is a coefficient times an atom, added to H at (i, j), or to b at i if j is offset.
type entry struct{ i, j, atom int32 }

// A gram multiplies out squares, and adds up their rows once, so that
// forming H and b takes time by entries and not by rows.
type gram struct {
	*algebra
	entries []entry
	numbers map[entry]int32
	scratch []float64
	// pairs are those whose rows have weights that warm-up fits. The others are in fixed.
	pairs  []pair
	fixed  []float64 // by entry
	blocks []*block
}

// A pair is the product of two terms of a square, summed over the rows of each cell.
type pair struct {
	data    [3][]float64 // of the terms and the weight; nil for ones
	weights span         // among a layer's settings, if it has any
	rows    int
	cells   int
	cellOf  []int32 // by row; nil if there is one cell, or one for each row
	shares  []share
}

// A share adds a cell's sum, times a factor, to an entry's coefficient.
type share struct {
	cell, entry int32
	factor      float64
}

type span struct{ from, length int }

func (s span) of(values []float64) []float64 { return values[s.from:][:s.length] }

// affords reports whether a square's pairs can be summed, and their entries found. Those are counted
// first, since finding one takes far longer. Only if there may be too many are the empty cells left out.
func (g *gram) affords(s square) bool {
	pairs := (len(s.form)*(len(s.form)+1) - s.inBlock*(s.inBlock+1)) / 2
	if s.other != nil {
		pairs = len(s.form) * len(s.other)
	}
	if !g.spend(pairs, 5*entryWork+float64(s.rows)*kernelWork) {
		return false
	}
	fits := func(cells func(p *pair) int) bool {
		trial := *g.effort
		for terms := range s.pairs {
			if p, _ := s.pairOf(terms.a, terms.b); !trial.spend(cells(&p), cellWork) {
				return false
			}
		}
		return true
	}
	return fits(func(p *pair) int { return p.cells }) ||
		fits(func(p *pair) int {
			return floats.Count(func(sum float64) bool { return sum != 0 }, p.sums(&g.scratch, nil, true))
		})
}

// cellWork is that of finding a cell's atom and its entry.
const cellWork = 2 * entryWork

// termPair is two terms of a square, or the same one twice.
type termPair struct {
	a, b term
	same bool
}

// pairs yields those that are multiplied out. One of a plain square stands for both its orders.
func (s square) pairs(yield func(termPair) bool) {
	for k := s.inBlock; k < len(s.form); k++ {
		others := s.other
		if others == nil {
			others = s.form[:k+1]
		}
		for l, b := range others {
			if !yield(termPair{s.form[k], b, s.other == nil && k == l}) {
				return
			}
		}
	}
}

// pairOf also returns how to read a lookup in one of the pair's cells.
func (s square) pairOf(a, b term) (p pair, read func(l lookup, cell int) int32) {
	p = pair{data: [3][]float64{a.data, b.data, s.weight.data}, rows: s.rows}
	read = p.group(a.effect, b.effect, a.atom, b.atom, s.weight.atom)
	return p, read
}

// addSquare adds −weight·form²/2, with each row weighted by a setting too unless weights is empty.
func (g *gram) addSquare(s square, weights span) {
	if s.other != nil {
		s.weight.scale /= 2 // Here each order is a pair of its own.
	}
	if s.inBlock > 0 {
		g.blocks = append(g.blocks, newBlock(s, weights))
	}
	for terms := range s.pairs {
		g.addPair(terms.a, terms.b, s, weights, terms.same)
	}
}

// addLinear adds the form, likewise weighted. That is the cross term of −(form − 1)²/2.
func (g *gram) addLinear(s square, weights span) {
	for _, t := range s.form {
		g.addPair(t, constant(-1), s, weights, false)
	}
}

func (g *gram) addPair(a, b term, s square, weights span, same bool) {
	scale := a.scale * b.scale * s.weight.scale
	if scale == 0 || a.effect.is(offset) && b.effect.is(offset) || g.exhausted() {
		return
	}
	p, read := s.pairOf(a, b)
	p.weights = weights
	// A sum of sizes shows which cells are empty, whatever the signs and weights.
	sums := p.sums(&g.scratch, nil, weights.length > 0)
	for cell, sum := range sums {
		i, j := read(a.effect, cell), read(b.effect, cell)
		if sum == 0 || i == offset && j == offset {
			continue
		}
		if !g.spend(1, cellWork) {
			return
		}
		factor := scale
		if i == offset || j == offset {
			factor = -scale
		} else if i == j && !same {
			factor = 2 * scale
		}
		atom := g.product(read(s.weight.atom, cell), g.product(read(a.atom, cell), read(b.atom, cell)))
		number := g.number(entry{max(i, j), min(i, j), atom})
		if weights.length > 0 {
			p.shares = append(p.shares, share{int32(cell), number, factor})
		} else {
			g.fixed[number] += factor * sum
		}
	}
	if len(p.shares) > 0 {
		g.pairs = append(g.pairs, p)
	}
}

func (g *gram) number(e entry) int32 {
	number, seen := g.numbers[e]
	if !seen {
		number = int32(len(g.entries))
		g.numbers[e] = number
		g.entries = append(g.entries, e)
		g.fixed = append(g.fixed, 0)
	}
	return number
}

// group chooses cells in which all the lookups are constant, and returns how to read one there.
func (p *pair) group(lookups ...lookup) (read func(l lookup, cell int) int32) {
	first := ones
	for _, l := range lookups {
		if first.uniform() {
			first = l
		}
		if !l.uniform() && (!l.groupedAs(first) || len(l.table) >= p.rows) {
			p.cells = p.rows
			return lookup.at
		}
	}
	p.cells, p.cellOf = len(first.table), first.via
	return lookup.inGroup
}

// sums returns each cell's sum of products, or of their sizes, in scratch.
func (p *pair) sums(scratch *[]float64, weights []float64, sizes bool) []float64 {
	if len(*scratch) < 2*p.rows {
		*scratch = make([]float64, 2*p.rows)
	}
	products, sums := (*scratch)[:p.rows], (*scratch)[p.rows:][:p.cells]
	vec.Fill(products, 1)
	for _, data := range [...][]float64{p.data[0], p.data[1], p.data[2], weights} {
		if data != nil {
			vec.Mul(products, products, data)
		}
	}
	if sizes {
		vec.Abs(products, products)
	}
	switch {
	case p.cells == p.rows:
		return products
	case p.cellOf == nil:
		sums[0] = vec.Sum(products)
	default:
		clear(sums)
		vec.ScatterAdd(sums, products, p.cellOf)
	}
	return sums
}

// addTo adds the pair's part of the coefficients under some settings.
func (p *pair) addTo(coefficients, settings []float64, scratch *[]float64) {
	sums := p.sums(scratch, p.weights.of(settings), false)
	for _, s := range p.shares {
		coefficients[s.entry] += s.factor * sums[s.cell]
	}
}
