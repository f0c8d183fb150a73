package record

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// MaxCells limits the arguments and results that a recorder holds.
const MaxCells = 1 << 27

// Recorder is a [value.Machine] that computes what it can and records the rest.
type Recorder struct {
	known  *eager.Machine
	groups []*group
	held   int

	place Place

	// Draws says that random draws are recorded, and not made at once.
	Draws bool
}

// Site is a place in the source, as one chain of calls reaches it. The zero Site is ready for use.
type Site struct {
	// groups has, for each of the operations that one visit applies, a group for each shape of arguments.
	groups [][]*group
	inner  []Site
}

// Within returns the sites of the function that is called here, which has so many.
func (s *Site) Within(count int) []Site {
	if s.inner == nil {
		s.inner = make([]Site, count)
	}
	return s.inner
}

// Prune frees the sites of the function that is called here, if nothing is recorded at them.
func (s *Site) Prune() {
	if !slices.ContainsFunc(s.inner, func(inner Site) bool { return inner.groups != nil || inner.inner != nil }) {
		s.inner = nil
	}
}

// Place is how far a visit has got.
type Place struct {
	site    *Site
	at      syntax.Pos
	ordinal int
}

// Undecided is the panic of a recorder that is asked for a number that depends on parameters.
type Undecided struct{}

// New returns a recorder that leaves operations on known numbers to a machine.
func New(known *eager.Machine) *Recorder { return &Recorder{known: known, place: Place{site: &Site{}}} }

// Visit says where the operations that follow are.
func (r *Recorder) Visit(site *Site, at syntax.Pos) { r.place = Place{site: site, at: at} }

// Place returns how far the visit has got, for [Recorder.Resume].
func (r *Recorder) Place() Place { return r.place }

// Resume goes on with an earlier visit.
func (r *Recorder) Resume(place Place) { r.place = place }

// Leaf returns a value whose expression is given later, to [Builder.Bind].
func (r *Recorder) Leaf(shape ...int) value.Value {
	v := value.New(shape...)
	r.newGroup(table{shape: shape, size: len(v.Cells), lanes: 1}).refer(v.Cells, 0)
	r.hold(len(v.Cells))
	return v
}

// Number returns a known number, and otherwise panics with [Undecided].
func (r *Recorder) Number(c cell) float64 {
	if !value.IsKnown(c) {
		panic(Undecided{})
	}
	return c
}

// Scalar applies an elementwise operation to one cell for each argument.
func (r *Recorder) Scalar(op *value.Op, cells ...value.Cell) value.Cell {
	r.place.ordinal++
	if r.computes(op, cells) {
		return r.known.Scalar(op, cells...)
	}
	return r.addLane(r.elementwiseGroup(op, len(cells)), cells)
}

func (r *Recorder) computes(op *value.Op, cells []cell) bool {
	return value.AllKnown(cells) && (!op.Random || !r.Draws)
}

// Apply records an operation, or computes it if its arguments are known.
func (r *Recorder) Apply(op *value.Op, args ...value.Value) value.Value {
	r.place.ordinal++
	known := true
	for i, arg := range args {
		if !r.computes(op, arg.Cells) {
			known = false
		}
		if op.Knows(i) && !value.AllKnown(arg.Cells) {
			panic(Undecided{})
		}
	}
	switch {
	case known:
		return r.known.Apply(op, args...)
	case op.Batching == value.Elementwise:
		return r.applyEach(op, args)
	}
	g := r.wholeGroup(op, args)
	if !g.endsWith(args) {
		for k, arg := range args {
			r.hold(g.columns[k].add(g.lanes, arg.Cells))
		}
		r.hold(g.size)
		g.lanes++
	}
	result := value.New(g.shape...)
	g.refer(result.Cells, (g.lanes-1)*g.size)
	return result
}

// endsWith reports whether the last lane of a group that gives containers has these arguments. A loop often makes the
// same matrix at each turn, and what uses it can be done for all turns at once only if that shows.
func (g *group) endsWith(args []value.Value) bool {
	if g.lanes == 0 || g.size < 2 || g.op.Random {
		return false
	}
	for k, arg := range args {
		if !slices.EqualFunc(g.columns[k].lane(g.lanes-1), arg.Cells, value.Same) {
			return false
		}
	}
	return true
}

// applyEach likewise uses the lanes of the group's last container again, if the arguments are the same.
func (r *Recorder) applyEach(op *value.Op, args []value.Value) value.Value {
	result := value.Broadcast(op, args)
	g := r.elementwiseGroup(op, len(args))
	var room [8]cell
	cells := append(room[:0], make([]cell, len(args))...)
	// fill stops if lane gives up on the cells of some element.
	fill := func(lane func() (cell, bool)) (ok bool) {
		for i := range result.Cells {
			for k, arg := range args {
				cells[k] = arg.Cells[min(i, len(arg.Cells)-1)]
			}
			if r.computes(op, cells) {
				result.Cells[i] = r.known.Scalar(op, cells...)
			} else if result.Cells[i], ok = lane(); !ok {
				return false
			}
		}
		return true
	}
	next := g.latest
	again := func() (cell, bool) {
		next++
		return reference(g.id, next-1), next <= g.lanes && g.has(next-1, cells)
	}
	if len(result.Cells) > 1 && !op.Random && fill(again) {
		return result
	}
	g.latest, g.expected = g.lanes, g.lanes+len(result.Cells)
	fill(func() (cell, bool) { return r.addLane(g, cells), true })
	return result
}

// has reports whether a lane of an elementwise group has these arguments.
func (g *group) has(lane int, cells []cell) bool {
	for k, c := range cells {
		if !value.Same(g.columns[k].lane(lane)[0], c) {
			return false
		}
	}
	return true
}

func (r *Recorder) addLane(g *group, cells []cell) cell {
	stored := 1
	for k, c := range cells {
		if g.op.Known != 0 && g.op.Knows(k) {
			r.Number(c)
		}
		switch column := &g.columns[k]; {
		case len(column.cells) > 1 && len(column.cells) < cap(column.cells):
			column.cells = append(column.cells, c)
			stored++
		case len(column.cells) != 1 || !value.Same(column.cells[0], c):
			stored += column.add(g.lanes, cells[k:k+1])
			if len(column.cells) > 1 {
				column.cells = slices.Grow(column.cells, max(0, g.expected-len(column.cells)))
			}
		}
	}
	r.hold(stored)
	g.lanes++
	return reference(g.id, g.lanes-1)
}

func (r *Recorder) hold(cells int) {
	if r.held += cells; r.held > MaxCells {
		value.Fail("the operations on parameters involve more than the limit of %d numbers", MaxCells)
	}
}

// refer fills cells with references to the results from a position on.
func (g *group) refer(cells []cell, from int) {
	for i := range cells {
		cells[i] = reference(g.id, from+i)
	}
}

// candidates returns the groups that the operation now being applied may join.
func (r *Recorder) candidates() *[]*group {
	// A function that applies operations in a loop of its own shares the last list among them.
	const distinct = 64
	n := min(r.place.ordinal, distinct)
	for len(r.place.site.groups) < n {
		r.place.site.groups = append(r.place.site.groups, nil)
	}
	return &r.place.site.groups[n-1]
}

func (r *Recorder) elementwiseGroup(op *value.Op, arity int) *group {
	candidates := r.candidates()
	for _, g := range *candidates {
		if g.op == op && len(g.columns) == arity {
			return g
		}
	}
	g := r.newGroup(table{op: op, at: r.place.at, size: 1, columns: slices.Repeat([]column{{size: 1}}, arity)})
	*candidates = append(*candidates, g)
	return g
}

func (r *Recorder) wholeGroup(op *value.Op, args []value.Value) *group {
	fits := func(c column, arg value.Value) bool { return slices.Equal(c.shape, arg.Shape) }
	candidates := r.candidates()
	for _, g := range slices.Backward(*candidates) {
		if g.op == op && slices.EqualFunc(g.columns, args, fits) && (op.Known == 0 || slices.Equal(g.shape, r.resultShape(op, args))) {
			return g
		}
	}
	t := table{op: op, at: r.place.at, shape: r.resultShape(op, args)}
	t.size = value.Size(t.shape)
	for _, arg := range args {
		t.columns = append(t.columns, column{shape: slices.Clone(arg.Shape), size: len(arg.Cells)})
	}
	g := r.newGroup(t)
	*candidates = append(*candidates, g)
	return g
}

func (r *Recorder) resultShape(op *value.Op, args []value.Value) []int {
	if op == value.Sum {
		return nil
	}
	return r.known.Shape(op, args)
}

func (r *Recorder) newGroup(t table) *group {
	if len(r.groups) == maxGroups {
		value.Fail("the program has more than the limit of %d distinct operations on parameters", maxGroups)
	}
	g := &group{table: t, id: len(r.groups)}
	r.groups = append(r.groups, g)
	return g
}
