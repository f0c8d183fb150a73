package library_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

var (
	parameter      = regexp.MustCompile(`\d+\.\d+`)
	passesFunction = regexp.MustCompile(`^\w+\([a-z_]+,`)
)

// expression is a line of testdata/functions.txt.
type expression struct {
	text, functions string
	point           []float64
	// want has CmdStan's value and then its gradient, or is nil after an error.
	want []float64
}

func numbers(t *testing.T, words []string) (all []float64) {
	t.Helper()
	for _, word := range words {
		x, err := strconv.ParseFloat(word, 64)
		require.NoError(t, err)
		all = append(all, x)
	}
	return all
}

func expressions(t *testing.T) (all []expression) {
	t.Helper()
	functions, err := os.ReadFile("testdata/functions.stan")
	require.NoError(t, err)
	table, err := os.ReadFile("testdata/functions.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(table)) {
		text, result, ok := strings.Cut(strings.TrimSpace(line), " => ")
		if !ok {
			continue
		}
		e := expression{text: text, functions: string(functions), point: numbers(t, parameter.FindAllString(text, -1))}
		if !passesFunction.MatchString(text) { // which spares parsing them
			e.functions, _, _ = strings.Cut(e.functions, "// To be passed")
		}
		if e.point == nil {
			e.point = []float64{0}
		}
		if result != "error" {
			e.want = numbers(t, strings.Fields(result))
		}
		all = append(all, e)
	}
	require.NotEmpty(t, all)
	return all
}

// with replaces each parameter, given its number and that of the argument which holds it.
func (e expression) with(spell func(k, argument int) string) string {
	var text strings.Builder
	from, depth, argument := 0, 0, 0
	for k, at := range parameter.FindAllStringIndex(e.text, -1) {
		for _, c := range e.text[from:at[0]] {
			switch {
			case strings.ContainsRune("([{", c):
				depth++
			case strings.ContainsRune(")]}", c):
				depth--
			case c == ',' && depth == 1 && !strings.HasPrefix(e.text, "["), depth == 0 && c == ' ':
				argument++
			}
		}
		text.WriteString(e.text[from:at[0]] + spell(k, argument))
		from = at[1]
	}
	return text.String() + e.text[from:]
}

// interpreted is a statement that no record can hold, so that its block runs on the eager machine.
const interpreted = "while (x[1] > 1e300) result = 0;"

// build makes the model whose log density is what some statements add to result.
func (e expression) build(t *testing.T, statements string) (*posterior.Posterior, error) {
	t.Helper()
	source := fmt.Sprintf("functions { %s } parameters { vector[%d] x; } transformed parameters { real result = 0; %s } model { target += result; }",
		e.functions, len(e.point), statements)
	program, err := syntax.Parse("test", source, nil)
	require.NoError(t, err)
	require.NoError(t, check.Program(program))
	return posterior.New(program, nil, posterior.Options{})
}

// evaluate returns that log density and its gradient, or nil after an error.
func (e expression) evaluate(t *testing.T, statements string) []float64 {
	t.Helper()
	p, err := e.build(t, statements)
	if err != nil {
		t.Log(err)
		return nil
	}
	density, err := p.Unconstrained()
	require.NoError(t, err)
	defer func() { // the interpreter meets a program's mistakes only now
		if stop := recover(); stop != nil {
			require.IsType(t, &syntax.Error{}, stop)
			t.Log(stop)
		}
	}()
	got := make([]float64, 1+len(e.point))
	got[0] = density.LogDensityGradient(e.point, got[1:], true)
	return got
}

// agree compares values and gradients. An error, a NaN and −∞ all reject a point, and have no gradient to compare.
func agree(t *testing.T, how string, want, got []float64, tolerance float64) {
	t.Helper()
	rejects := func(x []float64) bool { return x == nil || !(x[0] > math.Inf(-1)) }
	if rejects(want) || rejects(got) || math.IsInf(want[0], 1) {
		assert.True(t, rejects(want) && rejects(got) || want != nil && got != nil && want[0] == got[0], "%s: want %v, got %v", how, want, got)
		return
	}
	for k := range min(len(want), len(got)) {
		assert.InDelta(t, want[k], got[k], tolerance*max(1, math.Abs(want[k])), "%s: element %d", how, k)
	}
}

func (e expression) tolerance() float64 {
	if strings.Contains(e.text, "ode_") || strings.HasPrefix(e.text, "integrate") {
		return 1e-8
	}
	return 1e-10
}

func TestFunctionsMatchCmdStan(t *testing.T) {
	for _, e := range expressions(t) {
		t.Run(e.text, func(t *testing.T) {
			statement := "result = weigh(" + e.with(func(k, _ int) string { return fmt.Sprintf("x[%d]", k+1) }) + ");"
			agree(t, "recorded", e.want, e.evaluate(t, statement), e.tolerance())
			if e.want != nil {
				agree(t, "interpreted", e.want, e.evaluate(t, interpreted+statement), e.tolerance())
			}
			known := e.evaluate(t, "result = weigh("+e.text+");")
			agree(t, "known", e.want, known[:min(len(known), 1)], e.tolerance())
		})
	}
}

// Each argument is a constant or a parameter, and is the same in every turn of a loop or is not.
func TestLoopsEqualTheirTurnsOneByOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, e := range expressions(t) {
		if e.want == nil || math.IsNaN(e.want[0]) || math.IsInf(e.want[0], 0) || !parameter.MatchString(e.text) {
			continue
		}
		for _, bits := range []uint64{random.Uint64(), math.MaxUint64} {
			text := e.with(func(k, argument int) string {
				number := strconv.FormatFloat(e.point[k], 'e', -1, 64)
				if bits>>(2*argument)&2 != 0 {
					number = fmt.Sprintf("x[%d]", k+1)
				}
				if bits>>(2*argument)&1 != 0 {
					return "(" + number + " * (1 + turn / 1e3))"
				}
				return number
			})
			t.Run(text, func(t *testing.T) {
				loop := "for (turn in 1:9) result += turn * weigh(" + text + ");"
				want := e.evaluate(t, interpreted+loop)
				require.NotNil(t, want)
				agree(t, "in a loop", want, e.evaluate(t, loop), e.tolerance())
			})
		}
	}
}

// compiled returns the listing of a loop, and fails if that needs the interpreter.
func compiled(t *testing.T, turns int, body string) string {
	t.Helper()
	functions, err := os.ReadFile("testdata/functions.stan")
	require.NoError(t, err)
	e := expression{functions: string(functions), point: make([]float64, 2)}
	p, err := e.build(t, fmt.Sprintf("for (n in 1:%d) { real u = 1 + sin(n) / 2; result += %s; }", turns, body))
	require.NoError(t, err)
	require.Empty(t, p.Interpreted)
	program, err := p.Model.Compile()
	require.NoError(t, err)
	return program.String()
}

func TestALongerLoopIsNoLongerAProgram(t *testing.T) {
	for _, body := range []string{
		"log_mix(inv_logit(x[1] * u), u, x[2])",
		"log_sum_exp(softmax(x * u))",
		"quad_form([[u, 0], [x[1], 2]], x * u)",
		"sort_desc(x * u)[1]",
		"bessel_first_kind(2, x[1] * u)",
		"matrix_exp([[u, x[1]], [x[2], 0]])[1, 2]",
		"mdivide_left([[u, x[1]], [x[2], 3]], x)[1]",
		"simplex_jacobian(x * u)[1]",
		"ode_rk45(swing, x, u, {2, 3}, x[1] * u, {1, 2})[2, 1]",
		"integrate_ode_bdf(drain, {u}, 0, {u}, to_array_1d(x), {1.0}, rep_array(0, 0))[1, 1]",
		"solve_newton(curve, [1, 1]', u, x)[1]",
		"integrate_1d(bell, 0, u, to_array_1d(x), {0.0}, {0})",
	} {
		t.Run(body, func(t *testing.T) {
			assert.LessOrEqual(t, strings.Count(compiled(t, 400, body), "\n"), strings.Count(compiled(t, 200, body), "\n"))
		})
	}
}

func TestProductsWithDataAreFolded(t *testing.T) {
	for _, product := range []string{"[u, u * u] * x", "dot_product(x, [u, u * u])", "([[u, u * u]] * x)[1]"} {
		assert.NotContains(t, compiled(t, 777, "normal_lpdf(cos(n) | "+product+", 1)"), "777", product)
	}
}

// CmdStan cannot compile this call, so the closed form y = b + (y₀ − b)·exp(−k·t) stands in for it.
func TestARateThatTakesATupleIsSolvedOnTheMachine(t *testing.T) {
	e := expression{
		functions: "vector relax(real t, vector y, tuple(real, vector) p) { return p.1 * (p.2 - y); }",
		point:     []float64{0.5, 1.3, 0.7, 0.2},
	}
	y0, end, k, b := e.point[0], e.point[1], e.point[2], e.point[3]
	left := math.Exp(-k * end)
	want := []float64{b + (y0-b)*left, left, -k * (y0 - b) * left, -end * (y0 - b) * left, 1 - left}
	got := e.evaluate(t, "result = ode_rk45_tol(relax, x[1:1], 0, {x[2]}, 1e-11, 1e-11, 1000, (x[3], x[4:4]))[1, 1];")
	assert.InDeltaSlice(t, want, got, 1e-9)
}
