package record

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// Builder makes expressions of recorded cells. It builds only the lanes that are asked for.
//
// A recorded cell refers to a group, and a built cell to a batch. Its methods panic with a [*value.Stop]
// if an operation refuses its arguments, and then [Builder.Pos] says where that is.
type Builder struct {
	nodes   []node
	batches []batch
	pass    uint32
	at      syntax.Pos
	// forMatrix says that what is being built goes into a matrix that an operation takes whole. Lanes with equal matrices
	// can share that work only if the arithmetic that made them is shared too.
	forMatrix bool

	// Seed is the scalar that random draws follow from.
	Seed  expr
	draws int
}

// lane is one use of a group's operation.
type lane struct{ group, index int32 }

// Builder returns the builder of all that is recorded. Record nothing more afterwards.
func (r *Recorder) Builder() *Builder { return &Builder{nodes: link(r.groups)} }

// Pos returns the place of the operation that was last lowered.
func (b *Builder) Pos() syntax.Pos { return b.at }

// Bind gives a leaf its expression, which must come before any that depends on it.
func (b *Builder) Bind(leaf value.Value, x expr) {
	g, _ := split(leaf.Cells[0])
	b.nodes[g].places[0] = b.addBatch(x)
	b.batches[len(b.batches)-1].finite = true
}

// Expr returns the expression of a value that has cells.
func (b *Builder) Expr(v value.Value) value.Expr {
	return b.assemble(b.resolve(v.Cells, v.Shape), v.Shape)
}

// resolve returns the built cells for the recorded ones of a value.
func (b *Builder) resolve(cells []cell, shape []int) []cell {
	if value.AllKnown(cells) {
		return cells
	}
	if slices.ContainsFunc(cells, b.isMissing) {
		height := len(cells)
		if len(shape) > 1 && shape[0] >= minLanes && len(cells)/shape[0] <= maxSlots {
			height = shape[0] // within a column many arguments are the same, as those of a mixture's component are
		}
		for column := range slices.Chunk(byColumns(cells, shape), height) {
			b.demand(column)
		}
	}
	built := make([]cell, len(cells))
	for i, c := range cells {
		built[i] = b.built(c)
	}
	return built
}

func (b *Builder) isMissing(c cell) bool {
	if value.IsKnown(c) {
		return false
	}
	n, index, _ := b.locate(c)
	return !n.isBuilt(index)
}

// built returns the built cell for a recorded one whose lane is built.
func (b *Builder) built(c cell) cell {
	if value.IsKnown(c) {
		return c
	}
	n, index, within := b.locate(c)
	return shifted(n.places[index], within)
}

// locate returns the group and lane of a recorded reference, and its position in that lane's result.
func (b *Builder) locate(c cell) (n *node, index, within int) {
	g, position := split(c)
	n = &b.nodes[g]
	if n.size == 1 {
		return n, position, 0
	}
	return n, position / n.size, position % n.size
}

func (n *node) isBuilt(index int) bool { return !value.IsKnown(n.places[index]) }

// request is the lanes of one component that some cells refer to, in the order in which they first do.
type request struct {
	component *component
	lanes     []lane
	repeats   bool
}

// demand builds the lanes that some cells refer to.
func (b *Builder) demand(cells []cell) {
	for _, r := range b.requests(cells) {
		missing := b.unbuilt(r.lanes)
		if len(missing) == 0 {
			continue
		}
		n := &b.nodes[missing[0].group]
		switch {
		case n.op == nil:
			panic("record: a leaf is used before it is bound")
		case r.component.cyclic:
			if !r.component.linear || !b.addUp(missing) {
				b.recur(missing)
			}
			continue
		case n.op == value.Sum:
			b.addUp(missing)
			continue
		case 2*len(missing) > len(r.lanes) && n.op.Batching == value.Elementwise && !n.op.Random:
			missing = r.lanes // one whole vector is worth computing a few lanes twice
		}
		indexes := indexesOf(missing)
		if r.repeats { // a gather follows in any case, so none is needed before
			slices.Sort(indexes)
		}
		b.build(n, indexes)
	}
}

func (b *Builder) requests(cells []cell) []*request {
	var (
		all  []*request
		last *request
	)
	byComponent := map[*component]*request{}
	b.pass++
	for _, c := range cells {
		if value.IsKnown(c) {
			continue
		}
		n, index, _ := b.locate(c)
		if last == nil || last.component != n.component {
			last = byComponent[n.component]
		}
		if last == nil {
			last = &request{component: n.component}
			if all == nil { // most often the only one
				last.lanes = make([]lane, 0, min(len(cells), n.lanes))
			}
			byComponent[n.component] = last
			all = append(all, last)
		}
		if n.stamps[index] == b.pass {
			last.repeats = true
			continue
		}
		n.stamps[index] = b.pass
		last.lanes = append(last.lanes, lane{int32(n.id), int32(index)})
	}
	return all
}

func (b *Builder) unbuilt(lanes []lane) []lane {
	isBuilt := func(l lane) bool { return b.nodes[l.group].isBuilt(int(l.index)) }
	if !slices.ContainsFunc(lanes, isBuilt) {
		return lanes
	}
	var missing []lane
	for _, l := range lanes {
		if !isBuilt(l) {
			missing = append(missing, l)
		}
	}
	return missing
}

func indexesOf(lanes []lane) []int32 {
	indexes := make([]int32, len(lanes))
	for i, l := range lanes {
		indexes[i] = l.index
	}
	return indexes
}

// build lowers some lanes of a group together.
func (b *Builder) build(n *node, indexes []int32) {
	for i, place := range b.lower(b.resolveTable(n.pick(indexes))) {
		n.places[indexes[i]] = place
	}
}

// resolveTable returns a table of built cells.
func (b *Builder) resolveTable(t *table) *table {
	built, outer := *t, b.forMatrix
	built.columns = slices.Clone(t.columns)
	for k := range built.columns {
		c := &built.columns[k]
		b.forMatrix = outer || len(c.shape) > 1 && t.op.Batching != value.Rows
		c.cells = b.resolve(c.cells, c.wholeShape())
		c.compact()
	}
	b.forMatrix = outer
	return &built
}
