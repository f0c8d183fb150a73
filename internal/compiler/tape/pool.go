package tape

import (
	"sync"
	"sync/atomic"
)

// workerPool is a set of goroutines that share the chunks of a loop with the caller.
type workerPool struct {
	workers int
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
	n = min(n, most)
	if n < 2 {
		return func() {}
	}
	p := &workerPool{workers: n - 1, wake: make(chan struct{}, n)}
	var running sync.WaitGroup
	for range p.workers {
		running.Go(func() {
			for range p.wake {
				p.work()
			}
		})
	}
	e.pool = p
	return sync.OnceFunc(func() {
		e.pool = nil
		close(p.wake)
		running.Wait()
	})
}

func (p *workerPool) run(chunks []chunk) {
	p.chunks = chunks
	p.next.Store(0)
	workers := min(p.workers, len(chunks)-1)
	p.busy.Add(workers + 1)
	for range workers {
		p.wake <- struct{}{}
	}
	p.work()
	p.busy.Wait()
	cause := p.panicked.Swap(nil)
	if cause != nil {
		panic(*cause)
	}
}

// work takes chunks until none is left. A panic in a user's function is kept
// for the caller, who can recover from it.
func (p *workerPool) work() {
	defer func() {
		if cause := recover(); cause != nil {
			kept := cause
			p.panicked.Store(&kept)
		}
		p.busy.Done()
	}()
	for i := p.next.Add(1); int(i) <= len(p.chunks); i = p.next.Add(1) {
		p.chunks[i-1].run()
	}
}
