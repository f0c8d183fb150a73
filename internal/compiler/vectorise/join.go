package vectorise

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/lower"
)

// maxCopies is how many vectors may compute one expression, on average. Where
// expressions feed one another, exponentially many could ask for it.
const maxCopies = 4

type joined struct {
	lanes   []*ir.Node
	lengths []int
	result  *ir.Node
}

// Join returns the lanes end to end, or a scalar that stands for all their elements.
// Lane i is a vector of lengths[i], or a scalar that repeats so often. Operations
// that all the lanes share are done once, on vectors.
func (v *Vectoriser) Join(lanes []*ir.Node, lengths []int) *ir.Node {
	lanes = slices.Clone(lanes)
	var hash uint64
	for i, lane := range lanes {
		lanes[i] = bare(lane)
		hash = graph.Mix(hash, maphash.Comparable(v.seed, lanes[i])+uint64(lengths[i]))
	}
	j := v.joined[hash]
	if !slices.Equal(j.lanes, lanes) || !slices.Equal(j.lengths, lengths) {
		j = joined{lanes, lengths, v.joinAnew(lanes, lengths)}
		v.joined[hash] = j
	}
	return j.result
}

// JoinRows returns a matrix that has each lane, a vector, as lengths[i] of its rows.
// If the lanes are all one vector, it returns that.
func (v *Vectoriser) JoinRows(lanes []*ir.Node, lengths []int) *ir.Node {
	distinct, index := distinctLanes(lanes, lengths)
	if len(distinct) == 1 {
		return lanes[0]
	}
	width := lanes[0].Axes.Size()
	elements := v.Join(distinct, slices.Repeat([]int{width}, len(distinct)))
	elements = apply(ir.Broadcast, &ir.Attrs{Ints: []int{len(distinct) * width}}, elements)
	return apply(ir.Gather, nil, apply(ir.Reshape, &ir.Attrs{Ints: []int{len(distinct), width}}, elements), vector(index))
}

func (v *Vectoriser) joinAnew(lanes []*ir.Node, lengths []int) *ir.Node {
	first := lanes[0]
	if all(lanes, (*ir.Node).IsConst) {
		return joinConstants(lanes, lengths)
	}
	if all(lanes, func(n *ir.Node) bool { return len(n.Axes) == 0 }) {
		distinct, index := distinctLanes(lanes, lengths)
		if len(distinct) == 1 {
			return first
		}
		if len(distinct) < len(index) {
			return gather(v.Join(distinct, slices.Repeat([]int{1}, len(distinct))), index)
		}
	}
	if !isOperation(first) || !all(lanes, func(n *ir.Node) bool { return n.Op == first.Op }) || !v.affords(lanes) {
		return concat(lanes, lengths)
	}
	args, column := make([]*ir.Node, len(first.Args)), make([]*ir.Node, len(lanes))
	for i := range args {
		for j, lane := range lanes {
			column[j] = lane.Args[i]
		}
		args[i] = v.Join(column, lengths)
	}
	return apply(first.Op, first.Attrs, args...)
}

func (v *Vectoriser) affords(lanes []*ir.Node) bool {
	for _, lane := range lanes {
		v.Form(lane) // which counts it
	}
	if v.work > maxCopies*len(v.forms) {
		return false
	}
	v.work += len(lanes)
	return true
}

func all(lanes []*ir.Node, holds func(*ir.Node) bool) bool {
	return !slices.ContainsFunc(lanes, func(n *ir.Node) bool { return !holds(n) })
}

// distinctLanes also returns the place of lane i among them, lengths[i] times over.
func distinctLanes(lanes []*ir.Node, lengths []int) (distinct []*ir.Node, index []float64) {
	places := map[*ir.Node]int{}
	for i, lane := range lanes {
		place, seen := places[lane]
		if !seen {
			place = len(distinct)
			places[lane] = place
			distinct = append(distinct, lane)
		}
		for range lengths[i] {
			index = append(index, float64(place))
		}
	}
	return distinct, index
}

func joinConstants(lanes []*ir.Node, lengths []int) *ir.Node {
	total := 0
	for _, length := range lengths {
		total += length
	}
	data := graph.Buffer(total)[:0]
	for i, lane := range lanes {
		elements, err := lower.Elements(lane)
		if err != nil {
			return ir.Failed(err)
		}
		for k := range lengths[i] {
			data = append(data, elements[k%len(elements)])
		}
	}
	if total > 0 && !slices.ContainsFunc(data, func(x float64) bool { return math.Float64bits(x) != math.Float64bits(data[0]) }) {
		return apply(ir.Const, &ir.Attrs{Data: []float64{data[0]}})
	}
	return vector(data)
}

func concat(lanes []*ir.Node, lengths []int) *ir.Node {
	parts := slices.Clone(lanes)
	for i, lane := range lanes {
		if lane.Axes.Size() != lengths[i] {
			parts[i] = apply(ir.Broadcast, &ir.Attrs{Ints: lengths[i : i+1]}, lane)
		}
	}
	return apply(ir.Concat, nil, parts...)
}

func gather(x *ir.Node, index []float64) *ir.Node {
	if len(x.Axes) == 0 {
		return x
	}
	return apply(ir.Gather, nil, x, vector(index))
}

func vector(data []float64) *ir.Node {
	return apply(ir.Const, &ir.Attrs{Axes: ir.Unnamed(len(data)), Data: data})
}

func apply(op ir.Op, attrs *ir.Attrs, args ...*ir.Node) *ir.Node {
	n, err := ir.New(op, attrs, nil, args...)
	if err != nil {
		return ir.Failed(err)
	}
	return n
}
