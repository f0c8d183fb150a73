package library

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

// jointCase is a call, and what CmdStan 2.39 gave for it, row by row.
type jointCase struct {
	Name, Types string
	Args        []any
	CmdStan     []float64
}

func jointCases(t *testing.T) (cases []jointCase) {
	text, err := os.ReadFile("testdata/multivariate.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(text) {
		var c jointCase
		require.NoError(t, json.Unmarshal(line, &c))
		cases = append(cases, c)
	}
	return cases
}

// jointCall takes its arguments as the elements of a JSON array.
func jointCall(t *testing.T, name, types, args string) jointCase {
	c := jointCase{Name: name, Types: types}
	require.NoError(t, json.Unmarshal([]byte("["+args+"]"), &c.Args))
	return c
}

func nestedValue(x any) (v value.Value) {
	parts, ok := x.([]any)
	if !ok {
		return value.Scalar(x.(float64))
	}
	v.Shape = []int{0}
	for _, part := range parts {
		inner := nestedValue(part)
		v.Shape = append([]int{len(parts)}, inner.Shape...)
		v.Cells = append(v.Cells, inner.Cells...)
	}
	return v
}

func (c jointCase) on(m value.Machine) value.Value {
	var args []value.Value
	for _, arg := range c.Args {
		args = append(args, nestedValue(arg))
	}
	return builtin(c.Name, c.Types)(m, args)
}

// lastApplied is a machine that remembers its latest operation.
type lastApplied struct {
	*eager.Machine
	op   *value.Op
	args []value.Value
}

func (m *lastApplied) Apply(op *value.Op, args ...value.Value) value.Value {
	m.op, m.args = op, args
	return m.Machine.Apply(op, args...)
}

func TestJointDensitiesMatchCmdStan(t *testing.T) {
	for _, c := range jointCases(t) {
		assert.InDeltaSlice(t, c.CmdStan, c.on(eager.New(1)).Cells, 1e-11, "%s%v", c.Name, c.Args)
	}
}

func TestJointDensitiesBatchLanesThatShareTheirMatrices(t *testing.T) {
	const lanes = 2 // as many as the arrays have, so that axes could be confused
	for _, c := range jointCases(t) {
		m := &lastApplied{Machine: eager.New(1)}
		c.on(m)
		if m.op.Distribution == nil {
			continue
		}
		for stacked := 1; stacked < 1<<len(m.args); stacked++ {
			var args []value.Arg
			simple := true
			for i, arg := range m.args {
				isStacked := stacked>>i&1 == 1
				simple = simple && (len(arg.Shape) < 2 || !isStacked && i == len(m.args)-1)
				if isStacked {
					arg = tiled(arg, lanes)
				}
				args = append(args, value.Arg{Expr: autodiff.ConstArray(arg.Cells, arg.Shape...), Stacked: isStacked})
			}
			result := m.op.Lower(args)
			if result == (value.Expr{}) {
				assert.False(t, simple, "%s(%s) refuses %b", c.Name, c.Types, stacked)
				continue
			}
			if stacked&2 != 0 && stacked&1 == 0 && strings.Contains(c.Name, "multinomial") {
				continue // The total comes from the counts.
			}
			got, err := result.Eval()
			require.NoError(t, err, "%s(%s), %b", c.Name, c.Types, stacked)
			assert.InDeltaSlice(t, slices.Repeat(c.CmdStan, lanes), got, 1e-11, "%s(%s), %b", c.Name, c.Types, stacked)
		}
	}
}

func TestJointDrawsHaveTheirMeans(t *testing.T) {
	const n, sigma, factor = 1500, "[[2, 0.5], [0.5, 1]]", "[[2, 0], [0.5, 1]]"
	var family mctest.Family
	for _, c := range []struct {
		name, types, args string
		shape             []int
		// The first element of each is that of x[0]·x[1], and then come those of x.
		means []float64
	}{
		{"multi_normal_rng", "row_vector, matrix", "[1, -2], " + sigma, []int{2}, []float64{-1.5, 1, -2}},
		{"multi_normal_cholesky_rng", "vector[], matrix", "[[1, -2], [5, 7]], " + factor, []int{2, 2}, []float64{-1, 1, -2, 5, 7}},
		{"multi_student_t_rng", "real, vector, matrix", "10, [0, 0], " + sigma, []int{2}, []float64{0.625, 0, 0}},
		{"multi_student_t_cholesky_rng", "real, vector[], matrix", "10, [[1, 0]], " + factor, []int{1, 2}, []float64{1.25, 1, 0}},
		{"dirichlet_rng", "vector", "[1, 3]", []int{2}, []float64{0.15, 0.25, 0.75}},
		{"multinomial_rng", "vector, int", "[0.25, 0.75], 4", []int{2}, []float64{2.25, 1, 3}},
		{"multinomial_logit_rng", "vector, int", "[3, 3], 4", []int{2}, []float64{3, 2, 2}},
		{"dirichlet_multinomial_rng", "vector, int", "[1, 3], 4", []int{2}, []float64{1.8, 1, 3}},
		{"wishart_rng", "real, matrix", "3, " + sigma, []int{2, 2}, []float64{15, 6, 1.5, 1.5, 3}},
		{"inv_wishart_rng", "real, matrix", "13, [[10, 0], [0, 20]]", []int{2, 2}, []float64{0, 1, 0, 0, 2}},
		{"wishart_cholesky_rng", "real, matrix", "2, " + factor, []int{2, 2}, []float64{0, 2 * math.Sqrt(math.Pi/2), 0, math.Sqrt(math.Pi / 8), math.Sqrt(2 / math.Pi)}},
		{"inv_wishart_cholesky_rng", "real, matrix", "4, " + factor, []int{2, 2}, []float64{0, 2 * math.Sqrt(2/math.Pi), 0, math.Sqrt(0.5 / math.Pi), math.Sqrt(math.Pi / 8)}},
		{"lkj_corr_rng", "int, real", "2, 1", []int{2, 2}, []float64{0, 1, 0, 0, 1}},
		{"lkj_corr_cholesky_rng", "int, real", "2, 1", []int{2, 2}, []float64{0, 1, 0, 0, math.Pi / 4}},
	} {
		m := &lastApplied{Machine: eager.New(1)}
		require.Equal(t, c.shape, jointCall(t, c.name, c.types, c.args).on(m).Shape, c.name)
		var args []value.Arg
		for _, arg := range m.args {
			arg = tiled(arg, n)
			args = append(args, value.Arg{Expr: autodiff.ConstArray(arg.Cells, arg.Shape...), Stacked: true})
		}
		draws, err := m.op.Lower(append(args, value.Arg{Expr: autodiff.Const(7)})).Eval()
		require.NoError(t, err, c.name)
		columns := make([][]float64, len(c.means))
		for x := range slices.Chunk(draws, len(c.means)-1) {
			for j, v := range append([]float64{x[0] * x[1]}, x...) {
				columns[j] = append(columns[j], v)
			}
		}
		for j, column := range columns {
			mean, sd := stat.MeanStdDev(column, nil)
			family.Estimate(fmt.Sprint(c.name, j), mean, sd/math.Sqrt(n), c.means[j], 1e-12)
		}
	}
	require.NoError(t, family.Err())
}

func TestEachLaneIsDrawnFromItsOwnMatrix(t *testing.T) {
	m := &lastApplied{Machine: eager.New(1)}
	jointCall(t, "multi_normal_rng", "vector, matrix", "[0], [[1]]").on(m)
	draws, err := m.op.Lower([]value.Arg{
		{Expr: autodiff.ConstArray([]float64{1, 2, 3}, 3, 1), Stacked: true},
		{Expr: autodiff.ConstArray([]float64{1e-30, -1, 1e-30}, 3, 1, 1), Stacked: true},
		{Expr: autodiff.Const(7)},
	}).Eval()
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{1, math.NaN(), 3}, draws, 1e-12)
}

func TestHiddenPathsHaveTheStatesProbabilities(t *testing.T) {
	const n = 2000
	cases := jointCases(t)
	c := cases[slices.IndexFunc(cases, func(c jointCase) bool { return c.Name == "hmm_hidden_state_prob" })]
	c.Name = "hmm_latent_rng"
	m := &lastApplied{Machine: eager.New(1)}
	c.on(m)
	shares := make([]float64, len(c.CmdStan))
	for range n {
		path := m.Apply(m.op, m.args...).Cells
		for step, state := range path {
			shares[int(state-1)*len(path)+step] += 1.0 / n
			require.False(t, step > 0 && path[step-1] == 3 && state == 1, "that transition has no probability")
		}
	}
	var family mctest.Family
	for i, p := range c.CmdStan {
		family.Estimate(fmt.Sprint(i), shares[i], math.Sqrt(p*(1-p)/n), p, 1.0/n)
	}
	require.NoError(t, family.Err())
}

func TestJointMistakesAreNamed(t *testing.T) {
	const normal, eye = "vector, vector, matrix", "[[1, 0], [0, 1]]"
	for _, c := range []struct {
		name, types, args, message string
		rejects                    bool
	}{
		{"multi_normal_lpdf", normal, "[1, 2], [1, 2, 3], " + eye, "the size of y (2) and that of mu (3) must match", false},
		{"multi_normal_lpdf", "vector[], vector[], matrix", "[[1, 2]], [[1, 2], [3, 4]], " + eye, "vectors in y (1) and that in mu (2)", false},
		{"multi_normal_lpdf", normal, "[1, 2], [1, 2], [[1, 0.5], [0, 1]]", "Sigma must be symmetric", true},
		{"multi_normal_lpdf", normal, "[1, 2], [1, 2], [[1, 2], [2, 1]]", "outside its domain", true},
		{"multi_normal_cholesky_lpdf", normal, "[1, 2], [1, 2], [[1, 2], [0, 1]]", "L[1, 2] is 2", true},
		{"dirichlet_lpdf", "vector[], vector", "[[0.5, 0.5], [0.5, 1]], [1, 1]", "theta[2] sums to 1.5", true},
		{"multinomial_lpmf", "int[], vector", "[1, -1], [0.5, 0.5]", "y[2] is -1", true},
		{"wishart_rng", "real, matrix", "1, " + eye, "nu is 1, but must be above 1", true},
		{"lkj_corr_rng", "int, real", "0, 1", "K is 0", true},
		{"hmm_marginal", "matrix, matrix, vector", "[[0]], " + eye + ", [1]", "the size of Gamma (2)", false},
	} {
		func() {
			defer func() {
				stop, _ := recover().(*value.Stop)
				require.NotNil(t, stop, c.message)
				assert.Contains(t, stop.Message, c.message)
				assert.Equal(t, c.rejects, stop.Rejects, c.message)
			}()
			jointCall(t, c.name, c.types, c.args).on(eager.New(1))
		}()
	}
}
