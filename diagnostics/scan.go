package diagnostics

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	// batchColumns makes a batch two cache lines of each stored draw.
	batchColumns = 16
	// batchValues bounds a batch of long chains (8 MiB).
	batchValues = 1 << 20
	// valuesPerWorker is the least work that repays a goroutine and its buffers.
	valuesPerWorker = 1 << 15
)

// visitor is given the pooled draws of one column, and may overwrite them.
type visitor func(column int, draws []float64)

// source is a trace in memory or in a store.
type source interface {
	trace.Source
	priorSource
	Divergent() ([]int, error)
	// scan visits every column. Each of up to maxWorkers goroutines gets a visitor
	// of its own. Memory does not grow with the number of columns.
	scan(maxWorkers int, newVisitor func() visitor) error
}

type inMemory struct{ *trace.Trace }

func (tr inMemory) Divergent() ([]int, error) { return tr.Trace.Divergent(), nil }

func (tr inMemory) scan(maxWorkers int, newVisitor func() visitor) error {
	width, draws := tr.Width(), max(1, tr.Len())
	workers := max(1, min(maxWorkers, width, width*draws/valuesPerWorker))
	batch := max(1, min(batchColumns, width/workers, batchValues/draws))
	var claimed atomic.Int64
	work := func(int) {
		visit := newVisitor()
		columns := make([][]float64, batch)
		for j := range columns {
			columns[j] = make([]float64, tr.Len())
		}
		for {
			first := int(claimed.Add(int64(batch))) - batch
			if first >= width {
				return
			}
			columns = columns[:min(batch, width-first)]
			_ = tr.ReadColumns(columns, first) // fails only for sizes other than tr's own
			for j, column := range columns {
				visit(first+j, column)
			}
		}
	}
	together(workers, work)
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

// columnIndex finds the variable that a column of a trace belongs to.
type columnIndex struct {
	variables []trace.Variable
	ends      []int // one past each variable's last column
}

func newColumnIndex(variables []trace.Variable) columnIndex {
	index := columnIndex{variables: variables}
	end := 0
	for _, v := range index.variables {
		end += v.Size()
		index.ends = append(index.ends, end)
	}
	return index
}

func (x columnIndex) width() int {
	if len(x.ends) == 0 {
		return 0
	}
	return x.ends[len(x.ends)-1]
}

func (x columnIndex) owner(column int) int {
	k, _ := slices.BinarySearch(x.ends, column+1)
	return k
}

func (x columnIndex) role(column int) trace.Role { return x.variables[x.owner(column)].Role }

func (x columnIndex) isAngle(column int) bool { return x.variables[x.owner(column)].Angle }

func (x columnIndex) name(column int) string {
	k := x.owner(column)
	return x.variables[k].ElementName(column - x.ends[k] + x.variables[k].Size())
}
