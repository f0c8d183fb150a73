//go:build unix

package cluster

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	tlog "go.temporal.io/sdk/log"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
	"github.com/kurumi-mcmc/kurumi/model"
)

const (
	workerVariable = "KURUMI_TEST_WORKER"
	patience       = 40 * time.Second
)

// held makes the fits of data sets with the value "slow" crawl, so that a test can act in mid-chain.
var held atomic.Bool

// lines is the model that the test's workers serve. A data set with the value "flat" is improper.
var lines = func() batch.Model {
	line := batchtest.Line()
	return batch.Func(func(data batch.Data) (*model.Model, error) {
		m := line.With(model.Set("x", data.Values["x"]), model.Set("y", data.Values["y"]))
		if data.Values["slow"] != nil {
			m.AddLogPrior("delay", autodiff.Func("delay", func(_, _ []float64) float64 {
				if held.Load() {
					time.Sleep(200 * time.Microsecond)
				}
				return 0
			}, m.Param("extra", dist.Normal(0, 1))))
		}
		if data.Values["flat"] != nil {
			m.Param("unbounded", dist.Flat())
		}
		return m, nil
	})
}()

// TestMain makes the test binary a worker when asked. SIGUSR1 lets its slow fits go.
func TestMain(m *testing.M) {
	if os.Getenv(workerVariable) == "" {
		slog.SetLogLoggerLevel(slog.LevelError)
		os.Exit(m.Run())
	}
	held.Store(true)
	released, _ := signal.NotifyContext(context.Background(), syscall.SIGUSR1)
	context.AfterFunc(released, func() { held.Store(false) })
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	c, err := Dial(ctx)
	if err == nil {
		err = c.Serve(ctx, "lines", lines)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// rig is a development server on loopback, with a database file, and its workers.
type rig struct {
	*Cluster
	t       testing.TB
	home    string
	port    int
	server  *exec.Cmd
	workers []*exec.Cmd
}

func newRig(t testing.TB) *rig {
	if _, err := exec.LookPath("temporal"); err != nil {
		if os.Getenv("KURUMI_NEED_TEMPORAL") != "" {
			t.Fatal(err)
		}
		t.Skip("this needs the temporal command on PATH, such as conda-forge's temporalio-cli")
	}
	r := &rig{t: t, home: t.TempDir(), port: freePort(t)}
	c, err := client.NewLazyClient(client.Options{HostPort: r.address(), Logger: tlog.NewStructuredLogger(slog.Default())})
	require.NoError(t, err)
	r.Cluster = &Cluster{Client: c}
	t.Cleanup(r.Close)
	r.startServer()
	return r
}

// portsTried counts the ports that rigs have tried, so that no two get the same.
var portsTried atomic.Int64

// freePort returns a port below those that the system hands out. One of those could go to another
// server, which asks for several as it starts, before this rig's has bound it or while that is down.
func freePort(t testing.TB) int {
	const first, count = 20_000, 10_000
	for {
		tried := int(portsTried.Add(1))
		require.Less(t, tried, count, "no port is free")
		port := first + (100*os.Getpid()+tried)%count
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			require.NoError(t, listener.Close())
			return port
		}
	}
}

func (r *rig) address() string { return fmt.Sprint("127.0.0.1:", r.port) }

// spawn starts a process that has none of the user's settings for Temporal, and ends with the test.
func (r *rig) spawn(environment []string, name string, args ...string) *exec.Cmd {
	output, err := os.CreateTemp(r.home, "log")
	require.NoError(r.t, err)
	cmd := exec.Command(name, args...)
	cmd.Env = append(environment, "HOME="+r.home, "KURUMI_KERNELS="+os.Getenv("KURUMI_KERNELS"))
	cmd.Stdout, cmd.Stderr = output, output
	require.NoError(r.t, cmd.Start())
	r.t.Cleanup(func() {
		kill(cmd)
		text, _ := os.ReadFile(output.Name())
		if r.t.Failed() {
			r.t.Logf("%s, process %d:\n%s", name, cmd.Process.Pid, text[max(0, len(text)-4000):])
		}
		require.NotContains(r.t, string(text), "DATA RACE")
		require.NoError(r.t, output.Close())
	})
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // It may have ended already.
	_ = cmd.Wait()
}

func (r *rig) startServer() {
	r.server = r.spawn(nil, "temporal", "server", "start-dev", "--headless", "--log-level", "error",
		"--ip", "127.0.0.1", "--port", strconv.Itoa(r.port), "--db-filename", filepath.Join(r.home, "temporal.db"))
	r.until("the server answers", func() bool {
		_, err := r.Client.DescribeTaskQueue(r.t.Context(), "any", enums.TASK_QUEUE_TYPE_WORKFLOW)
		return err == nil
	})
}

// startWorkers returns once Temporal has heard from them.
func (r *rig) startWorkers(n, cores int) {
	for range n {
		environment := []string{workerVariable + "=1", "TEMPORAL_ADDRESS=" + r.address(), fmt.Sprint("GOMAXPROCS=", cores)}
		r.workers = append(r.workers, r.spawn(environment, os.Args[0]))
	}
	r.until("the workers poll", func() bool {
		queue, _ := r.Client.DescribeTaskQueue(r.t.Context(), Named("lines").queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
		return len(queue.GetPollers()) >= len(r.workers)
	})
}

func (r *rig) release() {
	for _, w := range r.workers {
		_ = w.Process.Signal(syscall.SIGUSR1) // One may have been killed.
	}
}

func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		require.True(r.t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}

func (r *rig) wait(dir string) ([]batch.Result, error) {
	ctx, release := context.WithTimeout(r.t.Context(), patience)
	defer release()
	return r.Wait(ctx, dir, nil)
}
