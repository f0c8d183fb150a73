package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
)

// settings are what every workflow of a batch is told.
type settings struct {
	Job    jobPath
	Chains int
	// Heartbeat is the timeout, and Beat the time between heartbeats.
	Heartbeat, Beat time.Duration
	// MostEvents is the history after which a workflow starts nothing more, and continues as new.
	MostEvents int
}

func (s settings) forActivities(ctx workflow.Context) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 365 * 24 * time.Hour, // A chain takes as long as it takes.
		HeartbeatTimeout:    s.Heartbeat,
		WaitForCancellation: true,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: 20 * time.Second, MaximumAttempts: 30},
	})
}

// execute runs an activity to its end, however often it is handed back.
func execute(ctx workflow.Context, name string, t task, result any) error {
	for {
		if err := workflow.ExecuteActivity(ctx, name, t).Get(ctx, result); !isHandedBack(err) {
			return err
		}
	}
}

// batchState is a batch's argument, and all that it takes with it when it continues as new.
type batchState struct {
	settings
	Progress batch.Progress // zero until it is planned
	Groups   groups
	Long     []int
}

// runBatch gives small fits to activities in groups, and each long one to a child. After
// a failure it lets the work under way end, and starts no more.
func runBatch(ctx workflow.Context, b batchState) (batch.Progress, error) {
	ctx = b.forActivities(ctx)
	failure := workflow.SetQueryHandler(ctx, progressQuery, func() (batch.Progress, error) { return b.Progress, nil })
	if failure == nil && b.Progress.Total == 0 {
		failure = execute(ctx, planActivity, task{Job: b.Job}, &b.Progress)
		b.Beat = beatFor(b.Progress.Total-b.Progress.Done, b.Chains)
		b.Groups.add(span{0, b.Progress.Total - b.Progress.Done})
	}

	selector := workflow.NewSelector(ctx)
	var pending, activities, started int
	for {
		hasRoom := pending < mostPending && activities+b.Chains <= mostActivities
		open := failure == nil && ctx.Err() == nil && hasRoom && (started == 0 || !b.historyIsFull(ctx))
		var future workflow.Future
		var collect func() error
		width := 1
		switch {
		case open && len(b.Long) > 0:
			future, collect = b.startLongFit(ctx)
			width = b.Chains
		case open && len(b.Groups.Left) > 0 && pending < b.Groups.room():
			future, collect = b.startGroup(ctx)
		case pending > 0:
			selector.Select(ctx)
			pending--
			continue
		case failure != nil || b.Progress.Done == b.Progress.Total:
			return b.Progress, failure
		default:
			return b.Progress, cmp.Or(ctx.Err(), workflow.NewContinueAsNewError(ctx, batchWorkflow, b))
		}
		selector.AddFuture(future, func(workflow.Future) {
			failure = cmp.Or(failure, collect())
			activities -= width
		})
		pending++
		started++
		activities += width
	}
}

func (b *batchState) startGroup(ctx workflow.Context) (_ workflow.Future, collect func() error) {
	s, limit := b.Groups.next()
	future := workflow.ExecuteActivity(ctx, groupActivity, task{Job: b.Job, Beat: b.Beat, Fit: s.First, End: s.End, Limit: limit})
	return future, func() error {
		var pass timedPass
		if err := future.Get(ctx, &pass); isHandedBack(err) {
			b.Groups.add(s)
			return nil
		} else if err != nil {
			return err
		}
		b.Groups.end(s, pass)
		b.Progress, b.Long = b.Progress.Plus(pass.Stored), append(b.Long, pass.Long...)
		return nil
	}
}

func (b *batchState) startLongFit(ctx workflow.Context) (_ workflow.Future, collect func() error) {
	fit := b.Long[0]
	b.Long = b.Long[1:]
	future := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:          fmt.Sprintf("kurumi fit %d of %s", fit, workflow.GetInfo(ctx).FirstRunID),
		WaitForCancellation: true,
		ParentClosePolicy:   enums.PARENT_CLOSE_POLICY_TERMINATE,
	}), longFitWorkflow, b.settings, fit)
	return future, func() error {
		var count batch.Progress
		err := future.Get(ctx, &count)
		b.Progress = b.Progress.Plus(count)
		return err
	}
}

// runLongFit gives each chain an activity. Chains meet at the end of warm-up and whenever their
// draws are judged, and each meeting takes another round.
func runLongFit(ctx workflow.Context, s settings, fit int) (count batch.Progress, err error) {
	ctx = s.forActivities(ctx)
	turns := make([]jobs.Turn, s.Chains)
	for {
		round := workflow.NewWaitGroup(ctx)
		for chain, turn := range turns {
			if turn == jobs.ChainWaits {
				round.Go(ctx, func(ctx workflow.Context) {
					failure := s.advance(ctx, fit, chain, &turns[chain])
					err = cmp.Or(err, failure)
				})
			}
		}
		round.Wait(ctx)
		switch {
		case err != nil:
			return count, err
		case slices.Contains(turns, jobs.FitOver) || !slices.Contains(turns, jobs.ChainWaits):
			err = execute(ctx, finishActivity, task{Job: s.Job, Beat: s.Beat, Fit: fit}, &count)
			return count, err
		case s.historyIsFull(ctx):
			return count, workflow.NewContinueAsNewError(ctx, longFitWorkflow, s, fit)
		}
	}
}

// advance starts a chain that is handed back at once, or else in the next run, if the history is full.
func (s settings) advance(ctx workflow.Context, fit, chain int, turn *jobs.Turn) error {
	for {
		err := workflow.ExecuteActivity(ctx, chainActivity, task{Job: s.Job, Beat: s.Beat, Fit: fit, Chain: chain}).Get(ctx, turn)
		if !isHandedBack(err) {
			return err
		}
		if s.historyIsFull(ctx) {
			return nil
		}
	}
}
