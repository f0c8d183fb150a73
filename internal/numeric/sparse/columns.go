package sparse

// The code for a column's last few rows is unrolled. It views them, and their pairs, as arrays that end
// where the column does, and leaves alone what a shorter column lacks.
const (
	tailRows  = 4
	tailPairs = tailRows * (tailRows + 1) / 2
)

// columns are eliminated one at a time, in scalar code. They suit chains, and whatever is small.
type columns struct {
	first   int
	base    int
	start   []int32 // column first+j has rows[start[j]:start[j+1]], in as many slots from base+start[j]
	rows    []int32
	updates []int32 // tailPairs of padding, then the slots of the pairs of each column's rows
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
	c.updates = make([]int32, tailPairs, tailPairs+count)
	for _, rows := range patterns {
		c.updates = p.appendPairs(c.updates, rows)
	}
}

func (c *columns) factorise(f *Factor) {
	h, multiplier, updates := f.matrix, f.multiplier, c.updates
	at, pairs := c.base, tailPairs
	ends := c.start[1:]
	pivots, inverses := h[c.first:][:len(ends)], f.inverse[c.first:][:len(ends)]
	for j, end := range ends {
		to := c.base + int(end)
		inverses[j] = 1 / pivots[j]
		scale := -inverses[j]
		for ; at < to-tailRows; at++ {
			rest, factor := h[at:to], scale*h[at]
			multiplier[at] = factor
			for y, slot := range updates[pairs:][:len(rest)] {
				h[slot] += factor * rest[y]
			}
			pairs += len(rest)
		}
		height := to - at
		at, pairs = to, pairs+height*(height+1)>>1
		a, n := (*[tailRows]float64)(h[to-tailRows:to]), (*[tailRows]float64)(multiplier[to-tailRows:to])
		u := (*[tailPairs]int32)(updates[pairs-tailPairs : pairs])
		a0, a1, a2, a3 := a[0], a[1], a[2], a[3]
		switch height {
		case 4:
			n0 := scale * a0
			n[0] = n0
			h[u[0]] += n0 * a0
			h[u[1]] += n0 * a1
			h[u[2]] += n0 * a2
			h[u[3]] += n0 * a3
			fallthrough
		case 3:
			n1 := scale * a1
			n[1] = n1
			h[u[4]] += n1 * a1
			h[u[5]] += n1 * a2
			h[u[6]] += n1 * a3
			fallthrough
		case 2:
			n2 := scale * a2
			n[2] = n2
			h[u[7]] += n2 * a2
			h[u[8]] += n2 * a3
			fallthrough
		case 1:
			n3 := scale * a3
			n[3] = n3
			h[u[9]] += n3 * a3
		}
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
	h, multiplier, updates, pairs := f.matrix, f.multiplier, c.updates, len(c.updates)
	c.seed(f)
	for j := len(c.start) - 2; j >= 0; j-- {
		from, to := c.base+int(c.start[j]), c.base+int(c.start[j+1])
		g, n := (*[tailRows]float64)(h[to-tailRows:to]), (*[tailRows]float64)(multiplier[to-tailRows:to])
		u := (*[tailPairs]int32)(updates[pairs-tailPairs : pairs])
		var diagonal float64
		switch to - from {
		case 0:
			continue
		case 1:
			g3 := g[3] + h[u[9]]*n[3]
			g[3], diagonal, pairs = g3, g3*n[3], pairs-1
		case 2:
			g23 := h[u[8]]
			g2 := g[2] + g23*n[3] + h[u[7]]*n[2]
			g3 := g[3] + h[u[9]]*n[3] + g23*n[2]
			g[2], g[3], diagonal, pairs = g2, g3, g3*n[3]+g2*n[2], pairs-3
		case 3:
			g12, g13, g23 := h[u[5]], h[u[6]], h[u[8]]
			g1 := g[1] + g13*n[3] + g12*n[2] + h[u[4]]*n[1]
			g2 := g[2] + g23*n[3] + h[u[7]]*n[2] + g12*n[1]
			g3 := g[3] + h[u[9]]*n[3] + g23*n[2] + g13*n[1]
			g[1], g[2], g[3], diagonal, pairs = g1, g2, g3, g3*n[3]+g2*n[2]+g1*n[1], pairs-6
		default:
			g01, g02, g03, g12, g13, g23 := h[u[1]], h[u[2]], h[u[3]], h[u[5]], h[u[6]], h[u[8]]
			g0 := g[0] + g03*n[3] + g02*n[2] + g01*n[1] + h[u[0]]*n[0]
			g1 := g[1] + g13*n[3] + g12*n[2] + h[u[4]]*n[1] + g01*n[0]
			g2 := g[2] + g23*n[3] + h[u[7]]*n[2] + g12*n[1] + g02*n[0]
			g3 := g[3] + h[u[9]]*n[3] + g23*n[2] + g13*n[1] + g03*n[0]
			g[0], g[1], g[2], g[3], diagonal, pairs = g0, g1, g2, g3, (g3*n[3]+g2*n[2])+(g1*n[1]+g0*n[0]), pairs-10
			if to-from > tailRows {
				diagonal = pullHead(h, h[from:to], multiplier[from:to], updates[:pairs])
				pairs -= triangle(to-from) - tailPairs
			}
		}
		h[c.first+j] += diagonal
	}
}

// pullHead adds what the rows above a column's tail contribute, whose pairs end updates. It returns g·n.
func pullHead(h, g, n []float64, updates []int32) (diagonal float64) {
	for x := len(g) - tailRows - 1; x >= 0; x-- {
		slots := updates[len(updates)-(len(g)-x):]
		updates = updates[:len(updates)-len(slots)]
		gs, ns := g[x:][:len(slots)], n[x:][:len(slots)]
		factor, sum := ns[0], gs[0]
		for y := len(slots) - 1; y > 0; y-- {
			entry := h[slots[y]]
			sum += entry * ns[y]
			gs[y] += entry * factor
		}
		gs[0] = sum + h[slots[0]]*factor
	}
	for x := len(g) - 1; x >= 0; x-- {
		diagonal += g[x] * n[x]
	}
	return diagonal
}

// seed starts G at Σ left·r.
func (c *columns) seed(f *Factor) {
	g, k := f.matrix[c.base:][:len(c.rows)], 0
	if !f.seeded {
		clear(g)
		return
	}
	rows, left0, left1 := c.rows, f.left[0], f.left[1][:len(f.left[0])]
	for j, end := range c.start[1:] {
		for r0, r1 := f.right[0][c.first+j], f.right[1][c.first+j]; k < int(end); k++ {
			g[k] = left0[rows[k]]*r0 + left1[rows[k]]*r1
		}
	}
}
