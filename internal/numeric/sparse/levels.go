package sparse

import (
	"cmp"
	"slices"
)

// A group is a batch that is being considered.
type group struct {
	lanes, shared []int32 // indexes
	own           int     // how many rows each lane has besides
	cost          float64
}

// fewestLanes is the least that a batch could pay for.
const fewestLanes = 4

// cutBatches takes batches from the leaves of the tree, then from the leaves of what is left, and so on.
func (l *layout) cutBatches(indexes []int32, last []bool) {
	level := slices.DeleteFunc(slices.Clone(indexes), func(i int32) bool { return l.waiting[i] > 0 })
	for len(level) >= fewestLanes {
		slices.Sort(level)
		var next []int32
		for _, g := range l.bestGroups(slices.Compact(level)) {
			l.cut(g.lanes, g.cost, func(first, end int32) block { return l.plan.newBatch(first, end, g.shared, g.own) })
			for _, i := range g.lanes {
				parent := l.parent[i]
				if parent != none && l.waiting[parent] == 0 && marked(last, parent) == marked(last, i) {
					next = append(next, parent)
				}
			}
		}
		level = next
	}
}

// bestGroups chooses how common a row must be for all lanes to share it, with zeros in those that lack it.
func (l *layout) bestGroups(level []int32) (best []group) {
	rows, counts := l.countRows(level)
	most, tried := 0.0, none
	for _, fraction := range []int{2, 16, len(level)} {
		var shared []int32
		for k, row := range rows {
			if int(counts[k])*fraction >= len(level) {
				shared = append(shared, row)
			}
		}
		if len(shared) == tried {
			continue
		}
		tried = len(shared)
		groups, saving := l.groups(level, shared)
		if saving > most {
			best, most = groups, saving
		}
	}
	return best
}

// countRows returns the rows of some columns, and how many of the columns have each.
func (l *layout) countRows(columns []int32) (rows, counts []int32) {
	for _, i := range columns {
		for _, row := range l.pattern[i] {
			if l.tally[row] == 0 {
				rows = append(rows, row)
			}
			l.tally[row]++
		}
	}
	counts = make([]int32, len(rows))
	for k, row := range rows {
		counts[k], l.tally[row] = l.tally[row], 0
	}
	return rows, counts
}

// groups splits a level by the number of rows that are not shared, and keeps the groups that save time.
func (l *layout) groups(level, shared []int32) (groups []group, saving float64) {
	const isShared = 1 // A greater tally is that of the last group to use the row.
	for _, row := range shared {
		l.tally[row] = isShared
	}
	type lane struct{ index, own int32 }
	lanes := make([]lane, len(level))
	for k, i := range level {
		lanes[k].index = i
		for _, row := range l.pattern[i] {
			lanes[k].own += isShared - l.tally[row]
		}
	}
	slices.SortFunc(lanes, func(a, b lane) int { return cmp.Or(int(a.own-b.own), int(a.index-b.index)) })

	indexes := make([]int32, len(lanes))
	for start, end := 0, 0; start < len(lanes); start = end {
		own, apart := lanes[start].own, 0.0
		g := group{own: int(own)}
		for ; end < len(lanes) && lanes[end].own == own; end++ {
			indexes[end] = lanes[end].index
			rows := l.pattern[indexes[end]]
			apart += min(columnCost(len(rows)), supernodeCost(panel, len(rows))/panel)
			for _, row := range rows {
				if l.tally[row] >= isShared && l.tally[row] <= isShared+own {
					l.tally[row] = isShared + own + 1
					g.shared = append(g.shared, row)
				}
			}
		}
		g.lanes = indexes[start:end]
		g.cost = batchCost(len(g.lanes), len(g.shared), g.own)
		if g.cost < apart {
			groups = append(groups, g)
			saving += apart - g.cost
		}
	}
	for _, row := range shared {
		l.tally[row] = 0
	}
	return groups, saving
}
