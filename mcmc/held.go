package mcmc

import (
	"context"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// Held is a run in memory that can still become a store. It serves package batch, whose
// small fits take less time to sample than a store's commits do.
type Held struct {
	Trace *trace.Trace
	run   *run
	model *model.Model
}

// Hold is like [Sample], but keeps the chains' last states. The result is nil if no chain began.
func Hold(ctx context.Context, m *model.Model, options Options) (*Held, error) {
	r, err := newRun(ctx, m, options)
	if err != nil {
		return nil, prefixed(err)
	}
	r.held = true
	tr, err := r.sampleInMemory()
	if tr == nil {
		return nil, prefixed(err)
	}
	return &Held{tr, r, m}, prefixed(err)
}

// Contents returns the arguments with which [store.Save] makes the store that [SampleTo]
// would have left. If a chain failed, or was stopped within an iteration, it is that of [Prepare].
func (h *Held) Contents() (_ trace.Source, _ store.Options, err error) {
	defer failure.Catch(&err)
	r := h.run
	contents, err := r.storeContents(h.model)
	if err != nil {
		return nil, contents, err
	}
	if slices.ContainsFunc(r.chains, func(c *chain) bool { return c.torn }) {
		empty, err := trace.NewRecorder(r.layout)
		if err != nil {
			return nil, contents, err
		}
		unbegun := drawstore.Checkpoint{Wanted: r.options.Draws}
		return drawstore.Resumable{Source: empty.Trace(), Checkpoints: slices.Repeat([]drawstore.Checkpoint{unbegun}, len(r.chains))}, contents, nil
	}
	posterior := drawstore.Resumable{Source: h.Trace}
	for _, c := range r.chains {
		last, err := c.encodeCheckpoint()
		if err != nil {
			return nil, contents, err
		}
		if c.mark() == (mark{wanted: r.wanted}) { // It has not begun, so any kind of processor may take it.
			last = drawstore.Checkpoint{Wanted: r.wanted}
		}
		posterior.Checkpoints = append(posterior.Checkpoints, last)
	}
	if r.options.KeepWarmup {
		groups := map[string]trace.Source{store.Warmup: h.warmup()}
		maps.Copy(groups, contents.Groups)
		contents.Groups = groups
	}
	return posterior, contents, nil
}

// warmup returns the draws of warm-up, of which no number is wanted.
func (h *Held) warmup() trace.Source {
	return drawstore.Resumable{Source: h.Trace.Warmup(), Checkpoints: make([]drawstore.Checkpoint, len(h.run.chains))}
}

// resumable reports whether the run keeps what it takes to go on after it is stopped.
func (r *run) resumable() bool { return r.disk != nil || r.held }
