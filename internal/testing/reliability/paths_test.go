package reliability_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

type expr = autodiff.Expr

// operations keep values of order 1, so that rounding is never much amplified.
var operations = []func(a, b expr) expr{
	expr.Add, expr.Sub, expr.LogAddExp,
	func(a, b expr) expr { return a.Mul(b.Tanh()) },
	func(a, b expr) expr { return a.Div(b.Square().Shift(1)) },
	func(a, b expr) expr { return a.Sub(b.Mean()) },
	func(a, b expr) expr { return a.Mul(a.Dot(b).Div(b.Count()).Sigmoid()) },
	func(a, b expr) expr { return a.Softplus().Shift(0.5).Pow(b.Sigmoid()) },
	func(a, _ expr) expr { return a.Tanh().Exp() },
	func(a, _ expr) expr { return a.Square().Neg().Expm1() },
	func(a, _ expr) expr { return a.Square().Log1p() },
	func(a, _ expr) expr { return a.Square().Shift(0.5).Log() },
	func(a, _ expr) expr { return a.Square().Shift(1).Sqrt() },
	func(a, _ expr) expr { return a.Softplus().Shift(0.5).Lgamma() },
	func(a, _ expr) expr { return a.LogSigmoid() },
	func(a, _ expr) expr { return a.Erf().LogNormalCDF() },
	func(a, _ expr) expr { return a.Erfc() },
	func(a, _ expr) expr { return a.Sub(a.LogSumExp()).Scale(0.2) },
}

// randomGraph returns the value and gradient of a random graph, as means over its rows.
func randomGraph(t *testing.T, r *rand.Rand) []float64 {
	normals := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = r.NormFloat64()
		}
		return values
	}
	const dim = 5
	rows, input := 2+r.IntN(600), autodiff.Input("x", dim)
	index := make([]int, rows)
	for i := range index {
		index[i] = r.IntN(dim)
	}
	pool := []expr{
		autodiff.Const(normals(rows*dim)).Reshape(rows, dim).MatMul(input).Scale(0.5),
		input.Gather(autodiff.Const(index)),
		autodiff.Const(normals(rows)),
	}
	total := pool[0]
	for range 12 {
		next := operations[r.IntN(len(operations))](pool[r.IntN(len(pool))], pool[r.IntN(len(pool))])
		pool, total = append(pool, next), total.Add(next)
	}
	program, err := autodiff.Compile(total.Mean(), input)
	require.NoError(t, err)
	gradient := make([]float64, dim)
	value := program.NewEvaluator().Gradient(normals(dim), gradient)
	return append(gradient, value)
}

// A process keeps the path that it starts with, so the test runs itself on the others.
func TestKernelPathsAgreeOnRandomGraphs(t *testing.T) {
	const outputVariable = "KURUMI_TEST_GRAPHS"
	if vec.Path() == "portable" && os.Getenv(outputVariable) == "" {
		t.Skip("there is no other path")
	}
	var results [][]float64
	for i := range 150 {
		results = append(results, randomGraph(t, stream.New(1, i).Rand))
	}
	if file := os.Getenv(outputVariable); file != "" {
		text, err := json.Marshal(results)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(file, text, 0o600))
		return
	}
	for _, path := range []string{"avx2", "portable"} {
		file := filepath.Join(t.TempDir(), path)
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), "KURUMI_KERNELS="+path, outputVariable+"="+file)
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%s", output)
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var others [][]float64
		require.NoError(t, json.Unmarshal(text, &others))
		require.Len(t, others, len(results))
		worst := 0.0
		for i, want := range results {
			size := 1 + floats.Norm(want, math.Inf(1))
			require.InDeltaSlice(t, want, others[i], 1e-12*size, "graph %d on %s", i, path)
			worst = max(worst, floats.Distance(want, others[i], math.Inf(1))/size)
		}
		t.Logf("%s and %s differ by at most %.2g", vec.Path(), path, worst)
	}
}
