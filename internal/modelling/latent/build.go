package latent

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/sparse"
)

// A builder makes a layer of the members of some uses.
type builder struct {
	*forms
	parts
	gram     gram
	members  []int32 // their coordinates
	whitened []bool  // by coordinate: not to be integrated out
	linear   []float64
	layer    *layer
}

// newBuilder sorts the terms of the log density.
func (p *problem) newBuilder(u *uses, reach reach) *builder {
	b := &builder{members: u.membersInOrder()}
	b.forms = newForms(u, reach, p.newEffort(len(b.members)))
	b.gram = gram{algebra: &b.algebra, numbers: map[entry]int32{}}
	b.parts = b.sort()
	b.layer = &layer{reach: reach, mixed: b.mixed}
	return b
}

// membersInOrder lists the members' coordinates with each before those that its prior depends on, as
// the elimination will have them where fill does not decide. Then, if the data outweigh a prior factor
// B, the factor of B'·W·B is B'·√W. In another order it is that turned by an angle that varies with θ.
func (u *uses) membersInOrder() (members []int32) {
	for _, s := range slices.Backward(u.sites) {
		if u.roles[s.Start] != member {
			continue
		}
		width := max(1, s.Width)
		for column := width - 1; column >= 0; column-- {
			for i := column; i < s.Size; i += width {
				members = append(members, int32(s.Start+i))
			}
		}
	}
	return members
}

// build returns nil if the layer would cost too much.
func (b *builder) build(integrate bool) *layer {
	b.chooseWhitened(integrate)
	if !b.multiplyOut() || !b.layOut(b.allowance(b.budget(), len(b.members))) {
		return nil
	}
	return b.layer
}

// chooseWhitened marks the members that anything but a square touches.
func (b *builder) chooseWhitened(integrate bool) {
	b.whitened = slices.Repeat([]bool{!integrate}, len(b.all))
	b.touchedBy(b.rest, b.whitened)
	b.touchedBy(b.replaced, b.whitened)
	for _, s := range b.parts.linear {
		for _, t := range s.form {
			for _, i := range t.effect.table {
				if i != offset {
					b.whitened[i] = true
				}
			}
		}
	}
	if len(b.members) == len(b.all) && !slices.Contains(b.whitened, true) {
		b.whitened[0] = true // A sampler needs something to move.
	}
}

// multiplyOut finds the entries, and reports whether that could be afforded.
func (b *builder) multiplyOut() bool {
	var frozen []square
	for _, cut := range b.cuts {
		frozen = append(frozen, plainSquare(b.of(cut), cut.Len))
		b.layer.cutRows += cut.Len
	}
	// The ridge is a factor on each whitened effect itself. It keeps H definite.
	b.layer.ridge = slices.DeleteFunc(slices.Clone(b.members), func(i int32) bool { return !b.whitened[i] })
	if ridge := b.layer.ridge; len(ridge) > 0 {
		frozen = append(frozen, plainSquare([]term{{scale: 1, atom: ones, effect: lookup{table: ridge}}}, len(ridge)))
	}
	for _, squares := range [][]square{b.squares, frozen} {
		for k := range squares {
			squares[k] = b.gram.withBlock(squares[k])
			if !b.gram.affords(squares[k]) {
				return false
			}
		}
	}

	for _, s := range b.parts.linear {
		b.gram.addLinear(s, span{})
	}
	b.linear = slices.Clone(b.gram.fixed)
	clear(b.gram.fixed)
	for _, s := range b.squares {
		b.gram.addSquare(s, span{})
	}
	from, rows := 0, b.layer.factorRows()
	for _, s := range frozen {
		b.gram.addSquare(s, span{from, s.rows})
		b.gram.addLinear(s, span{rows + from, s.rows})
		from += s.rows
	}
	b.linear = append(b.linear, make([]float64, len(b.gram.fixed)-len(b.linear))...)
	return !b.exhausted()
}

// layOut orders the effects, entries and atoms, and reports whether an evaluation is within a budget.
func (b *builder) layOut(budget float64) bool {
	l, entries := b.layer, b.gram.entries
	index, last := make([]int32, len(b.all)), make([]bool, len(b.members))
	for k, i := range b.members {
		index[i], last[k] = int32(k), b.whitened[i]
	}
	var rows, cols []int32
	used := make([]bool, len(b.origins))
	for _, e := range entries {
		used[e.atom] = true
		if e.j != offset && e.i != e.j {
			rows, cols = append(rows, index[e.i]), append(cols, index[e.j])
		}
	}
	l.blocks = b.gram.blocks
	for _, block := range l.blocks {
		for atom := range block.atoms {
			used[*atom] = true
		}
		for i, j := range block.entries {
			rows, cols = append(rows, index[i]), append(cols, index[j])
		}
	}
	l.coupled = len(rows) > 0
	if l.pattern = sparse.Analyse(len(b.members), rows, cols, last, budget); l.pattern == nil {
		return false
	}
	l.integrated = len(b.members) - len(l.ridge)
	ordered := make([]int32, len(b.members))
	for k, i := range b.members {
		ordered[l.pattern.Place(k)] = i
	}
	l.effects, l.whitened = newSelection(ordered), newSelection(ordered[l.integrated:])

	var places []int32
	l.atoms, places = b.table(used)
	var precision, pull []placed
	for number, e := range entries {
		if e.j == offset {
			pull = append(pull, placed{link{int32(l.pattern.Place(int(index[e.i]))), places[e.atom]}, int32(number)})
		} else {
			precision = append(precision, placed{link{int32(l.pattern.Slot(int(index[e.i]), int(index[e.j]))), places[e.atom]}, int32(number)})
		}
	}
	var order []int32
	l.precision = newAssembly(precision, &order)
	l.pull = newAssembly(pull, &order)
	b.reorder(order)

	l.cost = l.pattern.Cost() + l.precision.cost() + l.pull.cost() + l.atoms.cost() + moveWork*float64(len(b.members)) + callWork
	for _, block := range l.blocks {
		for atom := range block.atoms {
			*atom = places[*atom]
		}
		for i, j := range block.entries {
			block.slots = append(block.slots, int32(l.pattern.Slot(int(index[i]), int(index[j]))))
		}
		l.cost += blockCost(block.rows, len(block.effects), len(block.elements))
	}
	return l.cost <= budget && b.compile() == nil
}

// reorder gives the layer its coefficients, in the order of its assemblies.
func (b *builder) reorder(order []int32) {
	l := b.layer
	l.fixed, l.linear = make([]float64, len(order)), make([]float64, len(order))
	places := make([]int32, len(order))
	for place, number := range order {
		places[number] = int32(place)
		l.fixed[place], l.linear[place] = b.gram.fixed[number], b.linear[number]
	}
	l.pairs = b.gram.pairs
	for _, p := range l.pairs {
		for k := range p.shares {
			p.shares[k].entry = places[p.shares[k].entry]
		}
	}
}

func (b *builder) compile() (err error) {
	l := b.layer
	if l.elements, err = b.compileFunction(b.Concat(l.atoms.nodes...)); err != nil {
		return err
	}
	l.cost += l.elements.cost()
	if len(b.cuts) == 0 {
		return nil
	}
	// The rest, with the cuts as inputs of their own, gives the slope by each row.
	inputs := b.Input(len(b.all), l.cutRows)
	slots, from := map[*graph.Node]*graph.Node{}, 0
	for _, cut := range b.cuts {
		slots[cut] = b.Slice(inputs, from, cut.Len)
		from += cut.Len
	}
	rest := b.Rewrite(b.rest, func(original, current *graph.Node) *graph.Node {
		if slot := slots[original]; slot != nil {
			return slot
		}
		return current
	})
	if l.cutValues, err = b.compileValues(b.Concat(b.cuts...), 0); err != nil {
		return err
	}
	l.cutSlopes, err = b.compileValues(b.Gradient(rest, inputs), l.cutRows)
	return err
}
