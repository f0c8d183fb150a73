package lower

import (
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// edited is the result of an Update: a vector, and the scalars that have replaced some of
// its elements. Reading or replacing one copies nothing, and the graph sees a whole vector
// only where something needs one.
type edited struct {
	base   *graph.Node
	edits  *trie
	recent *edit // not yet in the trie
}

// An edit is the head of a short list. Those of one list share the copying of the trie's paths.
type edit struct {
	position int
	element  *graph.Node
	earlier  *edit
	count    int
}

const mostRecent = 16

func (e edited) with(position int, element *graph.Node) edited {
	last := &edit{position, element, e.recent, 1}
	if e.recent != nil {
		last.count += e.recent.count
	}
	e.recent = last
	if last.count == mostRecent {
		return edited{base: e.base, edits: e.all(last)}
	}
	return e
}

// all returns the trie with a list of edits made.
func (e edited) all(last *edit) *trie {
	if last == nil {
		return e.edits
	}
	return e.all(last.earlier).with(e.edits, span(e.base.Len), last.position, last.element)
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

// with sets an element. It copies what t shares with its original, and changes the rest in place.
func (t *trie) with(original *trie, width, position int, element *graph.Node) *trie {
	if width == 1 {
		return &trie{element: element}
	}
	var shared trie
	if original != nil {
		shared = *original
	}
	if t == original {
		t = &trie{children: shared.children}
	}
	width >>= digitBits
	digit := position / width
	t.children[digit] = t.children[digit].with(shared.children[digit], width, position%width, element)
	return t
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

// spliced returns x and the window [i, j) if n is Concat(x[:i], value, x[j:]), which replaces
// a few elements of x as an Update does. Otherwise it returns nil.
func spliced(n *ir.Node) (x *ir.Node, w window) {
	const few = 16
	if n.Op != ir.Concat || len(n.Args) != 3 {
		return nil, w
	}
	before, count, after := n.Args[0], n.Args[1].Axes.Size(), n.Args[2]
	if before.Op != ir.Slice || after.Op != ir.Slice || before.Args[0] != after.Args[0] || count > few {
		return nil, w
	}
	start, i := before.Limits()
	j, end := after.Limits()
	length := before.Args[0].Axes.Size()
	if start != 0 || j-i != count || end != length || length <= few {
		return nil, w
	}
	return before.Args[0], window{split{1, length, 1}, i, count}
}

// isEdit reports whether n replaces some elements of a vector.
func isEdit(n *ir.Node) bool {
	x, _ := spliced(n)
	return n.Op == ir.Update || x != nil
}

func (l *Lowering) update(n *ir.Node) {
	base, w := spliced(n)
	if base == nil {
		base, w = n.Args[0], windowOf(n)
	}
	e, value := l.editedOf(base), l.value(n.Args[1])
	for i := range w.size() {
		e = e.with(w.at(i), l.Slice(value, min(i, value.Len-1), 1))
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
	for r := e.recent; r != nil; r = r.earlier {
		if r.position == position {
			return r.element
		}
	}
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
	e.all(e.recent).each(span(e.base.Len), 0, func(position int, element *graph.Node) {
		if position > done {
			parts = append(parts, l.Slice(e.base, done, position-done))
		}
		parts = append(parts, element)
		done = position + 1
	})
	return l.Concat(append(parts, l.Slice(e.base, done, e.base.Len-done))...)
}
