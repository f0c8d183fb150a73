//go:build linux || darwin

package mcmc_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

var (
	kills     = flag.Int("kills", 8, "how often TestKilledRunEndsTheSame kills its run")
	childPath = flag.String("child", "", "makes this process the one that samples into a store")
	fileLimit = flag.Uint64("file-limit", 0, "the most bytes that the child may put in a file")
)

// killedOptions make a run that is a third warm-up, has several blocks of draws,
// and is nearly always in the middle of a commit.
func killedOptions() mcmc.Options {
	return mcmc.Options{
		Chains: 3, Warmup: 50 * *kills, Draws: 25 * *kills, TargetESS: 1e9, MaxDraws: 100 * *kills,
		Store: mcmc.StoreOptions{CheckpointEvery: time.Millisecond},
	}
}

func child(t *testing.T, path string, flags ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), os.Args[0], append(flags, "-test.run=^TestChild$", "-child="+path, fmt.Sprint("-kills=", *kills))...)
}

// TestChild is the process that the next tests start. It writes a byte for each
// iteration, and is slowed so that the disk keeps up.
func TestChild(t *testing.T) {
	if *childPath == "" {
		t.Skip("runs only as another test's process")
	}
	options, iterations := killedOptions(), 0
	if *fileLimit > 0 {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: *fileLimit, Max: *fileLimit}))
	} else {
		options.Progress = func(mcmc.Progress) {
			fmt.Print(".")
			if iterations++; iterations%5 == 0 {
				time.Sleep(time.Millisecond)
			}
		}
	}
	_, err := mcmc.Resume(t.Context(), schoolsAsWritten(), *childPath, options)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = mcmc.SampleTo(t.Context(), schoolsAsWritten(), *childPath, options)
	}
	if fmt.Println(err); *fileLimit == 0 {
		time.Sleep(time.Minute) // for a kill that comes late
	}
}

func requireFinishesTheSame(t *testing.T, path string) {
	want, err := mcmc.Sample(t.Context(), schoolsAsWritten(), killedOptions())
	require.ErrorIs(t, err, mcmc.ErrLowESS)
	s, err := mcmc.Resume(t.Context(), schoolsAsWritten(), path, killedOptions())
	require.ErrorIs(t, err, mcmc.ErrLowESS)
	tracetest.RequireSame(t, want, s)
}

func TestKilledRunEndsTheSame(t *testing.T) {
	path, random, committed := storePath(t), stream.New(1, 0), 0
	for kill := range *kills {
		process := child(t, path)
		output, err := process.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, process.Start())
		// The kills are spread over the run, each at a random iteration and then a random delay.
		const iterationsPerKill = 3 * 150
		iterations := max(1, kill*iterationsPerKill+random.IntN(iterationsPerKill/2)-committed)
		_, err = io.CopyN(io.Discard, output, int64(iterations))
		require.NoError(t, err)
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		require.NoError(t, process.Process.Kill())
		require.ErrorContains(t, process.Wait(), "killed")

		s, err := store.Open(path)
		require.NoError(t, err)
		require.NoError(t, s.Verify())
		before := committed
		committed = s.Len()
		for _, work := range s.Work() {
			committed += work.WarmupIterations
		}
		require.GreaterOrEqual(t, committed, before)
		t.Logf("kill %d: %d iterations kept, %d lost, draws %v", kill, committed, max(0, before+iterations-committed), s.Lengths())
	}
	requireFinishesTheSame(t, path)
}

func TestFileSizeLimitLeavesAStoreThatResumes(t *testing.T) {
	path := storePath(t)
	require.NoError(t, mcmc.Prepare(schoolsAsWritten(), path, killedOptions()))
	output, _ := child(t, path, "-file-limit=10000").Output() // Even its coverage file may be too large.
	assert.Regexp(t, "cannot write .*fit.zarr.*: file too large", string(output))
	requireFinishesTheSame(t, path)
}
