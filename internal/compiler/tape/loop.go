package tape

const (
	// cacheBudget is how many float64s of one tile should fit the first-level cache.
	cacheBudget = 4096
	minTile     = 128
	// chunkCost is the least work, in nanoseconds, worth handing to another core.
	chunkCost = 50_000
	maxChunks = 32
)

// layOutLoop picks a loop's tile size and chunks and places its temporaries.
// All of it follows from the program alone, so sums are added in the same
// order on any number of cores.
func (p *Program) layOutLoop(b *block) {
	rows := b.tasks[0].rows
	temporaries := numberTemporaries(b.tasks)
	findBands(b.tasks)
	b.tile = tileFor(b.tasks, temporaries)
	totals, cost := 0, 0.0
	for _, t := range b.tasks {
		if t.band != nil {
			t.band.cut(b.tile)
		}
		if t.total != nil {
			totals += t.total.length
		}
		cost += 4 + float64(rows)*t.rowCost()
	}
	b.chunks = max(1, min(maxChunks, int(cost/chunkCost), rows/b.tile, rows/max(1, 4*totals)))
	// The extra line keeps temporaries from sharing cache sets.
	stride := roundUp(b.tile, lineLength) + lineLength
	for _, t := range b.tasks {
		if t.out != nil && t.out.storage == inTile {
			t.out.slot *= stride
		}
		if t.index != nil {
			t.runs = findRuns(t.index.At, b.tile)
		}
	}
	p.scratch = max(p.scratch, temporaries*stride)
	p.cost += cost
}

// tileFor returns how many rows a loop takes at a time.
func tileFor(tasks []*task, temporaries int) int {
	rows := tasks[0].rows
	arrays, byRows, byColumns := 1+temporaries, false, false
	for _, t := range tasks {
		if t.kernel == matVec {
			arrays += t.columns()
		}
		if t.band != nil && t.band.byRows() {
			byRows = true
		} else if t.multiplies() {
			byColumns = true
		}
	}
	if byRows && !byColumns { // the kernels run along the rows, so a few will do
		return min(rows, stripRows)
	}
	return min(rows, max(minTile, min(maxTile, cacheBudget/arrays/64*64)))
}

func (t *task) multiplies() bool { return t.kernel == matVec || t.kernel == matTVec }

// columns returns how many elements of a row of its matrix a product reads, on average.
func (t *task) columns() int {
	if t.band != nil {
		return t.band.width
	}
	return t.args[0].length / t.rows
}

// numberTemporaries gives each value that lives in a tile a number, which is
// used again once the value is dead, and returns how many it needed.
func numberTemporaries(tasks []*task) int {
	lastReader := map[*value]*task{}
	for _, t := range tasks {
		for _, arg := range t.args {
			lastReader[arg] = t
		}
	}
	var free []int
	count := 0
	for _, t := range tasks {
		for _, arg := range t.args {
			if arg.storage == inTile && lastReader[arg] == t {
				free = append(free, arg.slot)
				delete(lastReader, arg)
			}
		}
		if t.out == nil || t.out.storage != inTile {
			continue
		}
		if last := len(free) - 1; last >= 0 {
			t.out.slot, free = free[last], free[:last]
		} else {
			t.out.slot, count = count, count+1
		}
	}
	return count
}

// rowCost is a kernel's time for one row in nanoseconds, roughly.
func (t *task) rowCost() float64 {
	switch t.kernel {
	case apply:
		return t.fn.Cost
	case matVec, matTVec:
		return 0.05 * float64(t.columns())
	case softplusSum, gather, scatter:
		return 0.4
	case div, scalarDiv, sumLog, sumLog1p:
		return 0.2
	}
	return 0.05
}
