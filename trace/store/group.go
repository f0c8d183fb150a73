package store

import (
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Group is a set of chains in a store, with the draws that they had committed
// when it was opened. It is a [trace.Draws], and is safe for concurrent use.
type Group drawstore.Group

func (g *Group) inner() *drawstore.Group { return (*drawstore.Group)(g) }

// Variables describes the variables, in the order of their values in a draw.
func (g *Group) Variables() []trace.Variable { return g.inner().Variables() }

// Priors describes the top-level priors.
func (g *Group) Priors() []trace.Prior { return g.inner().Priors() }

// HasStats reports whether the draws came with sampler statistics.
func (g *Group) HasStats() bool { return g.inner().HasStats() }

// NumChains returns the number of chains, empty ones included.
func (g *Group) NumChains() int { return g.inner().NumChains() }

// Lengths returns the number of draws in each chain.
func (g *Group) Lengths() []int { return g.inner().Lengths() }

// Len returns the number of draws in all chains together.
func (g *Group) Len() int { return g.inner().Len() }

// Work returns what each chain cost to run.
func (g *Group) Work() []trace.Work { return g.inner().Work() }

// Incomplete reports whether some chain has fewer draws than are wanted, because
// the run has stopped early or is still going.
func (g *Group) Incomplete() bool { return g.inner().Incomplete() }

// Wanted returns the largest [Checkpoint.Wanted] of any chain.
func (g *Group) Wanted() int { return g.inner().Wanted() }

// Select returns the group with only the named variables, so that reading it
// touches no others.
func (g *Group) Select(variables ...string) (*Group, error) {
	group, err := g.inner().Select(variables...)
	return (*Group)(group), err
}

// Values returns the draws of a scalar or of one element, chain after chain.
// [trace.Column] says how elements are named.
func (g *Group) Values(name string) ([]float64, error) { return g.inner().Values(name) }

// LogPrior returns the log density of a top-level prior at each draw, with one
// slice for each chain.
func (g *Group) LogPrior(name string) ([][]float64, error) { return g.inner().LogPrior(name) }

// Stats returns the sampler's statistics for each draw of one chain, or
// [trace.ErrNoStats].
func (g *Group) Stats(chain int) ([]trace.Stats, error) { return g.inner().Stats(chain) }

// Divergent returns the places of the divergent draws in the slices that
// [Group.Values] returns.
func (g *Group) Divergent() ([]int, error) { return g.inner().Divergent() }

// EachDraw implements [trace.Source]. It holds one block of draws at a time.
func (g *Group) EachDraw(chain int, visit func(trace.Draw) error) error {
	return g.inner().EachDraw(chain, visit)
}

// EachColumn reads every element once, a batch at a time, and stops at visit's
// first error. draws[j] has the draws, chain after chain, of the element whose
// place in a draw is columns[j]. Both are good only during the call, and may be
// overwritten. A batch takes at most 32 MiB, unless one element needs more.
func (g *Group) EachColumn(visit func(columns []int, draws [][]float64) error) error {
	return g.inner().EachColumn(visit)
}

// ReadColumns implements [trace.Draws].
func (g *Group) ReadColumns(dst [][]float64, first int) error {
	return g.inner().ReadColumns(dst, first)
}

// ScanColumns implements [trace.Draws]. Long chains get fewer workers, since a visitor's
// own memory grows with the draws.
func (g *Group) ScanColumns(workers int, newVisitor func() trace.Visitor) error {
	return g.inner().ScanColumns(workers, newVisitor)
}

// Load reads the group into memory. It refuses one that would take over half of
// the machine's; [Group.Select] makes it smaller.
func (g *Group) Load() (*trace.Trace, error) { return g.inner().Load() }

// Verify reads every checkpoint and draw, and returns an error that names the first damaged file.
func (g *Group) Verify() error { return g.inner().Verify() }
