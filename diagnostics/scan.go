package diagnostics

import (
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	// valuesPerWorker is the least work that repays a goroutine and its buffers.
	valuesPerWorker = 1 << 15
	// analyserBytes is about what an analyser takes for each draw, and a row for each element.
	analyserBytes = 200
)

// checkReadable refuses draws that are nil, or too many to analyse.
func checkReadable(from trace.Draws) error {
	if draws.IsNil(from) {
		return failure.Errorf("diagnostics", "the draws are nil")
	}
	width := draws.NewColumns(from.Variables()).Width()
	if err := memory.Check(analyserBytes * (float64(from.Len()) + float64(width))); err != nil {
		return failure.Errorf("diagnostics", "cannot judge %d draws of %d elements: %w", from.Len(), width, err)
	}
	return nil
}

// together calls work once for each worker, side by side.
func together(workers int, work func(worker int)) {
	var wg sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		wg.Go(func() { work(worker) })
	}
	work(0)
	wg.Wait()
}
