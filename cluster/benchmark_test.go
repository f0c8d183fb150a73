//go:build unix

package cluster

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// BenchmarkOverhead runs a batch locally and on Temporal, by turns. The server and two
// workers share the cores that the local run has to itself.
func BenchmarkOverhead(b *testing.B) {
	r := newRig(b)
	r.startWorkers(2, max(1, runtime.GOMAXPROCS(0)/2))
	for _, c := range []struct {
		name    string
		fits    int
		options batch.Options
	}{
		{"10,000 small fits", 10_000, batch.Options{SummariesOnly: true}},
		{"500 small fits with draws", 500, batch.Options{}},
		{"4 long fits", 4, batch.Options{SummariesOnly: true, LongFit: time.Second, Sampler: mcmc.Options{Sampler: mcmc.HMC, Steps: 1000, Draws: 6000}}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var local, remote time.Duration
			for b.Loop() {
				began := time.Now()
				_, err := batch.Run(b.Context(), lines, batchtest.Sets(c.fits), b.TempDir(), c.options)
				require.NoError(b, err)
				between := time.Now()
				_, err = r.Run(b.Context(), Named("lines"), batchtest.Sets(c.fits), b.TempDir(), c.options)
				require.NoError(b, err)
				local, remote = local+between.Sub(began), remote+time.Since(between)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(local.Seconds()/float64(b.N), "s-local")
			b.ReportMetric(remote.Seconds()/float64(b.N), "s-cluster")
			b.ReportMetric(100*(1-local.Seconds()/remote.Seconds()), "%-overhead")
		})
	}
}

// BenchmarkActivity runs the batch's workflow over activities that do nothing.
func BenchmarkActivity(b *testing.B) {
	const activities = 2000
	r := newRig(b)
	w := worker.New(r.Client, "idle", worker.Options{MaxConcurrentActivityExecutionSize: runtime.GOMAXPROCS(0)})
	w.RegisterWorkflow(runBatch)
	w.RegisterActivityWithOptions(func(_ context.Context, t task) (timedPass, error) {
		return timedPass{jobs.Pass{Next: t.Fit + 1, Stored: batch.Progress{Done: 1}}, longestGroup}, nil
	}, activity.RegisterOptions{Name: groupActivity})
	require.NoError(b, w.Start())
	defer w.Stop()
	for b.Loop() {
		state := batchState{settings: settings{Heartbeat: time.Minute, MostEvents: defaultMostEvents}, Progress: batch.Progress{Total: activities}}
		state.Groups.add(span{0, activities})
		run, err := r.Client.ExecuteWorkflow(b.Context(), client.StartWorkflowOptions{TaskQueue: "idle"}, runBatch, state)
		require.NoError(b, err)
		require.NoError(b, run.Get(b.Context(), nil))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*b.Elapsed().Seconds()/float64(b.N*activities), "ms/activity")
}
