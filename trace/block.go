package trace

// block holds consecutive draws of one chain, up to the first of the next block. Recorded rows
// never move or change, so traces share them.
type block struct {
	first   int
	packing *packing
	// A row has the slots of the packing, and then the log priors.
	slots, stride int
	rows          []float64
	stats         []Stats
}

func (b *block) values(at int) []float64    { return b.rows[at*b.stride:][:b.slots] }
func (b *block) logPriors(at int) []float64 { return b.rows[at*b.stride:][b.slots:b.stride] }

// A span is some draws of a block: those at at, at + step, and so on.
type span struct {
	*block
	at, step, draws int
}

// spans yields the draws of a chain, block by block.
func (c *chain) spans(yield func(span) bool) {
	next, left := c.first, c.draws
	for k := 0; left > 0; k++ {
		draws := left
		if k+1 < len(c.blocks) {
			draws = min(left, (c.blocks[k+1].first-next+c.step-1)/c.step)
		}
		if draws <= 0 {
			continue
		}
		if !yield(span{&c.blocks[k], next - c.blocks[k].first, c.step, draws}) {
			return
		}
		next += draws * c.step
		left -= draws
	}
}

// transpose copies column first+j into dst[j], from its element done on. It takes rows eight at a
// time, so that it writes whole cache lines and the processor waits for eight distant rows at once.
func (s span) transpose(dst [][]float64, done, first int) {
	gap := s.step * s.stride
	for i := 0; i < s.draws; i += 8 {
		rows := s.rows[s.at*s.stride+i*gap:]
		for j, column := range dst {
			in, out := rows[s.packing.slot(first+j):], column[done+i:done+s.draws]
			if len(out) < 8 {
				for k := range out {
					out[k] = in[k*gap]
				}
				continue
			}
			out[0], out[1], out[2], out[3] = in[0], in[gap], in[2*gap], in[3*gap]
			out[4], out[5], out[6], out[7] = in[4*gap], in[5*gap], in[6*gap], in[7*gap]
		}
	}
}
