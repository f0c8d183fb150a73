package record

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// Prior is densities of one family, among some terms, that have each cell of a leaf as their variate once.
type Prior struct {
	shape []int // of the leaf
	// sources has the density of each piece of the leaf, in order.
	sources []source
	found   int
}

// source is a cell of a term.
type source struct {
	term *Term
	cell cell
}

// family is what densities must share to be lanes of one table.
type family struct {
	leaf  int
	name  string
	sizes [4]int
}

// Priors returns the prior of each of some leaves, or nil for one that has none.
func (b *Builder) Priors(terms []*Term, leaves []value.Value) []*Prior {
	numbers := map[int]int{}
	for i, leaf := range leaves {
		numbers[sourceOf(leaf.Cells[0])] = i
	}
	priors, partial := make([]*Prior, len(leaves)), map[family]*Prior{}
	for _, t := range terms {
		if !t.node.isDensity() || value.AllKnown(t.node.columns[0].cells) {
			continue
		}
		key := family{name: t.Name()}
		for k, c := range t.node.columns[:min(len(key.sizes), len(t.node.columns))] {
			key.sizes[k] = c.size
		}
		for i, c := range t.cells {
			_, lane := split(c)
			variate := t.node.columns[0].lane(lane)
			number, isLeaf := numbers[sourceOf(variate[0])]
			if !isLeaf || priors[number] != nil || t.weights[i] != 1 || !isPiece(variate, t.node.columns[0].shape, leaves[number]) {
				continue
			}
			key.leaf = number
			p := partial[key]
			if p == nil {
				p = &Prior{shape: leaves[number].Shape, sources: make([]source, len(leaves[number].Cells)/len(variate))}
				partial[key] = p
			}
			if _, position := split(variate[0]); p.claim(position/len(variate), source{t, c}) {
				priors[number] = p
			}
		}
	}
	return priors
}

// isPiece reports whether a variate is one of the parts of a leaf that its last axes make.
func isPiece(variate []cell, shape []int, leaf value.Value) bool {
	_, position := split(variate[0])
	outer := len(leaf.Shape) - len(shape)
	return outer >= 0 && slices.Equal(leaf.Shape[outer:], shape) && position%len(variate) == 0 && isRun(variate, variate[0])
}

// claim gives a piece its density, unless it has one, and reports whether all pieces now do.
func (p *Prior) claim(piece int, s source) bool {
	if p.sources[piece].term == nil {
		p.sources[piece] = s
		p.found++
	}
	return p.found == len(p.sources)
}

func (p *Prior) table() *table {
	t := p.sources[0].term.node.table
	t.lanes = len(p.sources)
	t.columns = slices.Clone(t.columns)
	for k := range t.columns {
		t.columns[k].cells = nil
		for i, s := range p.sources {
			_, lane := split(s.cell)
			t.columns[k].add(i, s.term.node.columns[k].lane(lane))
		}
	}
	t.columns[0].cells = make([]cell, t.columns[0].size) // the leaf is not bound yet
	return &t
}

// Arguments returns the cells that the prior's arguments have.
func (p *Prior) Arguments() (cells [][]value.Cell) {
	for _, c := range p.table().columns[1:] {
		cells = append(cells, c.cells)
	}
	return cells
}

// Distribution returns the prior in the shape of its leaf, if the family allows that.
func (b *Builder) Distribution(p *Prior) (dist.Distribution, bool) {
	t := p.table()
	if t.op.Batching != value.Elementwise {
		return b.distribution(b.resolveTable(t))
	}
	var args []value.Arg
	for _, c := range t.columns[1:] {
		shape := p.shape
		if c.shared() {
			shape = nil
		}
		if c.cells = b.resolve(c.cells, shape); uniform(c.cells) {
			c.cells, shape = c.cells[:1], nil
		}
		args = append(args, value.Arg{Expr: b.assemble(c.cells, shape), Stacked: len(shape) > 0})
	}
	d, ok := t.op.Distribution(args)
	return d, ok && d.Err() == nil
}

// Take removes the prior from its terms.
func (p *Prior) Take() {
	taken := map[*Term][]bool{}
	for _, s := range p.sources {
		if taken[s.term] == nil {
			taken[s.term] = make([]bool, s.term.node.lanes)
		}
		_, lane := split(s.cell)
		taken[s.term][lane] = true
	}
	for t, lanes := range taken {
		rest := Term{node: t.node}
		for i, c := range t.cells {
			if _, lane := split(c); !lanes[lane] {
				rest.add(c, t.weights[i])
			}
		}
		*t = rest
	}
}

// Variates counts the densities of one family, among some terms, whose variate is an element of a leaf
// and whose first argument is not the same for all.
func (b *Builder) Variates(terms []*Term, family string, leaf value.Value) (count int) {
	for _, t := range terms {
		if !t.node.isDensity() || t.Name() != family || t.node.columns[1].shared() || value.AllKnown(t.node.columns[1].cells) {
			continue
		}
		for _, c := range t.cells {
			if _, lane := split(c); sourceOf(t.node.columns[0].lane(lane)[0]) == sourceOf(leaf.Cells[0]) {
				count++
			}
		}
	}
	return count
}
