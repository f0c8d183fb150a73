package cli

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

var (
	kills      = flag.Int("kills", 2, "how often TestKilledCommandLeavesAFit kills each command")
	killedRows = flag.Int("killed-rows", 100, "the rows that it fits")
)

// storingCommands returns a fit and a sample of so many rows, without --out.
func storingCommands(t *testing.T, rows int) [][]string {
	random := stream.New(1, 0)
	lines, ys := []string{"y,x"}, []string{}
	for i := range rows {
		ys = append(ys, fmt.Sprintf("%.4f", random.NormFloat64()))
		lines = append(lines, fmt.Sprintf("%s,%d", ys[i], i%10))
	}
	file := func(name, text string) string {
		path := scratch(t, name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	return [][]string{
		{"fit", file("rows.csv", strings.Join(lines, "\n")), "y ~ x", "--chains", "2"},
		{
			"sample", file("mean.stan", "data { int N; vector[N] y; } parameters { real mu; } model { y ~ normal(mu, 1); }"),
			file("rows.json", fmt.Sprintf(`{"N": %d, "y": [%s]}`, rows, strings.Join(ys, ","))), "--chains", "2",
		},
	}
}

func interceptSteps(t *testing.T, f func(step, path string) error) {
	durable.Intercept.Store(&f)
	t.Cleanup(func() { durable.Intercept.Store(nil) })
}

// A kill just after any step leaves what the next step finds.
func TestAtEveryStepTheFitHasItsModel(t *testing.T) {
	for _, command := range storingCommands(t, 20) {
		path := scratch(t, "fit.zarr")
		var mu sync.Mutex
		appeared := false
		interceptSteps(t, func(step, at string) error {
			mu.Lock()
			defer mu.Unlock()
			if _, err := os.Stat(path); err != nil && !appeared || appeared && step != "stage" && at != path && at != filepath.Dir(path) {
				return nil // Only a step beside the store, or a new writer, could change what is checked.
			}
			appeared = true
			f, err := openOwn(path)
			if assert.NoError(t, err, step) {
				_, err = f.about.model(newResume())
				assert.NoError(t, err, step)
			}
			return nil
		})
		for range 2 {
			succeed(t, append(command, "--out", path, "--overwrite")...)
		}
		assert.True(t, appeared)
	}
}

// TestCommandProcess is the process that the next test kills.
func TestCommandProcess(t *testing.T) {
	if flag.NArg() == 0 {
		t.Skip("runs only as another test's process")
	}
	succeed(t, flag.Args()...)
}

func TestKilledCommandLeavesAFit(t *testing.T) {
	random := stream.New(2, 0)
	for _, command := range storingCommands(t, *killedRows) {
		start := func(path string, more ...string) *exec.Cmd {
			args := slices.Concat([]string{"-test.run=^TestCommandProcess$", "--"}, command, []string{"--seed", "2", "--out", path}, more)
			process := exec.CommandContext(t.Context(), os.Args[0], args...)
			require.NoError(t, process.Start())
			return process
		}
		old, whole, began := scratch(t, "old.zarr"), scratch(t, "whole.zarr"), time.Now()
		require.NoError(t, start(whole).Wait())
		duration := time.Since(began)
		succeed(t, append(command, "--seed", "1", "--out", old)...)
		oldDraws, newDraws := succeed(t, "export", old), succeed(t, "export", whole)

		left, folder := map[string]int{}, t.TempDir()
		for kill := range *kills {
			path, overwrite, span := filepath.Join(folder, fmt.Sprint(kill), "fit.zarr"), kill%2 == 1, duration
			if overwrite {
				require.NoError(t, os.CopyFS(path, os.DirFS(old)))
			}
			if kill%8 >= 6 {
				span = min(span, 200*time.Millisecond)
			}
			process := start(path, fmt.Sprint("--overwrite=", overwrite))
			time.Sleep(time.Duration(random.Float64() * float64(span)))
			_ = process.Process.Kill() // It may have ended.
			_ = process.Wait()

			f, err := openOwn(path)
			if !overwrite && os.IsNotExist(err) {
				left["nothing"]++
				continue
			}
			require.NoError(t, err)
			succeed(t, "resume", path)
			if draws := succeed(t, "export", path); overwrite && draws == oldDraws {
				left["the old fit"]++
			} else {
				require.Equal(t, newDraws, draws)
				left[fmt.Sprint("the new fit, incomplete: ", f.draws.Incomplete())]++
			}
		}
		t.Log(command[0], "left", left)
	}
}

func TestFinishedFitResumesWhereNothingCanBeWritten(t *testing.T) {
	path := scratch(t, "fit.zarr")
	want := succeed(t, "fit", sample, "y ~ x", "--out", path)
	for _, refusal := range []error{syscall.EROFS, fs.ErrPermission} {
		interceptSteps(t, func(string, string) error { return refusal })
		assert.Equal(t, want, succeed(t, "resume", path))
		o := kurumi(t, "resume", path, "--draws", "1100")
		assert.NotZero(t, o.code)
		assert.Contains(t, o.stderr, "cannot write to "+path+": "+refusal.Error())
	}
	assert.Equal(t, 4000, must.Get(openOwn(path)).draws.Len())
}
