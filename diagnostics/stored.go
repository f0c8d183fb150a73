package diagnostics

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/memory"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// Stored is a trace on disk: a [store.Store], or a [store.Group] of one.
type Stored interface {
	trace.Source
	Len() int
	NumChains() int
	LogPrior(name string) ([][]float64, error)
	Divergent() ([]int, error)
	EachColumn(visit func(columns []int, draws [][]float64) error) error
}

var _ Stored = (*store.Store)(nil)

// SummarizeStore gives what [Summarize] would, but reads a few elements at a
// time. Beside the rows, it takes about 100 MB, or 300 bytes for each draw of
// one element if that is more. A damaged store is an error.
func SummarizeStore(s Stored) (Summary, error) {
	if err := checkStored(s); err != nil {
		return Summary{}, err
	}
	return summarize(onDisk{s})
}

// CheckStore is [Check] for a trace on disk. It gives the verdict on the draws
// apart from any failure to read them.
func CheckStore(s Stored) (verdict, err error) {
	if err := checkStored(s); err != nil {
		return nil, err
	}
	v, err := judge(onDisk{s}, nil, 1)
	return v.Err, err
}

const (
	// workerBytes is about what an analyser takes for each draw.
	workerBytes = 200
	// allWorkerBytes is shared by the analysers, if it is enough for one.
	allWorkerBytes = 64 << 20
)

func checkStored(s Stored) error {
	if s == nil || s == Stored((*store.Store)(nil)) {
		return errors.New("diagnostics: the store is nil")
	}
	width := newColumnIndex(s.Variables()).width()
	if err := memory.Check(workerBytes * (float64(s.Len()) + float64(width))); err != nil { // A row takes about as much.
		return fmt.Errorf("diagnostics: cannot judge %d draws of %d elements: %w", s.Len(), width, err)
	}
	return nil
}

type onDisk struct{ Stored }

func (s onDisk) scan(maxWorkers int, newVisitor func() visitor) error {
	visitors := make([]visitor, max(1, min(maxWorkers, allWorkerBytes/workerBytes/max(1, s.Len()))))
	return s.EachColumn(func(columns []int, draws [][]float64) error {
		var claimed atomic.Int64
		together(min(len(visitors), len(columns)), func(worker int) {
			if visitors[worker] == nil {
				visitors[worker] = newVisitor()
			}
			for j := claimed.Add(1) - 1; j < int64(len(columns)); j = claimed.Add(1) - 1 {
				visitors[worker](columns[j], draws[j])
			}
		})
		return nil
	})
}

func sourceOf(draws trace.Source) (source, error) {
	switch draws := draws.(type) {
	case *trace.Trace:
		return inMemory{draws}, nil
	case Stored:
		return onDisk{draws}, checkStored(draws)
	}
	return nil, errors.New("diagnostics: the draws are neither a trace nor a store")
}
