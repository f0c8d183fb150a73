package mcmc

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// disk is the store of a run.
type disk struct {
	*store.Store
	abort   func() // stops the run
	closing sync.WaitGroup
	// last is the latest chain to have made its final commit. Its writer is still open.
	last atomic.Pointer[storedChain]
}

// inner gives a group's checkpoints, which package store does not show.
func inner(g *store.Group) *drawstore.Group { return (*drawstore.Group)(g) }

// flush commits every chain, and returns the posterior as it then is.
func (d *disk) flush(chains []*chain) (*store.Group, error) {
	d.closing.Wait()
	var err error
	for _, c := range chains {
		if !c.stored.closed {
			err = cmp.Or(err, c.stored.checkpoint(c))
		}
	}
	for _, c := range chains {
		err = cmp.Or(err, c.stored.writer.Wait())
	}
	if err != nil {
		return nil, err
	}
	return d.OpenGroup(store.Posterior)
}

// close ends every chain, and leaves any failure with it.
func (d *disk) close(chains []*chain) {
	for _, c := range chains {
		c.stored.endTurn(c, true, true)
	}
	d.closing.Wait()
	if last := d.last.Swap(nil); last != nil {
		last.closeErr = cmp.Or(last.closeErr, last.writer.Close())
	}
	for _, c := range chains {
		c.err = cmp.Or(c.err, c.stored.closeErr)
	}
}

// retire waits for a chain's final commit. The last writer that is sound stays open,
// to write the files that all chains share: one that has failed could not.
func (d *disk) retire(s *storedChain) {
	if s.warmup != nil {
		s.closeErr = s.warmup.Close()
	}
	if s.writer.Wait() == nil {
		if s = d.last.Swap(s); s == nil {
			return
		}
	}
	s.closeErr = cmp.Or(s.writer.Release(), s.closeErr)
	if s.closeErr != nil {
		d.abort()
	}
}

// storedChain is a chain's link to the store. A nil one does nothing.
type storedChain struct {
	writer *drawstore.Writer
	warmup *drawstore.Writer // nil unless warm-up is kept
	timer  *time.Timer       // makes the next checkpoint due

	saved mark
	since time.Time // the last checkpoint

	closed   bool
	closeErr error
}

// mark tells two checkpoints of a chain apart.
type mark struct {
	draws, warmup, warmupDraws, wanted int
	plan                               plan
}

func (c *chain) mark() mark {
	return mark{c.Attempt.Draws, c.Work.WarmupIterations, c.WarmupDraws, c.run.wanted, c.Plan}
}

// takeOver makes the chain go on from its last checkpoint.
func (c *chain) takeOver(w *drawstore.Writer, warmup *store.Group) error {
	c.sink = w
	c.stored = &storedChain{writer: w, since: time.Now()}
	c.stored.timer = time.AfterFunc(c.run.options.Store.CheckpointEvery, func() { c.due.Store(true) })
	last, err := decodeCheckpoint(w.Resumed(), w.Len())
	if err != nil {
		return err
	}
	if draws := last.Status.Attempt.Draws; draws != w.Len() {
		return fmt.Errorf("%w: chain %d has %d draws, but its checkpoint follows %d", store.ErrCorrupt, c.index, w.Len(), draws)
	}
	c.status = last.Status
	c.saved = []byte(last.Sampler)
	c.stored.saved = c.mark()
	c.stored.saved.wanted = w.Resumed().Wanted
	if warmup == nil {
		return nil
	}
	c.stored.warmup, err = inner(warmup).Writer(c.index)
	c.warmupSink = c.stored.warmup
	return err
}

// hasWarmupDraw reports whether the store has so many draws of warm-up. They are
// committed before the checkpoint, so after a crash they can be ahead of it.
func (s *storedChain) hasWarmupDraw(count int) bool { return s != nil && s.warmup.Len() >= count }

// checkpoint starts a commit, unless there is nothing new.
func (s *storedChain) checkpoint(c *chain) error {
	if s.saved == c.mark() {
		return nil
	}
	return s.commit(c, s.writer.Commit)
}

// rewind discards the chain's draws.
func (s *storedChain) rewind(c *chain) error { return s.commit(c, s.writer.Rewind) }

func (s *storedChain) commit(c *chain, write func(drawstore.Checkpoint) error) error {
	now, err := c.encodeCheckpoint()
	if err == nil && c.WarmupDraws > s.saved.warmupDraws {
		err = cmp.Or(s.warmup.Commit(drawstore.Checkpoint{Final: true}), s.warmup.Wait())
	}
	if err != nil {
		return s.failed(c, err)
	}
	s.saved = c.mark()
	s.since = time.Now()
	now.Final = s.closed
	return s.failed(c, write(now))
}

// checkpointIfIdle never makes the chain wait for the disk: while that is busy, the checkpoint
// stays due, at most until a block is full.
// A state so large that it is slow to copy is saved less often.
func (s *storedChain) checkpointIfIdle(c *chain) error {
	if s.writer.Busy() {
		return nil
	}
	c.due.Store(false)
	began := time.Now()
	err := s.checkpoint(c)
	s.timer.Reset(max(c.run.options.Store.CheckpointEvery, 20*time.Since(began)))
	return err
}

// failed stops the whole run after a failure of the store, which every chain
// would soon meet.
func (s *storedChain) failed(c *chain, err error) error {
	if s != nil && err != nil {
		c.run.disk.abort()
	}
	return err
}

// endTurn checkpoints a sound chain that is over, or that has done a fair amount
// and may have long to wait.
func (s *storedChain) endTurn(c *chain, sound, over bool) {
	if s.closed {
		return
	}
	s.closed = over
	if sound && (over || time.Since(s.since) > c.run.options.Store.CheckpointEvery/4) {
		c.err = cmp.Or(c.err, s.checkpoint(c))
	}
	if over {
		s.timer.Stop()
		c.run.disk.closing.Go(func() { c.run.disk.retire(s) })
	}
}
