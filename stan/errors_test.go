package stan

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

func interpreted(s *settings) { s.Interpret = true }

// bothWays runs a test on the recorder, and on the interpreter that is its reference.
func bothWays(t *testing.T, test func(t *testing.T, how Option)) {
	t.Run("recorded", func(t *testing.T) { test(t, nil) })
	t.Run("interpreted", func(t *testing.T) { test(t, interpreted) })
}

// firstError goes from a valid program to its draws.
func firstError(t *testing.T, source, json string, options ...Option) error {
	t.Helper()
	program, err := Parse("p.stan", source, options...)
	require.NoError(t, err)
	data, err := ParseData("data", []byte(json))
	require.NoError(t, err)
	m, err := program.Model(data)
	if err == nil {
		_, err = mcmc.Sample(context.Background(), m, mcmc.Options{Chains: 1})
	}
	return err
}

// requireOnLineTwo wants an error that has some text, and a place on line 2 of the program.
func requireOnLineTwo(t *testing.T, err error, text string) {
	t.Helper()
	placed, ok := errors.AsType[*Error](err)
	require.True(t, ok, "%v", err)
	assert.Equal(t, 2, placed.Line, "%v", err)
	assert.Regexp(t, text, placed.Message)
	assert.Regexp(t, `^(mcmc: )?stan: p.stan:`, err.Error())
}

func TestMistakesInDataNameTheVariableAndItsDeclaration(t *testing.T) {
	for _, c := range []struct{ declaration, y, want string }{
		{"real y;", `null`, `y is missing`},
		{"int y;", `1.5`, `y is 1.5.* int`},
		{"int y;", `3000000000`, `y is .* int`},
		{"real y;", `[1, 2]`, `y .* real`},
		{"vector[N] y;", `[1, 2, 3]`, `y has length 3.*vector\[2\]`},
		{"matrix[N, 3] y;", `[[1, 2], [3, 4]]`, `y\[1\] has length 2.*matrix\[2, ?3\]`},
		{"array[N] int<lower=1, upper=N> y;", `[1, 3]`, `y\[2\] is 3, .*upper=2`},
		{"array[N] vector<lower=0>[1] y;", `[[1], ["NaN"]]`, `y\[2,1\] is NaN, .*lower=0`},
		{"simplex[N] y;", `[0.5, 0.6]`, `y .*simplex`},
		{"ordered[N] y;", `[2, 1]`, `y.* ordered`},
		{"cov_matrix[N] y;", `[[1, 2], [2, 1]]`, `y .*cov_matrix`},
		{"tuple(real, int<lower=0>) y;", `{"1": 1, "2": -1}`, `y.2 is -1, .*lower=0`},
		{"vector[N - 3] y;", `[]`, `y.* -1`},
	} {
		t.Run(c.declaration, func(t *testing.T) {
			json := strings.Replace(`{"N": 2, "y": `+c.y+"}", `, "y": null`, "", 1)
			requireOnLineTwo(t, firstError(t, "data { int N;\n"+c.declaration+"\n} parameters { real x; }", json), c.want)
		})
	}
}

// The statements go on line 2. Some points get to them only while sampling.
var blocks = map[string]string{
	"transformed data":       "transformed data { real x = 1; vector[3] v = [x, 2, 3]';\n%\n} parameters { real z; } model { z ~ std_normal(); }",
	"model":                  "parameters { real x; } model { vector[3] v = [x, 2, 3]'; x ~ std_normal();\n%\n}",
	"a branch":               "parameters { real x; } model { vector[3] v = [x, 2, 3]'; x ~ std_normal(); if (x > 2.1) {\n%\n} }",
	"transformed parameters": "parameters { real x; } transformed parameters { vector[3] v = [x, 2, 3]';\n%\n} model { x ~ std_normal(); }",
	"generated quantities":   "parameters { real x; } model { x ~ std_normal(); } generated quantities { vector[3] v = [x, 2, 3]';\n%\n}",
}

func TestMistakesInRunningShowTheirLine(t *testing.T) {
	for statement, want := range map[string]string{
		"v[1] = v[N + 2];":                        `index.* 4`,
		"v[N - 2] = x;":                           `index.* 0`,
		"v[1:2] = v[{1, 2 * N}];":                 `index.* 4`,
		"v = v[N:4];":                             `index.* 4`,
		"v[1] = v[3 + (x > 0)];":                  `index.* 4`,
		"v = v[1:N];":                             `3.*2|2.*3`,
		"v[1:N] = v;":                             `3.*2|2.*3`,
		"v += v[1:N];":                            `3.*2|2.*3`,
		"v[1] = [x, 1] * v;":                      `3.*2|2.*3`,
		"v[1] = normal_lpdf(v | v[1:N], 1);":      `3.*2|2.*3`,
		"{ vector[N - 3] w; }":                    `w.* -1`,
		"{ matrix[N * 100000, 200000] w; }":       `limit`,
		`fatal_error("N is ", N);`:                `^N is 2$`,
		`if (x > 0) fatal_error(v[2:], x > 0.0);`: `^\[2,3\]1$`,
	} {
		for name, block := range blocks {
			t.Run(statement+" in "+name, func(t *testing.T) {
				bothWays(t, func(t *testing.T, how Option) {
					source := "data { int N; } " + strings.Replace(block, "%", statement, 1)
					requireOnLineTwo(t, firstError(t, source, `{"N": 2}`, how), want)
				})
			})
		}
	}
}

func TestAFatalErrorShowsTheNumbersOfItsOwnTurn(t *testing.T) {
	bothWays(t, func(t *testing.T, how Option) {
		requireOnLineTwo(t, firstError(t, `parameters { real<lower=0, upper=1> x; } model {
			for (n in 1:4) if (n + x > 3) fatal_error("at ", n, " it is ", floor(n + x) / 2, "?"); }`, "{}", how), `^at 3 it is 1.5\?$`)
	})
}

func TestAFatalErrorThatIsNotReachedChangesNothing(t *testing.T) {
	assert.NoError(t, firstError(t, "parameters { real x; } model { x ~ normal(0, 1); if (x > 1e300) fatal_error(sqrt(x)); }", "{}"))
}

func TestEndlessRecursionIsRefused(t *testing.T) {
	for _, end := range []string{"x == 0.5 ? 0 :", ""} {
		functions := "functions { real f(real x) { return " + end + "\nf(x) + 1; } }"
		for _, name := range []string{"transformed data", "model"} {
			source := functions + strings.Replace(blocks[name], "%", "v[1] = f(x);", 1)
			requireOnLineTwo(t, firstError(t, source, "{}"), "nested over the limit of 10000")
		}
	}
}

func TestTransformedDataMustBeValid(t *testing.T) {
	for statement, want := range map[string]string{
		"real<lower=0> y = -N;":       `y is -2, .*lower=0`,
		`reject("N is ", N);`:         `^N is 2$`,
		"int y = 1 %/% (N - 2);":      `the divisor is 0`,
		"int y = 1 % (N - 2);":        `the divisor is 0`,
		"real y = normal_rng(0, -N);": `normal_rng`,
	} {
		requireOnLineTwo(t, firstError(t, "data { int N; } transformed data {\n"+statement+"}", `{"N": 2}`), want)
	}
}

func TestDataThatAProgramsOwnDensityRulesOutAreRefused(t *testing.T) {
	assert.ErrorContains(t, firstError(t, `functions { real wait_lpdf(real y, real rate) { return y < 0 ? negative_infinity() : log(rate) - rate * y; } }
		data { vector[2] y; } parameters { real<lower=0> rate; } model { for (each in y) each ~ wait(rate); }`, `{"y": [1, -1]}`), "adds -Inf")
}

func TestTooManyParametersAreRefusedBeforeTheyTakeMemory(t *testing.T) {
	source := "parameters { real x;\narray[100000000] tuple(real, real, real) y; }"
	requireOnLineTwo(t, firstError(t, source, "{}"), "y brings the program to 300000001 parameters")
}
