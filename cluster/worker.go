package cluster

import (
	"context"
	"runtime"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Serve fits a model for the batches that ask for it as [Named], with one activity to a
// core. When ctx ends it checkpoints its chains, hands them back, and returns nil.
func (c *Cluster) Serve(ctx context.Context, name string, m batch.Model) error {
	if name == "" {
		return errNoName
	}
	return c.serve(ctx, Named(name).queue, m)
}

// ServeFormulas is like [Cluster.Serve] for every [Formula] and every [Stan] program.
func (c *Cluster) ServeFormulas(ctx context.Context) error {
	return c.serve(ctx, formulaQueue, batch.Model{})
}

func (c *Cluster) serve(ctx context.Context, queue string, m batch.Model) error {
	if err := vec.CheckPath(); err != nil {
		return prefixed(err)
	}
	w := worker.New(c.Client, queue, worker.Options{
		MaxConcurrentActivityExecutionSize: runtime.GOMAXPROCS(0),
		MaxHeartbeatThrottleInterval:       shortestBeat,
		TaskQueueActivitiesPerSecond:       activitiesPerSecond, // The server counts those of all workers.
		WorkerStopTimeout:                  20 * time.Second,
	})
	register(w, m)
	stop := make(chan any)
	defer context.AfterFunc(ctx, func() { close(stop) })()
	return prefixed(w.Run(stop))
}

// The names that Temporal shows.
const (
	batchWorkflow   = "KurumiBatch"
	longFitWorkflow = "KurumiLongFit"
	planActivity    = "Plan"
	groupActivity   = "FitGroup"
	chainActivity   = "AdvanceChain"
	finishActivity  = "FinishFit"
	progressQuery   = "progress"
)

type registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
	RegisterActivityWithOptions(any, activity.RegisterOptions)
}

func register(r registry, m batch.Model) {
	r.RegisterWorkflowWithOptions(runBatch, workflow.RegisterOptions{Name: batchWorkflow})
	r.RegisterWorkflowWithOptions(runLongFit, workflow.RegisterOptions{Name: longFitWorkflow})
	r.RegisterActivityWithOptions(step(m, plan), activity.RegisterOptions{Name: planActivity})
	r.RegisterActivityWithOptions(step(m, fitGroup), activity.RegisterOptions{Name: groupActivity})
	r.RegisterActivityWithOptions(step(m, advanceChain), activity.RegisterOptions{Name: chainActivity})
	r.RegisterActivityWithOptions(step(m, finishFit), activity.RegisterOptions{Name: finishActivity})
}
