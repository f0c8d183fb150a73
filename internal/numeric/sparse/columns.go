package sparse

// columns are eliminated one at a time, in scalar code. They suit chains, and whatever is small.
type columns struct {
	first   int
	base    int
	start   []int32 // column first+j has rows[start[j]:start[j+1]], in as many slots from base+start[j]
	rows    []int32
	updates []int32 // the slots of the pairs of each column's rows
}

func (p *Plan) newColumns(first, end int32) block {
	c := &columns{first: int(first), start: make([]int32, 1, end-first+1)}
	for _, rows := range p.pattern[first:end] {
		c.rows = append(c.rows, rows...)
		c.start = append(c.start, int32(len(c.rows)))
	}
	c.base = p.reserve(len(c.rows), 0)
	return c
}

func (c *columns) slot(row, column int32) int {
	j := int(column) - c.first
	k := position(c.rows[c.start[j]:c.start[j+1]], row)
	if k == none {
		return none
	}
	return c.base + int(c.start[j]) + k
}

func (c *columns) link(p *Plan) {
	count, patterns := 0, p.pattern[c.first:][:len(c.start)-1]
	for _, rows := range patterns {
		count += triangle(len(rows))
	}
	c.updates = make([]int32, 0, count)
	for _, rows := range patterns {
		c.updates = p.appendPairs(c.updates, rows)
	}
}

func (c *columns) factorise(f *Factor) {
	h, updates := f.matrix, c.updates
	from := c.base
	for j, end := range c.start[1:] {
		to := c.base + int(end)
		inverse := 1 / h[c.first+j]
		f.inverse[c.first+j] = inverse
		a, n := h[from:to], f.multiplier[from:to]
		for x := range a {
			factor, rest := -a[x]*inverse, a[x:]
			n[x] = factor
			for y, slot := range updates[:len(rest)] {
				h[slot] += factor * rest[y]
			}
			updates = updates[len(rest):]
		}
		from = to
	}
}

func (c *columns) solveLower(f *Factor, v []float64) {
	rows, n, k := c.rows, f.multiplier[c.base:][:len(c.rows)], 0
	for j, end := range c.start[1:] {
		for x := v[c.first+j]; k < int(end); k++ {
			v[rows[k]] += n[k] * x
		}
	}
}

func (c *columns) solveUpper(f *Factor, v []float64) {
	rows, n, k := c.rows, f.multiplier[c.base:][:len(c.rows)], len(c.rows)-1
	for j := len(c.start) - 2; j >= 0; j-- {
		sum := v[c.first+j]
		for start := int(c.start[j]); k >= start; k-- {
			sum += n[k] * v[rows[k]]
		}
		v[c.first+j] = sum
	}
}

func (c *columns) pullback(f *Factor) {
	h, end := f.matrix, len(c.updates)
	for j := len(c.start) - 2; j >= 0; j-- {
		from, to := int(c.start[j]), int(c.start[j+1])
		g, n := h[c.base+from:c.base+to], f.multiplier[c.base+from:c.base+to]
		diagonal := h[c.first+j]
		// Going up the column, g[x] is first written at step x, and only added to afterwards.
		for x := len(g) - 1; x >= 0; x-- {
			updates := c.updates[end-(len(g)-x) : end]
			end -= len(updates)
			factor, sum := n[x], 0.0
			if f.seeded {
				sum = f.seed(int(c.rows[from+x]), c.first+j)
			}
			gs, ns := g[x:][:len(updates)], n[x:][:len(updates)]
			for y := len(updates) - 1; y > 0; y-- {
				entry := h[updates[y]]
				sum += entry * ns[y]
				gs[y] += entry * factor
			}
			g[x] = sum + h[updates[0]]*factor
		}
		for x := len(g) - 1; x >= 0; x-- {
			diagonal += g[x] * n[x]
		}
		h[c.first+j] = diagonal
	}
}
