package library

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// lawCall is a line of testdata/univariate.jsonl: a call, and what CmdStan made of it.
type lawCall struct {
	Name, Types     string
	Args            []any
	Rejects         bool
	Value, Gradient any
}

// fromJSON reads a number, a string such as "Inf", or lists of them.
func fromJSON(item any) value.Value {
	switch item := item.(type) {
	case string:
		x, _ := strconv.ParseFloat(item, 64)
		return value.Scalar(x)
	case []any:
		all := value.Value{Shape: []int{len(item)}}
		for _, part := range item {
			v := fromJSON(part)
			all.Shape = append(all.Shape[:1], v.Shape...)
			all.Cells = append(all.Cells, v.Cells...)
		}
		return all
	}
	return value.Scalar(item.(float64))
}

// reals returns the elements of the arguments that are not integers.
func (c lawCall) reals() (point []float64) {
	for i, kind := range strings.Split(c.Types, ", ") {
		if !strings.HasPrefix(kind, "int") {
			point = append(point, fromJSON(c.Args[i]).Cells...)
		}
	}
	return point
}

// call runs the function with some cells in place of those elements.
func (c lawCall) call(m value.Machine, cells []value.Cell) value.Value {
	var args []value.Value
	for i, kind := range strings.Split(c.Types, ", ") {
		arg := fromJSON(c.Args[i])
		if !strings.HasPrefix(kind, "int") {
			arg.Cells, cells = cells[:len(arg.Cells)], cells[len(arg.Cells):]
		}
		args = append(args, arg)
	}
	return builtin(c.Name, c.Types)(m, args)
}

// stopOf returns what ends a function, or nil if it returns.
func stopOf(f func()) (stop *value.Stop) {
	defer func() {
		thrown := recover()
		if err, _ := thrown.(error); thrown != nil && !errors.As(err, &stop) {
			panic(thrown)
		}
	}()
	f()
	return nil
}

// recordedExpr records a function of an input, and returns the expression of its result.
func recordedExpr(known *eager.Machine, x value.Expr, f func(r *record.Recorder, x value.Value) value.Value) value.Expr {
	r := record.New(known)
	r.Draws = true
	leaf := r.Leaf(x.Shape()...)
	result := f(r, leaf)
	b := r.Builder()
	b.Seed = autodiff.Const(1)
	b.Bind(leaf, x)
	return b.Expr(result)
}

// lawRuns are the ways in which a program may meet a call. Known numbers have no gradient.
var lawRuns = map[string]func(t *testing.T, m *eager.Machine, c lawCall) (result float64, gradient []float64){
	"known": func(_ *testing.T, m *eager.Machine, c lawCall) (float64, []float64) {
		return c.call(m, c.reals()).Cells[0], []float64{}
	},
	"tracked": func(_ *testing.T, m *eager.Machine, c lawCall) (float64, []float64) {
		m.Reset(1)
		result, gradient := c.call(m, m.Track(c.reals())), c.reals()
		clear(gradient)
		m.Pullback(gradient, result.Cells, []float64{1})
		return m.Number(result.Cells[0]), gradient
	},
	"recorded": func(t *testing.T, m *eager.Machine, c lawCall) (float64, []float64) {
		point := append(c.reals(), 0) // an input is never empty
		x, gradient := autodiff.Input("x", len(point)), make([]float64, len(point))
		result := recordedExpr(m, x, func(r *record.Recorder, x value.Value) value.Value { return c.call(r, x.Cells) })
		program, err := autodiff.Compile(result, x)
		require.NoError(t, err)
		return program.NewEvaluator().Gradient(point, gradient), gradient[:len(point)-1]
	},
}

// disagreement says how a result differs from CmdStan's, or is empty.
func (c lawCall) disagreement(result float64, gradient []float64) string {
	differ := func(want, got float64) bool {
		return want != got && !(math.Abs(want-got) <= 1e-9*max(1, min(math.Abs(want), math.Abs(got))))
	}
	want := math.NaN()
	if !c.Rejects {
		want = fromJSON(c.Value).Cells[0]
	}
	switch {
	case math.IsNaN(want) && math.IsNaN(result):
		return ""
	case differ(want, result):
		return fmt.Sprintf("want %v, got %v", want, result)
	case math.IsInf(want, 0):
		return ""
	}
	slopes := fromJSON(c.Gradient).Cells
	for i, slope := range gradient {
		if !math.IsNaN(slopes[i]) && differ(slopes[i], slope) {
			return fmt.Sprintf("want the gradient %v, got %v", slopes, gradient)
		}
	}
	return ""
}

func TestDistributionsMatchCmdStan(t *testing.T) {
	text, err := os.ReadFile("testdata/univariate.jsonl")
	require.NoError(t, err)
	m := eager.New(1)
	for line := range bytes.Lines(text) {
		var c lawCall
		require.NoError(t, json.Unmarshal(line, &c))
		for how, run := range lawRuns {
			if how != "known" && c.Rejects && slices.ContainsFunc(c.reals(), func(x float64) bool { return x == 0 || math.IsInf(x, 0) }) {
				continue // guards take open ends as closed
			}
			result, gradient := math.NaN(), []float64(nil)
			if stop := stopOf(func() { result, gradient = run(t, m, c) }); stop != nil {
				assert.True(t, stop.Rejects, "%s%v, %s: %v", c.Name, c.Args, how, stop)
			}
			assert.Empty(t, c.disagreement(result, gradient), "%s%v, %s", c.Name, c.Args, how)
		}
	}
}

// inALoop returns the results of n visits to one place in a program.
func inALoop(r *record.Recorder, n int, turn func(i int) value.Value) value.Value {
	var site record.Site
	results := value.New(n)
	for i := range n {
		r.Visit(&site, syntax.Pos{})
		results.Cells[i] = turn(i).Cells[0]
	}
	r.Visit(&record.Site{}, syntax.Pos{})
	return results
}

// likelihoods give turn i of a loop, in which the arguments are provably in range. u is a vector of parameters.
var likelihoods = map[string]func(m value.Machine, u value.Value, i int) value.Value{
	"normal": func(m value.Machine, u value.Value, i int) value.Value {
		return ofScalars(m, "normal_lpdf", value.Scalar(float64(i)), u.At(i), ofScalars(m, "exp", u.At(0)))
	},
	"bounded scale": func(m value.Machine, u value.Value, i int) value.Value {
		scale := m.Apply(value.Add, value.Scalar(0.5), m.Apply(value.Mul, value.Scalar(9), ofScalars(m, "inv_logit", u.At(i))))
		return ofScalars(m, "student_t_lpdf", value.Scalar(float64(i)), value.Scalar(3), u.At(0), scale)
	},
	"lognormal": func(m value.Machine, u value.Value, i int) value.Value {
		return ofScalars(m, "lognormal_lpdf", ofScalars(m, "exp", u.At(i)), u.At(0), ofScalars(m, "exp", u.At(1)))
	},
	"beta": func(m value.Machine, u value.Value, i int) value.Value {
		return ofScalars(m, "beta_lpdf", ofScalars(m, "inv_logit", u.At(i)), value.Scalar(2), value.Scalar(3))
	},
	"poisson": func(m value.Machine, u value.Value, i int) value.Value {
		return builtin("poisson_lpmf", "int, real")(m, []value.Value{intValue(i % 5), ofScalars(m, "exp", u.At(i))})
	},
	"binomial": func(m value.Machine, u value.Value, i int) value.Value {
		return builtin("binomial_lpmf", "int, int, real")(m, []value.Value{intValue(i % 5), intValue(4), ofScalars(m, "inv_logit", u.At(i))})
	},
	"categorical_logit": func(m value.Machine, u value.Value, i int) value.Value {
		logits := value.Vector([]value.Cell{0, u.Cells[i], u.Cells[0]})
		return builtin("categorical_logit_lpmf", "int, vector")(m, []value.Value{intValue(1 + i%3), logits})
	},
	"ordered_probit": func(m value.Machine, u value.Value, i int) value.Value {
		return builtin("ordered_probit_lpmf", "int, real, vector")(m, []value.Value{intValue(1 + i%3), u.At(i), value.Vector([]float64{-1, 1})})
	},
}

func ofScalars(m value.Machine, name string, args ...value.Value) value.Value {
	return builtin(name, strings.Repeat("real, ", len(args)))(m, args)
}

func TestLoopsOfDensitiesBecomeAFewNodesWithoutGuards(t *testing.T) {
	m := eager.New(1)
	for name, turn := range likelihoods {
		listing := func(n int) string {
			u := autodiff.Input("u", n)
			total := recordedExpr(m, u, func(r *record.Recorder, u value.Value) value.Value {
				return value.Total(r, inALoop(r, n, func(i int) value.Value { return turn(r, u, i) }))
			})
			program, err := autodiff.CompileValues([]value.Expr{total}, u)
			require.NoError(t, err)
			return program.String()
		}
		short, long := listing(60), listing(600)
		assert.Equal(t, strings.Count(short, "\n"), strings.Count(long, "\n"), name)
		assert.NotContains(t, long, "NaN", name)
		assert.NotContains(t, long, "lessequal", name)
	}
}

func TestMistakesInTheArgumentsOfDistributions(t *testing.T) {
	pair, triple := []any{0.5, 1.5}, []any{1.0, 2.0, 3.0}
	for want, c := range map[string]lawCall{
		"normal_lpdf: sigma[2] is -1, but must be positive and finite": {
			Name: "normal_lpdf", Types: "real, real, vector", Args: []any{0.0, 0.0, []any{1.0, -1.0}}},
		"binomial_lpmf: y[3] is 3, but must be at most N, which is 2": {
			Name: "binomial_lpmf", Types: "int[], int, real", Args: []any{triple, 2.0, 0.5}},
		"gamma_lcdf: the sizes of the arguments must match, but are 2 and 3": {
			Name: "gamma_lcdf", Types: "vector, vector, real", Args: []any{pair, triple, 1.0}},
		"categorical_logit_lpmf: y[3] is 3, but must be from 1 to 2": {
			Name: "categorical_logit_lpmf", Types: "int[], vector", Args: []any{triple, pair}},
		"categorical_lpmf: theta is [0.5 1.5], but must sum to 1": {
			Name: "categorical_lpmf", Types: "int, vector", Args: []any{1.0, pair}},
		"poisson_log_glm_lpmf: the sizes of the arguments must match, but are 3 and 2": {
			Name: "poisson_log_glm_lpmf", Types: "int[], matrix, real, vector", Args: []any{triple, []any{pair, pair}, 0.0, pair}},
		"wiener_lpdf is not supported with var_beta and var_tau": {
			Name: "wiener_lpdf", Types: "real" + strings.Repeat(", real", 7), Args: slices.Repeat([]any{0.5}, 8)},
	} {
		assert.PanicsWithError(t, want, func() { c.call(eager.New(1), c.reals()) })
	}
}
