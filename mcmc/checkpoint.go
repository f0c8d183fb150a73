package mcmc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/plain"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// checkpoint is a chain between two iterations.
type checkpoint struct {
	Status  status
	Sampler hmc.State // zero before the first iteration of a warm-up
}

// note is the part of a checkpoint that other chains read.
type note struct {
	Kernels string   `json:"kernels"`
	Arrival *arrival `json:"arrival"` // nil until the first warm-up has ended
}

// kernels names the arithmetic in use. Others give other last digits, and so other draws.
func kernels() string { return runtime.GOARCH + "/" + vec.Path() }

func decodeCheckpoint(stored store.Checkpoint) (c checkpoint, err error) {
	if len(stored.State) > 0 {
		err = plain.Unmarshal(stored.State, &c)
	}
	if errors.Is(err, plain.ErrOtherType) {
		return c, fmt.Errorf("%w: its checkpoints are from another version of Kurumi; finish it with that version", ErrMismatch)
	} else if s := c.Status; err != nil || s.Standing.Iterations < 0 || s.Work.Restarts < 0 {
		return c, fmt.Errorf("%w: a checkpoint cannot be read", store.ErrCorrupt)
	}
	return c, nil
}

// disk is the store of a run.
type disk struct {
	*store.Store
	abort   func() // stops the run
	closing sync.WaitGroup
	// last is the latest chain to have made its final commit. Its writer is still open.
	last atomic.Pointer[storedChain]
}

func (d *disk) readCheckpoint(chain int) (checkpoint, error) {
	stored, err := d.Checkpoint(chain)
	if err != nil {
		return checkpoint{}, err
	}
	return decodeCheckpoint(stored)
}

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

// hearNotes tells the jury of the warm-ups that have ended. A chain that runs alone hears of
// none until its own has, or it would run on while the others wait for their turn.
func (r *run) hearNotes(g *store.Group) {
	notes := notesOf(g)
	if r.alone() && notes[r.chains[0].index].Arrival == nil {
		return
	}
	for index, n := range notes {
		if n.Arrival != nil {
			r.jury.hear(index, *n.Arrival, nil)
		}
	}
}

func notesOf(g *store.Group) []note {
	notes := make([]note, g.NumChains())
	for index, text := range g.Notes() {
		_ = json.Unmarshal(text, &notes[index]) // A chain that has not begun has none.
	}
	return notes
}

// close ends every chain, and leaves any failure with it.
func (d *disk) close(chains []*chain) {
	for _, c := range chains {
		c.stored.endTurn(c, true, true)
	}
	d.closing.Wait()
	if last := d.last.Swap(nil); last != nil {
		last.closeErr = last.writer.Close()
	}
	for _, c := range chains {
		c.err = cmp.Or(c.err, c.stored.closeErr)
	}
}

// retire waits for a chain's final commit. The last writer that is sound stays open,
// to write the files that all chains share: one that has failed could not.
func (d *disk) retire(s *storedChain) {
	if s.writer.Wait() == nil {
		if s = d.last.Swap(s); s == nil {
			return
		}
	}
	if s.closeErr = s.writer.Release(); s.closeErr != nil {
		d.abort()
	}
}

// storedChain is a chain's link to the store. A nil one does nothing.
type storedChain struct {
	writer *store.Writer
	timer  *time.Timer // makes the next checkpoint due

	// state is the sampler's while the chain has no live one.
	state *hmc.State
	saved mark
	since time.Time // the last checkpoint

	closed   bool
	closeErr error
}

// mark tells two checkpoints of a chain apart.
type mark struct{ Draws, warmup, wanted int }

func (c *chain) mark() mark { return mark{c.Draws, c.Work.WarmupIterations, c.run.wanted} }

// takeOver makes the chain go on from its last checkpoint.
func (c *chain) takeOver(w *store.Writer) error {
	c.sink, c.stored = w, &storedChain{writer: w, since: time.Now()}
	c.stored.timer = time.AfterFunc(c.run.options.Store.CheckpointEvery, func() { c.due.Store(true) })
	last, err := decodeCheckpoint(w.Resumed())
	if err == nil && last.Status.Draws != w.Len() {
		err = fmt.Errorf("%w: chain %d has %d draws, but its checkpoint follows %d", store.ErrCorrupt, c.index, w.Len(), last.Status.Draws)
	}
	if c.status = last.Status; last.Sampler.Iterations > 0 {
		c.stored.state = &last.Sampler
	}
	c.stored.saved = c.mark()
	c.stored.saved.wanted = w.Resumed().Wanted
	return err
}

func (s *storedChain) takeState() (state *hmc.State) {
	if s != nil {
		state, s.state = s.state, nil
	}
	return state
}

// checkpoint starts a commit, unless there is nothing new.
func (s *storedChain) checkpoint(c *chain) error {
	if s.saved == c.mark() {
		return nil
	}
	now, n := checkpoint{Status: c.status}, note{Kernels: kernels()}
	if c.sampler != nil {
		now.Sampler = c.sampler.State()
	} else if s.state != nil {
		now.Sampler = *s.state
	}
	if c.Standing.Arrived || c.Work.Restarts > 0 {
		n.Arrival = &c.Standing.First
	}
	state, errState := plain.Marshal(&now)
	text, errNote := json.Marshal(n)
	if err := cmp.Or(errState, errNote); err != nil {
		return s.failed(c, err)
	}
	s.saved, s.since = c.mark(), time.Now()
	return s.failed(c, s.writer.Commit(store.Checkpoint{Wanted: c.run.wanted, Work: c.Work, Note: text, State: state, Final: s.closed}))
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
	if s.closed = over; sound && (over || time.Since(s.since) > c.run.options.Store.CheckpointEvery/4) {
		c.err = cmp.Or(c.err, s.checkpoint(c))
	}
	if over {
		s.timer.Stop()
		c.run.disk.closing.Go(func() { c.run.disk.retire(s) })
	}
}
