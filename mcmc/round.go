package mcmc

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// reach takes every chain that can get there to so many draws, and reports
// whether all did.
func (r *run) reach(draws int) bool {
	if r.ctx.Err() == nil {
		r.round(draws)
	}
	return !slices.ContainsFunc(r.chains, func(c *chain) bool { return c.err != nil || c.Draws < draws || c.awaitsRuling() })
}

// A round shares the workers among the chains, until none can go on.
type round struct {
	run   *run
	draws int

	mu      sync.Mutex
	queue   []*chain
	held    []*chain // until the jury has heard every chain
	workers int
	over    chan struct{}
}

// round returns once all turns have ended.
func (r *run) round(draws int) {
	o := &round{run: r, draws: draws, over: make(chan struct{})}
	for _, c := range r.chains {
		if c.canAdvance(draws) {
			o.queue = append(o.queue, c)
		} else {
			o.held = append(o.held, c)
		}
	}
	if len(o.queue) == 0 {
		return
	}
	o.mu.Lock()
	o.hire()
	o.mu.Unlock()

	select {
	case <-o.over:
	case <-r.ctx.Done():
		if r.disk != nil {
			select {
			case <-o.over:
			case <-time.After(grace):
			}
		}
		r.interrupt.Store(true)
		<-o.over
	}
}

// grace lets the chains of a stopped run finish their iterations, since only
// between two can they be checkpointed.
const grace = 250 * time.Millisecond

// hire gives each free worker the next chain in the queue.
func (o *round) hire() {
	for ; len(o.queue) > 0 && o.workers < o.run.options.Workers; o.queue = o.queue[1:] {
		o.workers++
		go o.turn(o.queue[0])
	}
	if o.workers == 0 {
		close(o.over)
	}
}

func (o *round) turn(c *chain) {
	err := errExited // It stays so only after runtime.Goexit.
	defer func() {
		c.endTurn(err)
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.workers--; c.awaitsRuling() {
			o.held = append(o.held, c)
		}
		if o.run.jury.ready.Load() && o.run.ctx.Err() == nil {
			o.release()
		}
		o.hire()
	}()
	err = c.advance(o.draws)
}

// release queues the chains that waited on the jury. The slowest go first, so
// that the workers end together.
func (o *round) release() {
	held := slices.DeleteFunc(o.held, func(c *chain) bool { return !c.canAdvance(o.draws) })
	slices.SortFunc(held, func(a, b *chain) int { return cmp.Or(cmp.Compare(b.pace, a.pace), a.index-b.index) })
	o.queue, o.held = append(o.queue, held...), nil
}
