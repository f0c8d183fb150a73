package lower

import (
	"github.com/kurumi-mcmc/kurumi/internal/graph"
	"github.com/kurumi-mcmc/kurumi/internal/ir"
)

// edited is the result of an Update: a vector, and the scalars that have replaced some of
// its elements. Reading or replacing one copies nothing, and the graph sees a whole vector
// only where something needs one.
type edited struct {
	base  *graph.Node
	edits *trie
}

// A trie is a persistent array. Each level is a digit of the position, highest first.
type trie struct {
	children [1 << digitBits]*trie
	element  *graph.Node
}

const digitBits = 3

// span returns the number of positions under the root of a trie for so many.
func span(length int) int {
	width := 1
	for width < length {
		width <<= digitBits
	}
	return width
}

func (t *trie) with(width, position int, element *graph.Node) *trie {
	if width == 1 {
		return &trie{element: element}
	}
	changed := new(trie)
	if t != nil {
		*changed = *t
	}
	width >>= digitBits
	child := &changed.children[position/width]
	*child = (*child).with(width, position%width, element)
	return changed
}

// each visits the elements that are set, in order.
func (t *trie) each(width, start int, visit func(position int, element *graph.Node)) {
	switch {
	case t == nil:
	case width == 1:
		visit(start, t.element)
	default:
		width >>= digitBits
		for digit, child := range t.children {
			child.each(width, start+digit*width, visit)
		}
	}
}

func (l *Lowering) editedOf(n *ir.Node) edited {
	if e := l.edited.Get(n.Resolved()); e.base != nil {
		return e
	}
	return edited{base: l.value(n)}
}

func (l *Lowering) update(n *ir.Node) {
	e, w, value := l.editedOf(n.Args[0]), windowOf(n), l.value(n.Args[1])
	for i := range w.size() {
		e.edits = e.edits.with(span(e.base.Len), w.at(i), l.Slice(value, min(i, value.Len-1), 1))
	}
	l.edited.Set(n, e)
}

// readEdited lowers an At of an Update.
func (l *Lowering) readEdited(n *ir.Node) *graph.Node {
	e, w := l.editedOf(n.Args[0]), windowOf(n)
	elements := make([]*graph.Node, w.size())
	for i := range elements {
		elements[i] = l.element(e, w.at(i))
	}
	return l.Concat(elements...)
}

func (l *Lowering) element(e edited, position int) *graph.Node {
	t := e.edits
	for width := span(e.base.Len); t != nil && width > 1; {
		t = t.children[position%width/(width>>digitBits)]
		width >>= digitBits
	}
	if t == nil {
		return l.Slice(e.base, position, 1)
	}
	return t.element
}

func (l *Lowering) assemble(e edited) *graph.Node {
	var parts []*graph.Node
	done := 0
	e.edits.each(span(e.base.Len), 0, func(position int, element *graph.Node) {
		if position > done {
			parts = append(parts, l.Slice(e.base, done, position-done))
		}
		parts = append(parts, element)
		done = position + 1
	})
	return l.Concat(append(parts, l.Slice(e.base, done, e.base.Len-done))...)
}
