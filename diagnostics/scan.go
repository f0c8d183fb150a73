package diagnostics

import (
	"slices"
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
	width := newColumnIndex(from.Variables()).width()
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
