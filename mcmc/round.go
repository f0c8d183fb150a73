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
	r.round(draws)
	return !slices.ContainsFunc(r.chains, func(c *chain) bool { return c.err != nil || c.short(draws) })
}

// A pool shares the workers among the chains, until each has had its turn.
type pool struct {
	run   *run
	draws int

	mu      sync.Mutex
	queue   []*chain
	workers int
	over    chan struct{}
}

// round gives a turn to each chain that is short of so many draws, and reports
// whether there was any. It returns once all turns have ended.
func (r *run) round(draws int) bool {
	p := &pool{run: r, draws: draws, over: make(chan struct{})}
	for _, c := range r.chains {
		if c.err == nil && c.short(draws) {
			p.queue = append(p.queue, c)
		}
	}
	if len(p.queue) == 0 || r.ctx.Err() != nil {
		return false
	}
	if r.options.Workers > 1 { // The slowest go first, so that the workers end together.
		slices.SortStableFunc(p.queue, func(a, b *chain) int { return cmp.Compare(b.pace, a.pace) })
	}
	p.mu.Lock()
	p.hire()
	p.mu.Unlock()

	select {
	case <-p.over:
	case <-r.ctx.Done():
		if r.resumable() {
			select {
			case <-p.over:
			case <-time.After(grace):
			}
		}
		r.interrupt.Store(true)
		<-p.over
	}
	return true
}

// grace lets the chains of a stopped run finish their iterations, since only
// between two can they be checkpointed.
const grace = 250 * time.Millisecond

// hire gives each free worker the next chain in the queue.
func (p *pool) hire() {
	for ; len(p.queue) > 0 && p.workers < p.run.options.Workers; p.queue = p.queue[1:] {
		p.workers++
		go p.turn(p.queue[0])
	}
	if p.workers == 0 {
		close(p.over)
	}
}

func (p *pool) turn(c *chain) {
	err := errExited // It stays so only after runtime.Goexit.
	defer func() {
		c.endTurn(err)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.workers--
		p.hire()
	}()
	err = c.advance(p.draws)
}
