package sparse

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A layout cuts the elimination tree into blocks. Any order that has children before their parents
// gives the same factor, so it takes batches from the leaves while they pay, and the rest in postorder.
type layout struct {
	elimination
	plan    *Plan
	parent  []int32
	waiting []int32 // how many children have no place yet
	tally   []int32 // zeros, for counting by index
	placed  int32
	cuts    []cut
}

// A cut is a block whose rows have no places yet.
type cut struct {
	end   int32
	build func(first, end int32) block
}

func layOut(e elimination, last []bool) *Plan {
	n := len(e.order)
	p := &Plan{place: nones(n), pattern: make([][]int32, n), owner: make([]int32, n), size: n + 1}
	p.cost = fixedCost + diagonalCost*float64(n)
	l := layout{elimination: e, plan: p, waiting: make([]int32, n), tally: make([]int32, n)}
	l.growTree()
	leaf := make([]bool, n)
	for i, children := range l.waiting {
		leaf[i] = children == 0
	}

	early := 0
	for early < n && !marked(last, e.order[early]) {
		early++
	}
	for _, indexes := range [][]int32{e.order[:early], e.order[early:]} {
		l.cutBatches(indexes, last)
		l.cutSupernodes(l.postorder(indexes))
	}

	p.leaves = n
	for i, rows := range e.pattern {
		for k, row := range rows {
			rows[k] = p.place[row]
		}
		slices.Sort(rows)
		p.pattern[p.place[i]] = rows
		if !leaf[i] {
			p.leaves = min(p.leaves, int(p.place[i]))
		}
	}
	first := int32(0)
	for _, c := range l.cuts {
		p.blocks = append(p.blocks, c.build(first, c.end))
		first = c.end
	}
	p.cost += memoryCost(p.size)
	return p
}

// growTree makes each column the child of the first of its rows to be eliminated.
func (l *layout) growTree() {
	step := l.tally
	for k, i := range l.order {
		step[i] = int32(k)
	}
	l.parent = nones(len(l.order))
	for i, rows := range l.pattern {
		for _, row := range rows {
			if l.parent[i] == none || step[row] < step[l.parent[i]] {
				l.parent[i] = row
			}
		}
		if len(rows) > 0 {
			l.waiting[l.parent[i]]++
		}
	}
	clear(step)
}

// cut gives the next places to the indexes of a block.
func (l *layout) cut(indexes []int32, cost float64, build func(first, end int32) block) {
	for _, i := range indexes {
		l.plan.place[i] = l.placed
		l.plan.owner[l.placed] = int32(len(l.cuts))
		l.placed++
		if l.parent[i] != none {
			l.waiting[l.parent[i]]--
		}
	}
	l.cuts = append(l.cuts, cut{l.placed, build})
	l.plan.cost += cost
}

// reserve returns the first of count new slots, at the start of a cache line.
func (p *Plan) reserve(count, scratch int) int {
	base := vec.Padded(p.size)
	p.size = base + count
	p.scratch = max(p.scratch, scratch)
	return base
}

// strideFor returns how far apart to store vectors of some length.
func strideFor(length int) int {
	const aliasStride = 128 // Vectors a multiple of this apart would compete for the same sets of the cache.
	stride := vec.Padded(length)
	if stride%aliasStride == 0 {
		stride += panel
	}
	return stride
}

// postorder returns the indexes that have no place yet, with each subtree together.
func (l *layout) postorder(indexes []int32) []int32 {
	indexes = slices.DeleteFunc(slices.Clone(indexes), func(i int32) bool { return l.plan.place[i] != none })
	size := l.tally // of a subtree; later, the end of the room that is left for its children
	for _, i := range indexes {
		size[i] = 1
	}
	inside := func(i int32) bool { return i != none && size[i] > 0 }
	for _, i := range indexes {
		if inside(l.parent[i]) {
			size[l.parent[i]] += size[i]
		}
	}
	order, rootsEnd := make([]int32, len(indexes)), int32(len(indexes))
	for _, i := range slices.Backward(indexes) {
		end := &rootsEnd
		if inside(l.parent[i]) {
			end = &size[l.parent[i]]
		}
		at := *end - 1
		order[at] = i
		*end -= size[i]
		size[i] = at
	}
	clear(size)
	return order
}

// cutSupernodes splits indexes in postorder into supernodes and single columns, by dynamic programming
// on their cost. Any run of columns whose parents are in it, save the last's, can be a padded supernode.
func (l *layout) cutSupernodes(indexes []int32) {
	const lookBack = 16 // A wider supernode is found by extending the last.
	at := l.tally       // one more than an index's position
	for k, i := range indexes {
		at[i] = int32(k + 1)
	}
	cost, width := make([]float64, len(indexes)+1), make([]int, len(indexes)+1) // by the end of a run
	for k, i := range indexes {
		end, below := k+1, len(l.pattern[i])
		cost[end], width[end] = cost[k]+columnCost(below), 1
		consider := func(w int) {
			if total := cost[end-w] + supernodeCost(w, below); total < cost[end] {
				cost[end], width[end] = total, w
			}
		}
		for w := 2; w <= min(end, lookBack); w++ {
			parent := l.parent[indexes[end-w]]
			if parent == none || at[parent] == 0 || int(at[parent]) > end {
				break
			}
			consider(w)
			if w == 2 {
				consider(width[k] + 1)
			}
		}
	}
	clear(at)

	var ends []int
	for end := len(indexes); end > 0; end -= width[end] {
		if width[end] > 1 || len(ends) == 0 || width[ends[len(ends)-1]] > 1 {
			ends = append(ends, end)
		}
	}
	start := 0
	for _, end := range slices.Backward(ends) {
		build := l.plan.newSupernode
		if width[end] == 1 {
			build = l.plan.newColumns
			l.interleave(indexes[start:end])
		}
		l.cut(indexes[start:end], cost[end]-cost[start], build)
		start = end
	}
}

// interleave sorts single columns by their height in the tree. Each waits for its children, so the
// processor can then work on several chains at once, such as the two ends of a band.
func (l *layout) interleave(indexes []int32) {
	height := l.tally
	for _, i := range indexes {
		if parent := l.parent[i]; parent != none {
			height[parent] = max(height[parent], height[i]+1)
		}
	}
	slices.SortFunc(indexes, func(a, b int32) int {
		return cmp.Or(int(height[a]-height[b]), len(l.pattern[a])-len(l.pattern[b]), int(a-b))
	})
	for _, i := range indexes {
		if parent := l.parent[i]; parent != none {
			height[parent] = 0
		}
	}
}
