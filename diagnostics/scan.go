package diagnostics

import (
	"sync"
)

// valuesPerWorker is the least work that repays a goroutine and its buffers.
const valuesPerWorker = 1 << 15

// together calls work once for each worker, side by side.
func together(workers int, work func(worker int)) {
	var wg sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		wg.Go(func() { work(worker) })
	}
	work(0)
	wg.Wait()
}
