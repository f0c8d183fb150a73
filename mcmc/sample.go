package mcmc

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Sample draws from the posterior of m.
//
// A mistake in the model or the options gives no draws. Any later error comes
// with the draws made so far: a chain that fails leaves the others to finish,
// and cancelling ctx stops them all within a gradient. The error then matches
// the context's, and the trace is marked incomplete.
func Sample(ctx context.Context, m *model.Model, options Options) (*trace.Trace, error) {
	tr, err := sample(ctx, m, options)
	return tr, prefixed(err)
}

// SampleFunc is like [Sample] for a bare log density over dim numbers, which the
// trace holds as the vector "x". f returns the log density at x and stores its
// gradient. It is called from several goroutines at once, and must not keep
// either slice.
func SampleFunc(ctx context.Context, dim int, f func(x, gradient []float64) float64, options Options) (*trace.Trace, error) {
	return Sample(ctx, model.FromFunc("x", dim, f), options)
}

func sample(ctx context.Context, m *model.Model, options Options) (*trace.Trace, error) {
	r, err := newRun(ctx, m, options)
	if err != nil {
		return nil, err
	}
	return r.sampleInMemory()
}

func (r *run) sampleInMemory() (_ *trace.Trace, err error) {
	if err := r.fitMemory(); err != nil {
		return nil, err
	}
	if r.recorder, err = trace.NewRecorder(r.layout); err != nil {
		return nil, err
	}
	for index := range r.options.Chains {
		c := r.addChain(index)
		c.sink = r.recorder.Chain(index)
		if r.options.KeepWarmup {
			c.warmupSink = r.recorder.Warmup().Chain(index)
		}
	}
	failure := r.sample()
	for _, c := range r.chains {
		r.recorder.Chain(c.index).SetWork(c.Work)
	}
	r.recorder.Want(r.wanted)
	tr := r.recorder.Trace()
	if failure != nil {
		return tr, failure
	}
	return tr, r.conclude(tr)
}

// fitMemory refuses draws that cannot be held, and keeps a stopping rule from
// going on past them.
func (r *run) fitMemory() error {
	perDraw := float64(r.layout.DrawBytes()) * float64(r.options.Chains)
	warmup := 0.0
	if r.options.KeepWarmup {
		warmup = float64(cmp.Or(r.options.Warmup, retunedWarmup))
	}
	limit := float64(r.options.MemoryLimit)
	if limit == 0 {
		if perDraw*(warmup+float64(r.ceiling)) <= memory.Ample {
			return nil
		}
		limit = float64(memory.Limit())
	}
	if needed := perDraw * (warmup + float64(r.options.Draws)); needed > limit {
		return fmt.Errorf("%w: %d chains of %d draws need %s, and the limit is %s; "+
			"stream them to disk with mcmc.SampleTo, take fewer, or raise MemoryLimit",
			ErrTooLarge, r.options.Chains, r.options.Draws, memory.Format(needed), memory.Format(limit))
	}
	if most := limit/perDraw - warmup; most < float64(r.ceiling) {
		r.ceiling, r.beyondCeiling = int(most), "memory holds no more, so use mcmc.SampleTo"
		r.goal = min(r.goal, r.ceiling)
	}
	return nil
}
