package check_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// checked returns the tree of a program that must parse, and the verdict on it.
func checked(t *testing.T, text string) (*syntax.Program, error) {
	t.Helper()
	p, err := syntax.Parse("test.stan", text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p, check.Program(p)
}

func mustCheck(t *testing.T, text string) *syntax.Program {
	t.Helper()
	p, err := checked(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// printed returns the expression of a model block that is one print statement.
func printed(p *syntax.Program) syntax.Expr {
	return p.Blocks[syntax.Model][0].(*syntax.Message).Args[0]
}

func spelled(callee *syntax.Callee) string {
	if callee == nil {
		return "none"
	}
	var params []string
	for _, param := range callee.Signature.Params {
		params = append(params, param.String())
	}
	return fmt.Sprintf("%s %s(%s)", callee.Signature.Result, callee.Name, strings.Join(params, ", "))
}

func unmarked(text string) string { return strings.Replace(text, "@", "", 1) }

func TestValidProgramsAreAccepted(t *testing.T) {
	for _, text := range valid {
		if _, err := checked(t, text); err != nil {
			t.Error(err)
		}
	}
}

func TestMistakesAreShownWhereTheyAre(t *testing.T) {
	for marked, want := range mistakes {
		_, err := checked(t, unmarked(marked))
		var e *syntax.Error
		if !errors.As(err, &e) || !strings.Contains(e.Message, want) || e.Column != 1+strings.Index(marked, "@") || e.Unsupported != "" {
			t.Errorf("%s: want %q, got %v", marked, want, err)
		}
	}
}

func TestStancGivesTheSameVerdicts(t *testing.T) {
	stanc := os.Getenv("KURUMI_STANC")
	if stanc == "" {
		t.Skip("set KURUMI_STANC to the path of stanc")
	}
	path := filepath.Join(t.TempDir(), "test.stan")
	expect := func(text string, accepted bool) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.CommandContext(t.Context(), stanc, path).CombinedOutput(); (err == nil) != accepted {
			t.Errorf("stanc differs on %s\n%s", text, out)
		}
	}
	for _, text := range valid {
		expect(text, true)
	}
	for marked := range mistakes {
		expect(unmarked(marked), false)
	}
}

func TestTypesOfExpressions(t *testing.T) {
	const data = "data { int n; array[2] int ns; vector[2] v; matrix[2, 2] m; array[2, 2] matrix[2, 2] ms; } "
	for text, want := range map[string]string{
		"n / n":                  "int",
		"n / 2.0":                "real",
		"n ^ n":                  "real",
		"0.5 < n":                "int",
		"v' * v":                 "real",
		"v * v'":                 "matrix",
		"v' / m":                 "row_vector",
		`m \ v`:                  "vector",
		"n ? 1 : 0.5":            "real",
		"{ns, {0.5}}":            "array[,] real",
		"{(1, 0.5), (0.5, 1)}":   "array[] tuple(real, real)",
		"[]":                     "row_vector",
		"[v', [1, 0.5]]":         "matrix",
		"(n, v).2":               "vector",
		"v[ns]":                  "vector",
		"m[1]":                   "row_vector",
		"m[ns]":                  "matrix",
		"m[1, :]":                "row_vector",
		"m[:, 1]":                "vector",
		"m[1, 1]":                "real",
		"ms[1]":                  "array[] matrix",
		"ms[ns, 1, 1]":           "array[] row_vector",
		"ms[:, 2:, ns, 1]":       "array[,] vector",
		"ms[1, :, 1, 1]":         "array[] real",
		"exp(ns)":                "array[] real",
		"sum(ns)":                "int",
		"normal_lpdf(ns | v, n)": "real",
	} {
		if got := printed(mustCheck(t, data+"model { print("+text+"); }")).Type().String(); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestOverloadsTakeTheFewestPromotions(t *testing.T) {
	const functions = `functions {
		int f(int a, real b);
		int f(int a, real b) { return 1; }
		real f(real a, real b) { return 2; }
		real fma(int a, int b, int c) { return 3; }
	}`
	for text, want := range map[string]string{
		"f(1, 2)":        "int f(int, real) true",
		"f(1.0, 2)":      "real f(real, real) true",
		"fma(1, 2, 3)":   "real fma(int, int, int) true",
		"fma(1, 2, 3.0)": "real fma(real, real, real) false",
		"[1] / [[1]]":    "row_vector mdivide_right(row_vector, matrix) false",
	} {
		callee := printed(mustCheck(t, functions+"model { print("+text+"); }")).(*syntax.Call).Callee
		own := callee.Function != nil && callee.Function.Body != nil
		if got := fmt.Sprint(spelled(&callee), " ", own); got != want {
			t.Errorf("%s calls %s, want %s", text, got, want)
		}
	}
}

func TestDistributionStatementsAndTheirTruncations(t *testing.T) {
	const functions = "functions { real f_lpdf(real y, int a, int b) { return 1; } real f_lpmf(int y, real a, real b) { return 2; } }"
	for text, want := range map[string]string{
		"1 ~ f(2, 3) T[,]":           "real f_lpmf(int, real, real); none; none; none",
		"1.0 ~ f(2, 3) T[,]":         "real f_lpdf(real, int, int); none; none; none",
		"1 ~ exponential(1) T[0, 2]": "real exponential_lpdf(real, real); real exponential_lcdf(real, real); none; none",
		"{1} ~ poisson(1) T[1, ]":    "real poisson_lpmf(array[] int, real); none; real poisson_lccdf(int, real); real poisson_lpmf(int, real)",
	} {
		s := mustCheck(t, functions+"model { "+text+"; }").Blocks[syntax.Model][0].(*syntax.Tilde)
		cut := s.Truncation
		got := strings.Join([]string{spelled(&s.Density.Callee), spelled(cut.LCDF), spelled(cut.LCCDF), spelled(cut.Mass)}, "; ")
		if got != want || !s.Density.Callee.Unnormalized {
			t.Errorf("%s calls %s", text, got)
		}
	}
}

func TestCallsThatTakeFunctions(t *testing.T) {
	for text, want := range map[string]string{
		"ode_rk45(slope, [a]', 0, {1}, 2)":             "array[] vector ode_rk45(function, vector, real, array[] real, real) slope/3 false",
		"ode_rk45(slope, [a]', 0, {1}, a, 2)":          "array[] vector ode_rk45(function, vector, real, array[] real, real, real) slope/4 false",
		"reduce_sum(part_lupmf, {1}, 1, a)":            "real reduce_sum(function, array[] int, int, real) part_lpmf/4 true",
		"integrate_1d(area, 0, a, {a}, {1.}, {1})":     "real integrate_1d(function, real, real, array[] real, array[] real, array[] int) area/5 false",
		"map_rect(shard, [a]', {[a]'}, {{1.}}, {{1}})": "vector map_rect(function, vector, array[] vector, array[,] real, array[,] int) shard/4 false",
	} {
		// A call is resolved before the library is asked whether it has the function.
		p, err := checked(t, callbacks+"model { print("+text+"); }")
		if err != nil && !errors.Is(err, errors.ErrUnsupported) {
			t.Fatal(err)
		}
		e := printed(p).(*syntax.Call)
		f := e.Args[0].(*syntax.Name).Function
		if got := fmt.Sprintf("%s %s/%d %t", spelled(&e.Callee), f.Name, len(f.Params), e.Callee.Unnormalized); got != want {
			t.Errorf("%s calls %s", text, got)
		}
	}
}

func TestVariablesGetTheirBlocksAndSlots(t *testing.T) {
	p := mustCheck(t, `functions { void f(int n, real x) { { real a; } real a; } }
		data { matrix[2, 2] m; }
		transformed data { for (x in m) print(x); }
		model { real local; }
		generated quantities { real drawn; }`)
	if p.Functions[0].Slots != 4 || p.Functions[0].Params[1].Slot != 1 || p.Slots != 4 {
		t.Errorf("f has %d slots, and the program %d", p.Functions[0].Slots, p.Slots)
	}
	loop := p.Blocks[syntax.TransformedData][0].(*syntax.ForEach)
	var got []string
	for _, v := range []*syntax.Variable{
		loop.Container.(*syntax.Name).Variable, loop.Variable,
		p.Declarations(syntax.Model)[0].Variable, p.Declarations(syntax.GeneratedQuantities)[0].Variable,
	} {
		got = append(got, fmt.Sprint(v.Type, v.Block, v.Global, v.Slot))
	}
	const want = "matrix data true 0; real transformed data false 1; real model false 2; real generated quantities true 3"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsLeftOutIsRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"data { tuple(real, complex_vector[2]) z; }": "complex",
		"functions { void f(complex z) {} }":         "complex",
		"model { print(2i); }":                       "complex",
		"model { print(fft([1]')); }":                "fft",
	} {
		_, err := checked(t, text)
		var e *syntax.Error
		if !errors.Is(err, errors.ErrUnsupported) || !errors.As(err, &e) || e.Unsupported != want {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestLimitsGiveShortRefusals(t *testing.T) {
	var overloads strings.Builder
	for i := range check.MaxOverloads + 1 {
		fmt.Fprintf(&overloads, "void f(%s x, %s y) {}", types.Type{Kind: types.Int, Dims: i / 16}, types.Type{Kind: types.Int, Dims: i % 16})
	}
	for _, text := range []string{
		"functions { void f(tuple(int, array[" + strings.Repeat(",", check.MaxArrayDims) + "] int) t) {} }",
		"model { print(" + strings.Repeat("{", check.MaxArrayDims+1) + "1" + strings.Repeat("}", check.MaxArrayDims+1) + "); }",
		"functions {" + overloads.String() + "}",
		"data { tuple(int" + strings.Repeat(", int", check.MaxTupleFields) + ") t; }",
		"model { print((1" + strings.Repeat(", (1, 1)", check.MaxTupleFields/3+1) + ")); }",
	} {
		if _, err := checked(t, text); err == nil || !strings.Contains(err.Error(), "the limit") || len(err.Error()) > 1000 {
			t.Errorf("got %.1000v", err)
		}
	}
}
