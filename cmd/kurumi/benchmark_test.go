//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkProcess times the command from start to exit, reading its table included.
func BenchmarkProcess(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "kurumi")
	output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput()
	require.NoError(b, err, "%s", output)

	measure := func(b *testing.B, args ...string) {
		var peak int64
		var busy time.Duration
		for b.Loop() {
			process := exec.Command(binary, args...)
			output, err := process.CombinedOutput()
			require.NoError(b, err, "%s", output)
			busy += process.ProcessState.UserTime() + process.ProcessState.SystemTime()
			peak = max(peak, int64(process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)) //nolint:unconvert // it is 32 bits on some systems
		}
		if runtime.GOOS != "darwin" { // which counts bytes
			peak *= 1024
		}
		b.ReportMetric(float64(peak)/1e6, "peak-MB")
		b.ReportMetric(busy.Seconds()/float64(b.N), "CPU-s/op")
	}
	b.Run("eight points", func(b *testing.B) { measure(b, "fit", "../../examples/data/diabetes.csv", "y ~ x") })
	for _, digits := range []int{6, 17} {
		b.Run(fmt.Sprintf("million rows of %d digits", digits), func(b *testing.B) {
			measure(b, "fit", simulate(b, func(w io.Writer, r *rand.Rand) { tenPredictors(w, r, digits) }), "y ~ .")
		})
	}
	b.Run("thousand groups", func(b *testing.B) { measure(b, "fit", simulate(b, thousandGroups), "y ~ x + (1 | g)") })
	b.Run("thousand groups with slopes", func(b *testing.B) { measure(b, "fit", simulate(b, thousandGroups), "y ~ x + (1 + x | g)") })
}

// simulate streams a table to a file: a child's peak memory starts from its parent's.
func simulate(b *testing.B, write func(io.Writer, *rand.Rand)) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "table.csv"))
	require.NoError(b, err)
	w := bufio.NewWriter(file)
	write(w, rand.New(rand.NewPCG(1, 2)))
	require.NoError(b, w.Flush())
	require.NoError(b, file.Close())
	return file.Name()
}

func tenPredictors(w io.Writer, r *rand.Rand, digits int) {
	fmt.Fprintln(w, "a,b,c,d,e,f,g,h,i,j,y")
	for range 1_000_000 {
		y := 3 + r.NormFloat64()
		for j := range 10 {
			x := r.NormFloat64()
			y += float64(j-4) / 10 * x
			fmt.Fprintf(w, "%.*g,", digits, x)
		}
		fmt.Fprintf(w, "%.*g\n", digits, y)
	}
}

func thousandGroups(w io.Writer, r *rand.Rand) {
	var levels, slopes [1000]float64
	for g := range levels {
		levels[g], slopes[g] = 3+r.NormFloat64(), 0.5+0.3*r.NormFloat64()
	}
	fmt.Fprintln(w, "g,x,y")
	for range 100_000 {
		g, x := r.IntN(len(levels)), r.NormFloat64()
		fmt.Fprintf(w, "group %d,%.6g,%.6g\n", g, x, levels[g]+slopes[g]*x+r.NormFloat64())
	}
}
