package tape

import (
	"sync"
	"sync/atomic"
)

// crew is a set of goroutines that share the chunks of a loop with the caller.
type crew struct {
	helpers int
	wake    chan struct{}
	busy    sync.WaitGroup

	chunks   []chunk
	next     atomic.Int64
	panicked atomic.Pointer[any]
}

// SetWorkers lets long loops use up to n goroutines, the caller's included,
// until stop is called. Results do not depend on n.
func (e *Evaluator) SetWorkers(n int) (stop func()) {
	most := 0
	for _, b := range e.blocks {
		most = max(most, len(b.chunks))
	}
	if n = min(n, most); n < 2 {
		return func() {}
	}
	c := &crew{helpers: n - 1, wake: make(chan struct{}, n)}
	var running sync.WaitGroup
	for range c.helpers {
		running.Go(func() {
			for range c.wake {
				c.work()
			}
		})
	}
	e.crew = c
	return sync.OnceFunc(func() {
		e.crew = nil
		close(c.wake)
		running.Wait()
	})
}

func (c *crew) run(chunks []chunk) {
	c.chunks = chunks
	c.next.Store(0)
	helpers := min(c.helpers, len(chunks)-1)
	c.busy.Add(helpers + 1)
	for range helpers {
		c.wake <- struct{}{}
	}
	c.work()
	c.busy.Wait()
	if cause := c.panicked.Swap(nil); cause != nil {
		panic(*cause)
	}
}

// work takes chunks until none is left. A panic in a user's function is kept
// for the caller, who can recover from it.
func (c *crew) work() {
	defer func() {
		if cause := recover(); cause != nil {
			kept := cause
			c.panicked.Store(&kept)
		}
		c.busy.Done()
	}()
	for i := c.next.Add(1); int(i) <= len(c.chunks); i = c.next.Add(1) {
		c.chunks[i-1].run()
	}
}
