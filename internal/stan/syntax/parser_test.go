package syntax

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// everything has each kind of declaration and statement.
const everything = `
functions {
  real twice(data real x);
  real twice(data real x) { return 2 * x; }
  void show(array[,] tuple(int, vector) t) { print("t = ", t); return; }
}
data {
  int<lower=1, upper=9> N, M;
  array[N, 2] tuple(real<upper=0>, cov_matrix[M]) t;
}
parameters { vector<multiplier=2, offset=1>[N] v; }
transformed parameters { jacobian += v; }
model {
  real a = 1, b;
  (a, b) = (2, 3);
  a *= b;
  for (i in 1:N) if (i > 1) if (i > 2) break; else continue;
  for (x in v) { x ~ normal(0, 1) T[, 2]; }
  while (0) ;
  profile("p") { target += a; reject("no"); }
  {a, b} ~ normal(0, 1);
}
generated quantities { show({{(1, v)}}); }`

func TestDeclarations(t *testing.T) {
	p := mustParse(t, everything)
	data := p.Declarations(Data)
	if len(data) != 3 || data[0].Sized != data[1].Sized || bracketed(data[1].Sized.Upper) != "9" {
		t.Error("N and M do not share their bounds")
	}
	if got := data[2].Variable.Type.String(); got != "array[,] tuple(real, matrix)" {
		t.Errorf("t is %s", got)
	}
	if square := data[2].Sized.Fields[1]; square.Constraint != CovMatrix || len(square.Sizes) != 2 {
		t.Errorf("the covariance is %+v", square)
	}
	if v := p.Declarations(Parameters)[0].Sized; bracketed(v.Offset) != "1" || bracketed(v.Multiplier) != "2" {
		t.Error("the offset and multiplier are mixed up")
	}
	if f := p.Functions; f[0].Body != nil || f[1].Body == nil || !f[1].Params[0].DataOnly {
		t.Error("the declaration and definition of twice are mixed up")
	}
}

func TestElseBelongsToTheNearestIf(t *testing.T) {
	outer := mustParse(t, everything).Blocks[Model][4].(*For).Body.(*If)
	if outer.Else != nil || outer.Then.(*If).Else == nil {
		t.Error("the outer if has the else")
	}
}

func TestABraceStartsAScopeOrAnArray(t *testing.T) {
	for text, want := range map[string]string{
		"{} [1] ~ f();":        "*syntax.Scope",
		"{ {} } [1] ~ f();":    "*syntax.Scope",
		"{ x = {1}; }":         "*syntax.Scope",
		"{ {1, 2} ~ f(); }":    "*syntax.Scope",
		"{1} ~ f();":           "*syntax.Tilde",
		"{{1}, {2}}[1] ~ f();": "*syntax.Tilde",
	} {
		if got := fmt.Sprintf("%T", mustParse(t, "model { "+text+" }").Blocks[Model][0]); got != want {
			t.Errorf("%s starts with a %s", text, got)
		}
	}
}

// mistakes have @ where the caret belongs.
var mistakes = map[string]string{
	"@datum {}":                             "expected a block",
	"model {} @data {}":                     "must come before the model block",
	"data {} @data {}":                      "second data block",
	"model @{ print(1);":                    "is not closed",
	"model { x = 1@ }":                      `expected ";"`,
	"model { { x = 1@ } }":                  `expected ";"`,
	"model { x = (1 + @; }":                 "expected an expression",
	"model { x @<- 1; }":                    "Write = instead",
	"model { @# note\n}":                    "Write // instead",
	"model { @/* note }":                    "comment is not closed",
	`model { print(@"a); }`:                 "string is not closed",
	"model { real @σ; }":                    "only ASCII",
	"model { print(\"σ\", @2147483648); }":  "write 2147483648.0",
	"model { if (x @= 1) ; }":               "write ==",
	"model { @f(x) = 1; }":                  "cannot be assigned to",
	"model { @(a, b) += c; }":               "cannot be assigned to",
	"model { x = t@.0; }":                   "numbered from 1",
	"model { x = @true; }":                  "Write 1 for true",
	"model { x = @target; }":                "Read it with target()",
	"model { x = @{}; }":                    "needs an element",
	"model { @simplex[2] s; }":              "local variable cannot be constrained",
	"model { @double x; }":                  "is not a type",
	"data { real<lower=0> y@[N, 2]; }":      "Write: array[N, 2] real<lower=0> y;",
	"data { real @x = 1; }":                 "cannot be given a value",
	"data { real @lower; }":                 "reserved word",
	"data { real @lp__; }":                  "two underscores",
	"data { @matrix[2] m; }":                "its rows and columns",
	"data { vector[2]@<lower=0> v; }":       "bounds come before sizes",
	"data { int<@offset=1> n; }":            "an int takes no offset",
	"data { real<lower=0, @offset=1> x; }":  "not both",
	"data { real<lower=0, @lower=1> x; }":   "given twice",
	"functions { void f(real@[] x) {} }":    "Write: array[] real",
	"functions { void f(vector[@2] x) {} }": "have no sizes",
	"functions { real f() @return 1; }":     `expected "{" or ";"`,
}

func TestMistakesAreShownWhereTheyAre(t *testing.T) {
	for marked, want := range mistakes {
		before, after, _ := strings.Cut(marked, "@")
		_, err := Parse("test.stan", "// first line\n"+before+after, nil)
		var e *Error
		if !errors.As(err, &e) || !strings.Contains(e.Message, want) || e.Line != 2 || e.Column != 1+len([]rune(before)) {
			t.Errorf("%s: want %q, got %v", marked, want, err)
		}
	}
}

func TestCaretFollowsTabsAndWideCharacters(t *testing.T) {
	_, err := Parse("a.stan", "model {\r\n\t/* 確率 */ $\r\n}", nil)
	const want = "a.stan:2:11: unexpected character '$'\n  2 | \t/* 確率 */ $\n    | \t           ^"
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestLimitsGiveShortRefusals(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, 100*MaxDepth) }
	for name, text := range map[string]string{
		"size":        strings.Repeat(" ", MaxSize+1),
		"parentheses": "model { x = " + many("("),
		"signs":       "model { x = " + many("-"),
		"sums":        "model { x = 1" + many("+1"),
		"powers":      "model { x = 1" + many("^1"),
		"choices":     "model { x = " + many("1?1:"),
		"indexes":     "model { x = y" + many("[1]"),
		"transposes":  "model { x = y" + many("'"),
		"scopes":      "model " + many("{"),
		"branches":    "model { " + many("if (1) ; else "),
		"tuples":      "data { " + many("tuple("),
		"arguments":   "functions { void f(" + many("tuple("),
	} {
		_, err := Parse("test.stan", text, nil)
		if err == nil || !strings.Contains(err.Error(), "limit") || len(err.Error()) > 1000 {
			t.Errorf("%s: got %.1000v", name, err)
		}
	}
	mustParse(t, "model { x = 1"+strings.Repeat("+1", MaxDepth-10)+"; }")
}

func FuzzParse(f *testing.F) {
	f.Add(everything)
	for marked := range mistakes {
		f.Add(strings.Replace(marked, "@", "", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse("fuzz.stan", text, nil)
		if err == nil {
			mustParse(t, p.Text)
			return
		}
		var e *Error
		if !errors.As(err, &e) || e.Line < 1 || e.Line > 1+strings.Count(text, "\n") || strings.Contains(e.Message, "%!") || len(e.Error()) > 2000 {
			t.Errorf("the error is malformed: %v", err)
		}
	})
}
