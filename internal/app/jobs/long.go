package jobs

import (
	"cmp"
	"context"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// A Turn is how a call of [Job.Advance] ended.
type Turn int

const (
	// ChainWaits means that the chain needs the others. Advance all that are not done, and repeat.
	ChainWaits Turn = iota
	// ChainDone means that the chain has all its draws.
	ChainDone
	// FitOver means that no chain need be advanced any more, as when one has failed.
	FitOver
)

// Advance runs one chain of a long fit from its checkpoint, on one core.
func (j *Job) Advance(ctx context.Context, number, chain int) (Turn, error) {
	f, err := j.numbered(number)
	if err != nil {
		return 0, j.explain(err)
	}
	if count, err := f.stored(); err != nil || count.Done > 0 || f.makeModel() != nil {
		return FitOver, j.explain(err)
	}
	if err := j.checkCurrent(); err != nil { // The model may have taken long to build.
		return 0, j.explain(err)
	}
	switch done, err := mcmc.Advance(ctx, f.model, f.storePath(), chain, f.options); {
	case isSystems(err), err != nil && ctx.Err() != nil:
		return 0, j.explain(err)
	case err != nil: // Finish meets the same failure, and records it.
		return FitOver, nil
	case done:
		return ChainDone, nil
	}
	return ChainWaits, nil
}

// Finish does what is left of a long fit, stores its result, and counts it.
func (j *Job) Finish(ctx context.Context, number int) (Progress, error) {
	count, err := j.finish(ctx, number, 1)
	return count, j.explain(err)
}

func (j *Job) finish(ctx context.Context, number, cores int) (count Progress, err error) {
	f, err := j.numbered(number)
	if err != nil {
		return count, err
	}
	if count, err = f.stored(); err != nil || count.Done > 0 {
		return count, err
	}
	var r record
	f.options.Workers = cores
	if mistake := f.build(); mistake != nil {
		r = f.failure(mistake)
	} else if r, err = f.onDisk(ctx, f.options); err != nil {
		return count, err
	}
	if count, err = f.stored(); err != nil || count.Done > 0 { // Another process was quicker, and may have taken the store away.
		return count, err
	}
	stage, err := j.newStage()
	if err != nil {
		return count, err
	}
	if err = j.publish(stage, r); err == nil && j.options.SummariesOnly {
		err = stage.Discard(f.storePath())
	}
	return r.count(), cmp.Or(err, stage.Close())
}
