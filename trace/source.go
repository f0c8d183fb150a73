package trace

// Draws is a set of chains that can be read by draw or by element: a [Trace] in memory, or a
// store on disk. Summaries, checks, plots and reports take either.
//
// A column is an element's place in a draw; [Column] finds it by name.
type Draws interface {
	Source
	// Len returns the number of draws in all chains together.
	Len() int
	NumChains() int
	// Values returns the draws of a scalar or of one element, chain after chain.
	Values(name string) ([]float64, error)
	// LogPrior returns the log density of a top-level prior at each draw, by chain.
	LogPrior(name string) ([][]float64, error)
	// ReadColumns fills dst[j], which has room for every draw, with column first+j.
	ReadColumns(dst [][]float64, first int) error
	// ScanColumns visits every column once, in the order that is quickest to read. Each of up
	// to so many workers has a visitor of its own. Memory does not grow with the columns.
	ScanColumns(workers int, newVisitor func() Visitor) error
}

// A Visitor is given the draws of one column, chain after chain, and may overwrite them.
type Visitor = func(column int, draws []float64)

// Source is the part of [Draws] that reads draw by draw. Draws that are computed as
// they are read, as predictions are, have only this.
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
	row := make([]float64, t.width+len(t.priors))
	draw := Draw{Values: row[:t.width:t.width], LogPriors: row[t.width:]}
	t.visit(chain, func(_ int, b *block, at int) bool {
		b.packing.unpack(draw.Values, b.values(at), 0)
		copy(draw.LogPriors, b.logPriors(at))
		if t.hasStats {
			draw.Stats = b.stats[at]
		}
		err = visit(draw)
		return err == nil
	})
	return err
}
