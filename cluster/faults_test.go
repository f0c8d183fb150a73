//go:build unix

package cluster

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A scene is a batch with small fits and a long one, on two workers. The long fit's chains
// cannot end until the workers are released.
type scene struct {
	*rig
	dir     string
	sets    map[string]batch.Data
	options batch.Options
}

func newScene(t *testing.T) scene {
	t.Parallel()
	s := scene{rig: newRig(t), dir: t.TempDir(), sets: maps.Collect(batchtest.Sets(2))}
	s.sets["long"], s.HeartbeatTimeout = marked(3, "slow"), 2*time.Second
	s.options.Sampler = mcmc.Options{Chains: 3, Draws: 60_000, Store: mcmc.StoreOptions{CheckpointEvery: 300 * time.Millisecond}}
	s.startWorkers(2, 4)
	return s
}

func (s scene) begin() {
	require.NoError(s.t, s.Start(s.t.Context(), Named("lines"), maps.All(s.sets), s.dir, s.options))
	s.untilPast([]int{0, 0, 0})
}

func (s scene) lengths() []int {
	if stored, err := store.Open(filepath.Join(s.dir, "long.zarr")); err == nil {
		return stored.Lengths()
	}
	return []int{0, 0, 0}
}

// untilPast waits until every chain has committed more draws than these, and never fewer.
func (s scene) untilPast(before []int) {
	s.until("the chains go on", func() bool {
		past := true
		for chain, draws := range s.lengths() {
			require.GreaterOrEqual(s.t, draws, before[chain], "a chain goes on from its checkpoint")
			require.Less(s.t, draws, s.options.Sampler.Draws, "the test needs the chains unfinished")
			past = past && draws > before[chain]
		}
		return past
	})
}

// busyWorker returns a worker that is in the middle of a chain.
func (s scene) busyWorker() (busy *exec.Cmd) {
	s.until("a worker has a chain", func() bool {
		e, err := s.find(s.t.Context(), s.dir)
		require.NoError(s.t, err)
		if children := e.description.RawResponse.GetPendingChildren(); len(children) == 1 {
			child, err := s.Client.DescribeWorkflow(s.t.Context(), children[0].GetWorkflowId(), "")
			require.NoError(s.t, err)
			for _, a := range child.RawResponse.GetPendingActivities() {
				i := slices.IndexFunc(s.workers, func(w *exec.Cmd) bool {
					return strings.HasPrefix(a.GetLastWorkerIdentity(), fmt.Sprint(w.Process.Pid, "@"))
				})
				if i >= 0 && a.GetActivityType().GetName() == chainActivity && a.GetLastHeartbeatTime() != nil {
					busy = s.workers[i]
				}
			}
		}
		return busy != nil
	})
	return busy
}

func (s scene) requireLocalDraws(t *testing.T) {
	s.release()
	got, err := s.wait(s.dir)
	require.NoError(t, err)
	batchtest.RequireSame(t, locally(t, s.sets, s.options), got)
}

func TestAWorkerIsKilledInMidChain(t *testing.T) {
	s := newScene(t)
	s.begin()
	kill(s.busyWorker())
	s.untilPast(s.lengths())
	s.requireLocalDraws(t)
	assert.Positive(t, s.usage(s.dir).retried)
}

func TestAWorkerIsPausedPastItsHeartbeat(t *testing.T) {
	s := newScene(t)
	s.begin()
	paused := s.busyWorker().Process
	require.NoError(t, paused.Signal(syscall.SIGSTOP))
	s.untilPast(s.lengths())
	s.untilPast(s.lengths()) // The first may have seen a commit that was under way.
	require.NoError(t, paused.Signal(syscall.SIGCONT))
	s.untilPast(s.lengths())
	s.untilPast(s.lengths())
	s.requireLocalDraws(t)
	assert.Positive(t, s.usage(s.dir).retried)
}

func TestTheServerRestartsOnItsDatabase(t *testing.T) {
	s := newScene(t)
	s.begin()
	s.busyWorker()
	waited := make(chan error, 1)
	go func() {
		_, err := s.wait(s.dir)
		waited <- err
	}()
	kill(s.server)
	time.Sleep(s.HeartbeatTimeout)
	s.startServer()
	s.untilPast(s.lengths())
	s.requireLocalDraws(t)
	assert.NoError(t, <-waited, "a caller that was waiting all along")
}

func TestAWorkerThatIsStoppedHandsItsChainsBack(t *testing.T) {
	s := newScene(t)
	s.HeartbeatTimeout = time.Hour
	s.begin()
	stopped := s.busyWorker()
	require.NoError(t, stopped.Process.Signal(syscall.SIGTERM))
	require.NoError(t, stopped.Wait())
	s.untilPast(s.lengths())
	s.requireLocalDraws(t)
	u := s.usage(s.dir)
	assert.Positive(t, u.handedBack)
	assert.Zero(t, u.retried, "it costs no attempt")
}

func TestABatchIsQueriedCancelledAndRunAgain(t *testing.T) {
	s := newScene(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := s.options
	options.Progress = func(p batch.Progress) {
		if p == (batch.Progress{Total: 3, Done: 2}) && slices.Min(s.lengths()) > 0 {
			cancel()
		}
	}
	results, err := s.Run(ctx, Named("lines"), maps.All(s.sets), s.dir, options)
	require.ErrorIs(t, err, context.Canceled)
	require.Len(t, results, 3)
	assert.NoError(t, results[0].Err)
	assert.ErrorIs(t, results[2].Err, batch.ErrUnfinished)
	status, err := s.Status(t.Context(), s.dir)
	require.NoError(t, err)
	assert.Equal(t, "ended; 2 of 3 fits done; the batch was cancelled", status.String())

	kept := s.lengths()
	require.NoError(t, s.Start(t.Context(), Named("lines"), maps.All(s.sets), s.dir, s.options))
	s.untilPast(kept)
	s.requireLocalDraws(t)
}
