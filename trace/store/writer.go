package store

import (
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Checkpoint is what a chain commits together with its draws.
type Checkpoint struct {
	// Wanted is the number of draws that every chain needs for the group to be complete.
	Wanted int
	// Work is what the chain has cost so far.
	Work trace.Work
	// Final says that the writer is about to close. Zarr readers then see the commit
	// only once the group's last writer has, which saves two waits for the disk.
	Final bool
}

// Writer adds draws to one chain. It is for one goroutine at a time.
//
// It writes in the background, and holds at most two blocks of 8 MiB, or two
// draws if those are larger. A failed write is returned by a later call, and by
// every call after that; the store keeps the last commit that succeeded.
type Writer drawstore.Writer

func (w *Writer) inner() *drawstore.Writer { return (*drawstore.Writer)(w) }

// Writer takes over a chain at its last commit. From then on any earlier writer,
// in any process, can change nothing and gets [ErrTakenOver].
func (g *Group) Writer(chain int) (*Writer, error) {
	w, err := g.inner().Writer(chain)
	return (*Writer)(w), err
}

// Len returns the number of draws in the chain, committed or not.
func (w *Writer) Len() int { return w.inner().Len() }

// Append adds a draw, as [trace.ChainRecorder.Append] does. Readers see it, and
// a crash spares it, once it is committed.
func (w *Writer) Append(values, logPriors []float64, stats trace.Stats) error {
	return w.inner().Append(values, logPriors, stats)
}

// Commit makes the draws so far and the checkpoint permanent, all or nothing. It waits
// only for an earlier write; [Writer.Wait] waits for this one.
func (w *Writer) Commit(c Checkpoint) error {
	return w.inner().Commit(drawstore.Checkpoint{Wanted: c.Wanted, Work: c.Work, Final: c.Final})
}

// Wait returns once everything that was committed is on disk, or has failed.
func (w *Writer) Wait() error { return w.inner().Wait() }

// Close waits for the last commit and gives up the chain. Draws that were not
// committed are dropped.
func (w *Writer) Close() error { return w.inner().Close() }
