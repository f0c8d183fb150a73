package check_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/library"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// requireResolved fails unless an expression has all that running it needs.
func requireResolved(t *testing.T, e syntax.Expr) {
	t.Helper()
	resolved := e.Type().Kind != types.Void
	switch e := e.(type) {
	case *syntax.String:
		resolved = true
	case *syntax.Name:
		resolved = resolved && (e.Variable == nil) != (e.Function == nil)
	case *syntax.Call:
		callee := e.Callee
		defined := callee.Function != nil && callee.Function.Body != nil || library.Signatures(callee.Name) != nil
		resolved = defined && len(callee.Signature.Params) == len(e.Args) && e.Type().Equal(callee.Signature.Result)
	}
	if !resolved {
		t.Error(e.Pos().Errorf("this is not resolved"))
	}
}

// eachExpression finds them by reflection, so that it cannot miss one in the way that the checker does.
func eachExpression(v reflect.Value, seen map[any]bool, visit func(syntax.Expr)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() || v.Kind() == reflect.Pointer && seen[v.Interface()] {
			return
		}
		if v.Kind() == reflect.Pointer {
			seen[v.Interface()] = true
		} else if e, ok := v.Interface().(syntax.Expr); ok {
			visit(e)
		}
		eachExpression(v.Elem(), seen, visit)
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			eachExpression(v.Index(i), seen, visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanInterface() {
				eachExpression(v.Field(i), seen, visit)
			}
		}
	default:
	}
}

func FuzzProgram(f *testing.F) {
	for _, text := range valid {
		f.Add(text)
	}
	for marked := range mistakes {
		f.Add(unmarked(marked))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := syntax.Parse("fuzz.stan", text, nil)
		if err != nil {
			return
		}
		err = check.Program(p)
		if err == nil {
			eachExpression(reflect.ValueOf(p), map[any]bool{}, func(e syntax.Expr) { requireResolved(t, e) })
			return
		}
		var e *syntax.Error
		if !errors.As(err, &e) || e.Line < 1 || strings.Contains(e.Message, "%!") {
			t.Errorf("the error is malformed: %v", err)
		}
	})
}
