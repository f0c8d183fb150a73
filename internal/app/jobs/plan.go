package jobs

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// A plan is a file of eight-byte numbers: a [Progress], and then the place in the input file
// of each fit that is left.
const planHeader = 4

// Plan compares each data set's fit with what the folder has of it, and clears the way.
// The fits that are left are numbered from 0 to Total - Done.
//
// If it would have to replace work without [Options].Overwrite it changes nothing, and its
// error matches [mcmc.ErrMismatch]. That is not worth a retry.
func (j *Job) Plan(ctx context.Context) (Progress, error) {
	p, err := j.plan(ctx)
	return p, j.explain(err)
}

func (j *Job) plan(ctx context.Context) (p Progress, err error) {
	// An earlier attempt, were it to wake, might discard what has been fitted since.
	stage, err := durable.TakeOver(j.path, "planning-")
	if err != nil {
		return p, err
	}
	defer func() { err = cmp.Or(err, stage.Close()) }()
	if exists(j.file(planFile)) {
		n, err := j.readPlan(0, planHeader)
		return Progress{int(n[0]), int(n[1]), int(n[2]), int(n[3])}, err
	}
	places, err := j.places()
	if err != nil {
		return p, err
	}
	verdicts := make([]verdict, len(places))
	cores := min(j.options.Sampler.Workers, allCores(), len(places))
	defer runtime.KeepAlive(ballast(cores))
	err = inParallel(len(places), cores, func(i int) (err error) {
		verdicts[i], err = j.judge(places[i])
		return cmp.Or(err, ctx.Err())
	})
	if err = cmp.Or(err, j.refusal(places, verdicts), j.checkCurrent()); err != nil {
		return p, err
	}

	var left []int64
	var records []record
	for i, v := range verdicts {
		for _, path := range v.discard {
			if err := stage.Discard(path); err != nil {
				return p, err
			}
		}
		if v.record != nil {
			records = append(records, *v.record)
		}
		if p = p.Plus(v.done); v.done.Done == 0 {
			left = append(left, places[i].Offset)
		}
	}
	p.Total = len(places)
	content, err := binary.Append(nil, binary.LittleEndian, slices.Concat([]int64{int64(p.Total), int64(p.Done), int64(p.Skipped), int64(p.Failed)}, left))
	if err = cmp.Or(err, j.publish(stage, records...)); err != nil {
		return p, err
	}
	return p, stage.Publish(durable.File{Path: j.file(planFile), Content: content})
}

func (j *Job) readPlan(from, count int) ([]int64, error) {
	numbers := make([]int64, count)
	file, err := os.Open(j.file(planFile))
	if err != nil {
		return numbers, err
	}
	defer file.Close()
	content := make([]byte, 8*count)
	if _, err := file.ReadAt(content, 8*int64(from)); err != nil {
		return numbers, fmt.Errorf("%s has no fit %d: %w", file.Name(), from-planHeader, err)
	}
	_, err = binary.Decode(content, binary.LittleEndian, numbers)
	return numbers, err
}

func (j *Job) refusal(places []place, verdicts []verdict) error {
	var outdated []Result
	for i, v := range verdicts {
		if v.outdated != nil && !j.options.Overwrite {
			difference := failure.Message(v.outdated, nil)
			if mismatch, ok := errors.AsType[*mcmc.MismatchError](v.outdated); ok {
				difference = strings.Join(mismatch.Differences, "; ")
			}
			outdated = append(outdated, Result{Key: places[i].Key, Err: &wordedError{difference, []error{v.outdated}}})
		}
	}
	if outdated == nil {
		return nil
	}
	slices.SortFunc(outdated, func(a, b Result) int { return compareKeys(a.Key, b.Key) })
	return fmt.Errorf("%s has other fits for %d of the data sets, which are kept unless you ask to overwrite them:%.0w%w",
		j.folder, len(outdated), mcmc.ErrMismatch, listed(outdated))
}
