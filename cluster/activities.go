package cluster

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A task is all that an activity is told.
type task struct {
	Job   jobPath
	Beat  time.Duration `json:",omitempty"` // between heartbeats
	Fit   int           `json:",omitempty"` // or the first of a group
	End   int           `json:",omitempty"` // of a group
	Limit time.Duration `json:",omitempty"` // of a group
	Chain int           `json:",omitempty"`
}

// final has the errors that no retry can mend, by their type in Temporal.
var final = map[string]error{"Mismatch": mcmc.ErrMismatch, "TakenOver": store.ErrTakenOver}

func withoutRetry(err error) error {
	for kind, cause := range final {
		if errors.Is(err, cause) {
			return temporal.NewNonRetryableApplicationError(strings.ToValidUTF8(failure.Message(err, nil), "?"), kind, nil)
		}
	}
	return err
}

// handedBack is the type of the error with which a worker that is stopping gives up a task. The
// workflow starts the task afresh, since a retry would count against its attempts.
const handedBack = "HandedBack"

var errStopping = temporal.NewApplicationErrorWithOptions("the worker is stopping", handedBack,
	temporal.ApplicationErrorOptions{NonRetryable: true, Category: temporal.ApplicationErrorCategoryBenign})

func isHandedBack(err error) bool {
	remote, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && remote.Type() == handedBack
}

// sendable leaves no byte of a path in an error that is not UTF-8, which gRPC would refuse to send.
func sendable(err error) error {
	if err == nil || utf8.ValidString(err.Error()) {
		return err
	}
	return errors.New(strings.ToValidUTF8(err.Error(), "?"))
}

// step makes an activity of one step of a job. A retry needs nothing from the heartbeats,
// since the folder has the results and checkpoints.
func step[T any](m batch.Model, do func(context.Context, *jobs.Job, task) (T, error)) func(context.Context, task) (T, error) {
	return func(ctx context.Context, t task) (result T, err error) {
		working, stop := context.WithCancelCause(ctx)
		var beating sync.WaitGroup
		defer beating.Wait()
		defer stop(nil)
		beating.Go(func() { beat(ctx, t.Beat, working.Done(), stop) })

		j, err := jobs.Open(t.Job.path, m)
		if err != nil {
			return result, sendable(withoutRetry(err))
		}
		result, err = do(working, j, t)
		if err != nil {
			err = cmp.Or(ctx.Err(), context.Cause(working), sendable(err))
		}
		return result, err
	}
}

// beat has the activity's own context, since a heartbeat that is cut short is logged as a failure.
func beat(ctx context.Context, every time.Duration, done <-chan struct{}, stop func(error)) {
	ticker := time.NewTicker(max(time.Millisecond, min(max(every, shortestBeat), activity.GetInfo(ctx).HeartbeatTimeout/3)))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			activity.RecordHeartbeat(ctx)
		case <-activity.GetWorkerStopChannel(ctx):
			stop(errStopping)
			return
		case <-done:
			return
		}
	}
}

func plan(ctx context.Context, j *jobs.Job, _ task) (batch.Progress, error) {
	progress, err := j.Plan(ctx)
	if errors.Is(err, mcmc.ErrMismatch) {
		err = withoutRetry(err)
	}
	return progress, err
}

// timedPass lets the workflow size the next groups.
type timedPass struct {
	jobs.Pass
	Took time.Duration
}

func fitGroup(ctx context.Context, j *jobs.Job, t task) (timedPass, error) {
	began := time.Now()
	pass, err := j.Fit(ctx, t.Fit, t.End, t.Limit)
	return timedPass{pass, time.Since(began)}, err
}

func advanceChain(ctx context.Context, j *jobs.Job, t task) (jobs.Turn, error) {
	return j.Advance(ctx, t.Fit, t.Chain)
}

func finishFit(ctx context.Context, j *jobs.Job, t task) (batch.Progress, error) {
	return j.Finish(ctx, t.Fit)
}
