package trace

// Source is a set of chains that can be read draw by draw: a [Trace] in memory,
// or a store on disk.
type Source interface {
	Variables() []Variable
	Priors() []Prior
	Lengths() []int
	Work() []Work
	Incomplete() bool
	HasStats() bool
	Stats(chain int) ([]Stats, error)
	// EachDraw calls visit with each draw of a chain, in order, and stops at its
	// first error. The draw's slices are good only during the call.
	EachDraw(chain int, visit func(Draw) error) error
}

// Draw is all that is kept of one iteration.
type Draw struct {
	Values    []float64 // the elements of every variable
	LogPriors []float64 // one for each top-level prior
	Stats     Stats     // zero unless the source has statistics
}

// EachDraw implements [Source].
func (t *Trace) EachDraw(chain int, visit func(Draw) error) error {
	err := t.checkChain(chain)
	if err != nil {
		return err
	}
	row := make([]float64, t.stride)
	draw := Draw{Values: row[:t.width:t.width], LogPriors: row[t.width:]}
	t.visit(chain, func(_ int, b *block, at int) bool {
		copy(row, b.rows[at*t.stride:])
		if t.hasStats {
			draw.Stats = b.stats[at]
		}
		err = visit(draw)
		return err == nil
	})
	return err
}
