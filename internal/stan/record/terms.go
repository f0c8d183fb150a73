package record

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// Term is the part of a weighted sum that one group's results make.
type Term struct {
	node    *node
	cells   []cell
	weights []float64
}

// Pos returns the place of the term's operation, which is nowhere for a leaf.
func (t *Term) Pos() syntax.Pos { return t.node.at }

// Name returns that of the term's operation.
func (t *Term) Name() string {
	if t.node.op == nil {
		return "parameter"
	}
	return t.node.op.Name
}

// IsOfParameters reports whether the term is made of log densities of values that depend on parameters.
func (t *Term) IsOfParameters() bool {
	return t.node.isDensity() && !slices.ContainsFunc(t.table().columns[0].cells, value.IsKnown)
}

// IsEmpty reports whether priors have taken all of the term.
func (t *Term) IsEmpty() bool { return len(t.cells) == 0 }

// Terms splits a sum, through any sums and multiples that hold densities.
func (b *Builder) Terms(cells []cell) (terms []*Term, constant float64) {
	// A lane is opened when the weights of all its uses have been added up.
	type use struct {
		waiting int32
		weight  float64
	}
	uses := map[*node][]use{}
	var (
		last     *node
		lastUses []use
	)
	useOf := func(c cell) (n *node, position int, u *use) {
		g, position := split(c)
		if n = &b.nodes[g]; n != last {
			if uses[n] == nil {
				uses[n] = make([]use, n.lanes*n.size)
			}
			last, lastUses = n, uses[n]
		}
		return n, position, &lastUses[position]
	}
	walk := func(visit func(s summand, stack []summand) []summand) {
		var stack []summand
		for _, c := range cells {
			for stack = append(stack, summand{c, 1}); len(stack) > 0; {
				stack = visit(stack[len(stack)-1], stack[:len(stack)-1])
			}
		}
	}
	walk(func(s summand, stack []summand) []summand {
		if value.IsKnown(s.cell) {
			return stack
		}
		n, position, u := useOf(s.cell)
		if u.waiting++; u.waiting == 1 && n.opens() {
			return n.pushSummands(stack, position, 1)
		}
		return stack
	})
	byGroup := map[*node]*Term{}
	walk(func(s summand, stack []summand) []summand {
		if value.IsKnown(s.cell) {
			constant += s.weight * s.cell
			return stack
		}
		n, position, u := useOf(s.cell)
		u.weight += s.weight
		switch u.waiting--; {
		case u.waiting > 0:
		case n.opens():
			return n.pushSummands(stack, position, u.weight)
		default:
			t := byGroup[n]
			if t == nil {
				t = &Term{node: n, cells: make([]cell, 0, n.lanes), weights: make([]float64, 0, n.lanes)}
				byGroup[n] = t
				terms = append(terms, t)
			}
			t.add(s.cell, u.weight)
		}
		return stack
	})
	return terms, constant
}

func (n *node) opens() bool { return n.isLinear() && n.component.carries }

func (t *Term) add(c cell, weight float64) {
	t.cells = append(t.cells, c)
	t.weights = append(t.weights, weight)
}

func (t *Term) table() *table {
	lanes := make([]int32, len(t.cells))
	for i, c := range t.cells {
		_, lane := split(c)
		lanes[i] = int32(lane)
	}
	return t.node.pick(lanes)
}

// Split returns a term in the parts that are best built apart.
func (b *Builder) Split(t *Term) (terms []*Term) {
	if !t.node.isDensity() {
		return []*Term{t}
	}
	for _, lanes := range b.resolveTable(t.table()).bySource() {
		part := &Term{node: t.node}
		for _, lane := range lanes {
			part.add(t.cells[lane], t.weights[lane])
		}
		terms = append(terms, b.Split(part)...)
	}
	if terms == nil {
		return []*Term{t}
	}
	return terms
}

// Points returns the weighted elements of a term. Those that are the same are one.
func (b *Builder) Points(t *Term) value.Expr {
	var parts []expr
	b.eachSource(t.cells, t.weights, func(x expr, weights []float64) { parts = append(parts, weighted(x, weights)) })
	return autodiff.Concat(parts...)
}

// Distinct returns arrays that have each of the pieces that a value's last axes make, for a test that all must pass.
func (b *Builder) Distinct(v value.Value, axes int) (parts []value.Expr) {
	all := column{shape: v.Shape[len(v.Shape)-axes:], cells: b.resolve(v.Cells, v.Shape)}
	if axes == 0 {
		b.eachSource(v.Cells, make([]float64, len(v.Cells)), func(x expr, _ []float64) { parts = append(parts, x) })
		return parts
	}
	all.size = value.Size(all.shape)
	pieces := table{lanes: len(v.Cells) / all.size, columns: []column{all}}
	kept, _ := distinctLanes([]*column{&all}, pieces.lanes, pieces.lanes)
	distinct := pieces.pick(kept).columns[0]
	return []expr{b.assemble(distinct.cells, distinct.wholeShape())}
}

// eachSource visits the elements that some cells take from each batch, once and in order, with their summed weights.
func (b *Builder) eachSource(cells []cell, weights []float64, visit func(x expr, weights []float64)) {
	cells = b.resolve(cells, nil)
	for _, members := range partition(len(cells), func(i int) int { return sourceOf(cells[i]) }) {
		slices.SortFunc(members, func(i, j int32) int { return cmp.Compare(math.Float64bits(cells[i]), math.Float64bits(cells[j])) })
		var kept, sums []float64
		for _, i := range members {
			if len(kept) == 0 || !value.Same(kept[len(kept)-1], cells[i]) {
				kept, sums = append(kept, cells[i]), append(sums, 0)
			}
			sums[len(sums)-1] += weights[i]
		}
		visit(b.fromOneSource(kept), sums)
	}
}

// weighted multiplies each element by its weight.
func weighted(x expr, weights []float64) expr {
	if uniform(weights) {
		return x.Scale(weights[0])
	}
	return autodiff.ConstArray(weights, x.Shape()...).Mul(x)
}

// Observed is a likelihood and its data.
type Observed struct {
	Likelihood    dist.Distribution
	Data, Weights expr
}

// Observed returns a term as weighted log densities of data, if it is such.
func (b *Builder) Observed(t *Term) (o Observed, ok bool) {
	weights := t.weights
	if !t.node.isDensity() || slices.ContainsFunc(weights, func(w float64) bool { return !(w >= 0) || math.IsInf(w, 0) }) {
		return o, false
	}
	recorded := t.table()
	variate := recorded.columns[0]
	if slices.ContainsFunc(variate.cells, func(c cell) bool { return !(math.Abs(c) < math.Inf(1)) }) {
		return o, false // a reference is a NaN
	}
	if o.Likelihood, ok = b.distribution(b.resolveTable(recorded)); !ok {
		return o, false
	}
	if variate.shared() {
		variate.cells = slices.Repeat(variate.cells, recorded.lanes)
	}
	o.Data, o.Weights = autodiff.ConstArray(variate.cells, variate.wholeShape()...), autodiff.Const(weights)
	if uniform(weights) {
		o.Weights = autodiff.Const(weights[0])
	}
	return o, o.Likelihood.Fits(o.Data.Shape()) == nil && o.Likelihood.Check(o.Data, autodiff.Const(1)) == nil
}

// distribution returns that of all lanes of a table of built cells.
func (b *Builder) distribution(t *table) (dist.Distribution, bool) {
	b.at = t.at
	if t.lanes > 1 && t.op.Batching == value.OneByOne {
		return dist.Distribution{}, false
	}
	d, ok := t.op.Distribution(b.arguments(t, 1))
	return d, ok && d.Err() == nil
}
