package drawstore

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Checkpoint is what a chain commits together with its draws.
type Checkpoint struct {
	// Wanted is the number of draws that every chain needs for the group to be complete.
	Wanted int
	Work   trace.Work
	// Note is a few bytes for other chains and readers to see.
	Note []byte
	// State is all that the chain needs to go on. It is read only when asked for.
	State []byte
	// Final says that the writer is about to close. Zarr readers then see the commit
	// only once the group's last writer has, which saves two waits for the disk.
	Final bool
}

func (m *manifest) checkpoint(state []byte) Checkpoint {
	return Checkpoint{Wanted: m.Wanted, Work: trace.Work(m.Work), Note: m.Note, State: state}
}

// Checkpoint reads a chain's latest checkpoint, and leaves its writer alone.
func (g *Group) Checkpoint(chain int) (Checkpoint, error) {
	if err := g.checkChain(chain); err != nil {
		return Checkpoint{}, err
	}
	var state []byte
	m, err := g.readManifest(chain, &state)
	if err != nil {
		return Checkpoint{}, prefixed(err)
	}
	return m.checkpoint(state), nil
}

// Writer adds draws to one chain. It is for one goroutine at a time.
//
// It writes in the background, and holds at most two blocks of 8 MiB, or two
// draws if those are larger. A failed write is returned by a later call, and by
// every call after that; the store keeps the last commit that succeeded.
type Writer struct {
	group    *Group
	chain    int
	stage    *durable.Stage
	resumed  Checkpoint
	open     bool
	readOnly error // if set, there is no stage

	draws  int
	block  []byte // the one being filled
	handed int    // draws handed to the background
	// committing is set if the latest write has a checkpoint.
	committing bool

	// These belong to the background until done is closed.
	done      chan struct{}
	spare     []byte
	committed int // draws
	checksums []byte
	pending   []durable.Pending // chunks that wait for the next commit
	err       error
}

var errClosed = failure.Errorf("store", "the writer is not open")

// Writer takes over a chain at its last commit. In a store that is read-only, it
// fails only once it is given something to write.
func (g *Group) Writer(chain int) (*Writer, error) {
	if err := g.checkChain(chain); err != nil {
		return nil, err
	}
	if err := g.checkCurrent(); err != nil {
		return nil, prefixed(err)
	}
	stage, err := durable.TakeOver(g.root.record(g.name), ".writing-"+manifestFile(chain)+"-")
	w := &Writer{group: g, chain: chain, stage: stage, open: true}
	if durable.IsReadOnly(err) { // A chain that has nothing to add may still go through its steps.
		w.readOnly = failure.Errorf("store", "cannot write to %s: %w", g.root.path, cmp.Or(errors.Unwrap(err), err))
	} else if err != nil {
		return nil, prefixed(err)
	}
	if err := w.resume(); err != nil {
		return nil, errors.Join(prefixed(err), w.Release())
	}
	return w, nil
}

// refusal says why the writer can add nothing, if that is so.
func (w *Writer) refusal() error {
	if w == nil || !w.open {
		return errClosed
	}
	return w.readOnly
}

// checkCurrent makes sure that the group has not been replaced since it was opened.
func (g *Group) checkCurrent() error {
	records := map[string]any{g.root.record(headerFile): g.root.header, g.root.record(g.name, layoutFile): g.schema.layoutRecord}
	for path, record := range records {
		content, err := durable.Read(path, maxRecordBytes)
		if err != nil {
			return needed(path, err)
		}
		if !bytes.Equal(content, seal(filepath.Base(path), record)) {
			return fmt.Errorf("%s has changed since it was opened", path)
		}
	}
	return nil
}

func (w *Writer) resume() error {
	var state []byte
	m, err := w.group.readManifest(w.chain, &state)
	if err != nil {
		return err
	}
	w.resumed = m.checkpoint(state)
	w.draws, w.handed, w.committed, w.checksums = m.Draws, m.Draws, m.Draws, m.Checksums
	s := w.group.schema
	if m.Draws%s.BlockDraws == 0 {
		return nil
	}
	w.block = s.newBlock()
	return w.group.readBlock(w.block, s.arrays, &m, w.chain, m.Draws/s.BlockDraws)
}

// Resumed returns the checkpoint at which the writer took over.
func (w *Writer) Resumed() Checkpoint { return w.resumed }

// Len returns the number of draws in the chain, committed or not.
func (w *Writer) Len() int { return w.draws }

// Append adds a draw, as [trace.ChainRecorder.Append] does.
func (w *Writer) Append(values, logPriors []float64, stats trace.Stats) error {
	if err := w.refusal(); err != nil {
		return err
	}
	s := w.group.schema
	if w.done == nil && w.err != nil {
		return w.err
	}
	if w.block == nil {
		w.block = s.newBlock()
	}
	i := w.draws % s.BlockDraws
	if err := s.putDraw(w.block, i, values, logPriors, &stats); err != nil {
		return failure.Errorf("store", "draw %d %w", w.draws, err)
	}
	if w.draws++; i+1 == s.BlockDraws {
		return w.start(nil)
	}
	return nil
}

// Commit makes the draws so far and the checkpoint permanent, all or nothing.
// It waits only while [Writer.Busy]; [Writer.Wait] waits for this commit. The
// checkpoint's slices must not change until then.
func (w *Writer) Commit(c Checkpoint) error {
	if err := w.refusal(); err != nil {
		return err
	}
	return w.start(&c)
}

// Rewind discards all the chain's draws and commits a checkpoint, whose count of
// restarts must have risen. It waits for the disk, since no chunk may be replaced
// while a manifest or Zarr's metadata still describes it.
func (w *Writer) Rewind(c Checkpoint) error {
	if err := w.refusal(); err != nil {
		return err
	}
	if err := w.Wait(); err != nil {
		return err
	}
	w.draws, w.handed = 0, 0
	w.checksums, w.pending = nil, nil
	c.Final = true
	w.err = prefixed(w.write(0, false, &c))
	if w.err == nil {
		w.err = prefixed(w.group.root.publish(w.stage, w.group, true))
	}
	return w.err
}

// Busy reports whether a commit would have to wait for an earlier write. It never
// does just after a draw that fills a block, however slow the disk.
func (w *Writer) Busy() bool {
	select {
	case <-w.done:
		return false
	default:
		return w.done != nil && !w.canQueue()
	}
}

// canQueue reports whether a commit can follow the write under way, because that
// is of a full block which holds the latest draw.
func (w *Writer) canQueue() bool { return w.done != nil && !w.committing && w.draws == w.handed }

// Wait returns once everything that was committed is on disk, or has failed.
func (w *Writer) Wait() error {
	if w.done != nil {
		<-w.done
		w.done = nil
	}
	return w.err
}

// Close waits for the last commit and gives up the chain.
func (w *Writer) Close() error { return w.close(true) }

// Release is [Writer.Close] for a writer that is not the last of its group to
// close. It leaves Zarr's metadata to that one, which saves rewriting it.
func (w *Writer) Release() error { return w.close(false) }

func (w *Writer) close(last bool) error {
	if w == nil || !w.open {
		return errClosed
	}
	w.open = false
	if w.readOnly != nil {
		return nil
	}
	if w.Wait() == nil && last {
		w.err = prefixed(w.group.root.publish(w.stage, w.group, true))
	}
	err := cmp.Or(w.err, prefixed(w.stage.Close()))
	w.group.schema.freeBlocks(w.block, w.spare)
	w.stage, w.block, w.spare, w.pending = nil, nil, nil, nil
	return err
}
