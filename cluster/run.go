package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
)

var (
	// ErrRunning marks a batch that was not started, since its folder has one under way.
	ErrRunning = errors.New("a batch is running")
	// ErrWorkers marks a batch that stopped because one activity failed at every attempt.
	ErrWorkers = errors.New("the workers gave up")
)

// Run is [batch.Run] on the workers: [Cluster.Start] and then [Cluster.Wait]. If ctx ends,
// it cancels the batch. If the process dies, the batch goes on.
func (c *Cluster) Run(ctx context.Context, m Model, sets iter.Seq2[string, batch.Data], dir string, options batch.Options) ([]batch.Result, error) {
	if err := c.Start(ctx, m, sets, dir, options); err != nil {
		return nil, err
	}
	results, err := c.Wait(ctx, dir, options.Progress)
	if results != nil || ctx.Err() == nil {
		return results, err
	}
	cleanup, release := context.WithTimeout(context.WithoutCancel(ctx), 2*cancelTime)
	defer release()
	if err := c.Cancel(cleanup, dir); err != nil {
		return nil, fmt.Errorf("the batch may still be running: %w", err)
	}
	results, err = c.Wait(cleanup, dir, nil)
	if err != nil {
		err = fmt.Errorf("%w%.0w", err, ctx.Err())
	}
	return results, err
}

// Start copies the data sets to the batch's folder, and leaves the rest to the workers.
func (c *Cluster) Start(ctx context.Context, m Model, sets iter.Seq2[string, batch.Data], dir string, options batch.Options) error {
	return c.start(ctx, m, sets, dir, options, defaultMostEvents)
}

func (c *Cluster) start(ctx context.Context, m Model, sets iter.Seq2[string, batch.Data], dir string, options batch.Options, mostEvents int) error {
	switch {
	case m.queue == "":
		return errNoName
	case options.Sampler.Chains > mostPending:
		return failure.Errorf("cluster", "Chains is %d; the limit is %d", options.Sampler.Chains, mostPending)
	case c.HeartbeatTimeout < 0:
		return failure.Errorf("cluster", "HeartbeatTimeout is %v; give a positive time, or 0 for the default", c.HeartbeatTimeout)
	}
	earlier, err := c.find(ctx, dir)
	if err == nil && earlier.running() {
		return failure.Errorf("cluster", "%w in %s; wait for it, or cancel it", ErrRunning, dir)
	} else if err != nil && !errors.Is(err, ErrNoBatch) {
		return err
	}
	j, err := jobs.Submit(ctx, m.text, sets, dir, options)
	if err != nil {
		return err
	}
	s := settings{Job: jobPath{j.Path()}, Chains: j.Chains(), Heartbeat: cmp.Or(c.HeartbeatTimeout, 30*time.Second), MostEvents: mostEvents}
	// A cancel in mid-call would leave it unknown whether the batch has begun.
	_, err = c.Client.ExecuteWorkflow(context.WithoutCancel(ctx), client.StartWorkflowOptions{
		ID: earlier.id, TaskQueue: m.queue, Memo: map[string]any{jobMemo: s.Job},
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING, // Its job has just been replaced.
	}, batchWorkflow, batchState{settings: s})
	if err != nil {
		return errors.Join(prefixed(err), j.Close())
	}
	return nil
}

// Wait returns what [batch.Run] would, once the folder's latest batch has ended, and deletes
// the copy of its data. If ctx ends first, the batch goes on. progress may be nil.
//
// It logs a warning while the batch has no worker, or is retrying after a failure.
func (c *Cluster) Wait(ctx context.Context, dir string, progress func(batch.Progress)) ([]batch.Result, error) {
	e, err := c.find(ctx, dir)
	if err != nil {
		return nil, err
	}
	var last batch.Progress
	ended := c.watch(ctx, dir, progress, func() error { return c.await(ctx, e, &last) })
	if ended != nil && !isEnd(ended) {
		return nil, prefixed(cmp.Or(ctx.Err(), ended))
	}
	if ended == nil && progress != nil {
		progress(last)
	}
	j, err := jobs.Open(e.job.path, batch.Model{})
	if err != nil {
		return nil, err
	}
	refused, ended := explain(ended)
	if refused {
		return nil, errors.Join(ended, j.Close())
	}
	results, err := j.Results()
	return results, errors.Join(ended, err, j.Close())
}

// await outlasts a restart of the server.
func (c *Cluster) await(ctx context.Context, e execution, last *batch.Progress) error {
	for {
		err := c.Client.GetWorkflow(ctx, e.id, e.run).Get(ctx, last)
		if !isOutage(err) || ctx.Err() != nil {
			return err
		}
		slog.WarnContext(ctx, "waiting for Temporal", "error", err)
		time.Sleep(time.Second)
	}
}

// watch reports on the batch every second until wait returns.
func (c *Cluster) watch(ctx context.Context, dir string, progress func(batch.Progress), wait func() error) error {
	ctx, stop := context.WithCancel(ctx)
	done := make(chan error, 1)
	go func() {
		done <- wait()
		stop()
	}()
	defer stop()
	for warned := ""; ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
			s, err := c.Status(ctx, dir)
			if err != nil || !s.Running {
				continue
			}
			if s.Total > 0 && progress != nil {
				progress(s.Progress)
			}
			if trouble := s.trouble(); trouble != "" && trouble != warned {
				warned = trouble
				slog.WarnContext(ctx, trouble, "batch", dir)
			}
		}
	}
	return <-done
}

// explain puts the end of a workflow in the batch's own terms. A batch that was refused has no results.
func explain(ended error) (refused bool, _ error) {
	remote, failed := errors.AsType[*temporal.ApplicationError](ended)
	switch {
	case ended == nil:
		return false, nil
	case temporal.IsCanceledError(ended), temporal.IsTerminatedError(ended):
		return false, failure.Errorf("cluster", "the batch was cancelled%.0w", context.Canceled)
	case failed && final[remote.Type()] != nil:
		return true, failure.Errorf("batch", "%s%.0w", remote.Message(), final[remote.Type()])
	case failed:
		return false, failure.Errorf("cluster", "%w: %s", ErrWorkers, remote.Message())
	}
	return false, failure.Errorf("cluster", "%w: %w", ErrWorkers, ended)
}

// cancelTime is how long workers get to hear of a cancel, and to checkpoint their chains.
const cancelTime = longestBeat + 10*time.Second

// Cancel stops the folder's batch, if it is running, and returns once it has ended. Its results and
// checkpoints stay, and starting it again goes on from them.
func (c *Cluster) Cancel(ctx context.Context, dir string) error {
	e, err := c.find(ctx, dir)
	if err != nil || !e.running() {
		return err
	}
	// Only a worker can cancel a workflow in good order.
	if workers, _ := c.workers(ctx, e); workers > 0 && c.Client.CancelWorkflow(ctx, e.id, "") == nil {
		waiting, release := context.WithTimeout(ctx, cancelTime)
		defer release()
		if ended := c.Client.GetWorkflow(waiting, e.id, e.run).Get(waiting, nil); ended == nil || isEnd(ended) {
			return nil
		}
	}
	if err := c.Client.TerminateWorkflow(ctx, e.id, "", "cancelled"); !isNotFound(err) {
		return prefixed(err)
	}
	return nil
}
