package trace

import (
	"sync"
	"sync/atomic"
)

const (
	// batchColumns makes a batch two cache lines of each stored draw.
	batchColumns = 16
	// batchValues bounds a batch of long chains (8 MiB).
	batchValues = 1 << 20
	// valuesPerWorker is the least work that repays a goroutine and its buffers.
	valuesPerWorker = 1 << 15
)

// ScanColumns implements [Draws].
func (t *Trace) ScanColumns(workers int, newVisitor func() Visitor) error {
	width, draws := t.Width(), max(1, t.Len())
	workers = max(1, min(workers, width, width*draws/valuesPerWorker))
	batch := max(1, min(batchColumns, width/workers, batchValues/draws))
	var claimed atomic.Int64
	work := func() {
		visit := newVisitor()
		columns := make([][]float64, batch)
		for j := range columns {
			columns[j] = make([]float64, t.Len())
		}
		for {
			first := int(claimed.Add(int64(batch))) - batch
			if first >= width {
				return
			}
			columns = columns[:min(batch, width-first)]
			t.transpose(columns, first)
			for j, column := range columns {
				visit(first+j, column)
			}
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return nil
}
