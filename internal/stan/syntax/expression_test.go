package syntax

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

func mustParse(t *testing.T, text string) *Program {
	t.Helper()
	p, err := Parse("test.stan", text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func parseExpression(t *testing.T, text string) Expr {
	t.Helper()
	return mustParse(t, "model { print("+text+"); }").Blocks[Model][0].(*Message).Args[0]
}

// bracketed spells an expression with each operation in prefix form.
func bracketed(e Expr) string {
	var head string
	switch e := e.(type) {
	case *Number:
		return fmt.Sprint(e.Value)
	case *Name:
		return e.Name
	case *Call:
		head = e.Name
	case *Logical:
		head = map[bool]string{true: "and", false: "or"}[e.And]
	case *Field:
		head = fmt.Sprint("field", e.Number)
	default:
		head = strings.TrimPrefix(fmt.Sprintf("%T", e), "*syntax.")
	}
	for _, operand := range Operands(e) {
		head += " " + bracketed(operand)
	}
	return "(" + head + ")"
}

func TestOperatorsGroupAsTheManualSays(t *testing.T) {
	for text, want := range map[string]string{
		"a - b - c":            "(subtract (subtract a b) c)",
		"a + b * c":            "(add a (multiply b c))",
		"a * b .* c ./ d":      "(elt_divide (elt_multiply (multiply a b) c) d)",
		"a / b % c":            "(modulus (divide a b) c)",
		`a * b \ c`:            "(multiply a (mdivide_left b c))",
		"a * b %/% c":          "(multiply a (int_divide b c))",
		"-a %/% b":             "(int_divide (minus a) b)",
		"-a ^ b":               "(minus (pow a b))",
		"a ^ -b":               "(pow a (minus b))",
		"a ^ -b * c":           "(multiply (pow a (minus b)) c)",
		"a ^ b .^ c":           "(pow a (elt_pow b c))",
		"a ^ b'":               "(pow a (transpose b))",
		"-a[1]'":               "(minus (transpose (Index a 1)))",
		"!a == b":              "(logical_eq (logical_negation a) b)",
		"a == b < c + d":       "(logical_eq a (logical_lt b (add c d)))",
		"a<-1":                 "(logical_lt a (minus 1))",
		"a || b && c != d":     "(or a (and b (logical_neq c d)))",
		"a ? b : c ? d : e":    "(Conditional a b (Conditional c d e))",
		"a || b ? c : d":       "(Conditional (or a b) c d)",
		"(a + b) * c":          "(multiply (add a b) c)",
		"t.1.2[3].1":           "(field0 (Index (field1 (field0 t)) 3))",
		"(a, (b,), {c}, [])":   "(Tuple a (Tuple b) (Array c) (Row))",
		"f(a | b, target())":   "(f a b (Target))",
		"a /* b */ + // c\n d": "(add a d)",
	} {
		if got := bracketed(parseExpression(t, text)); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestLiterals(t *testing.T) {
	for _, c := range []struct {
		text  string
		kind  types.Kind
		value float64
	}{
		{"010", types.Int, 10},
		{"2_147_483_647", types.Int, 1<<31 - 1},
		{"1.", types.Real, 1},
		{".25", types.Real, 0.25},
		{"1e3", types.Real, 1000},
		{"1_0.5E-1", types.Real, 1.05},
		{"2.5i", types.Complex, 2.5},
	} {
		if e := parseExpression(t, c.text).(*Number); e.Type().Kind != c.kind || e.Value != c.value {
			t.Errorf("%s is the %s %v", c.text, e.Type(), e.Value)
		}
	}
}

func TestSubscriptsKeepWhichEndsAreOpen(t *testing.T) {
	var got []string
	for _, s := range parseExpression(t, "x[i, a:b, a:, :b, :, , c ? a : b]").(*Index).Subscripts {
		got = append(got, fmt.Sprint(s.Index != nil, s.From != nil, s.To != nil))
	}
	const want = "true false false; false true true; false true false; false false true; false false false; false false false; true false false"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}
