package check

import (
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

func signatureOf(f *syntax.Function) types.Signature {
	sig := types.Signature{Result: f.Result, Params: make([]types.Param, len(f.Params))}
	for i, param := range f.Params {
		sig.Params[i] = types.Param{Type: param.Type, DataOnly: param.DataOnly}
	}
	return sig
}

func paramTypes(params []types.Param) []types.Type {
	list := make([]types.Type, len(params))
	for i, param := range params {
		list[i] = param.Type
	}
	return list
}

// overloadKey is what tells overloads apart. The result and the qualifier data do not.
func overloadKey(name string, args []types.Type) string {
	spelled := make([]string, len(args))
	for i, t := range args {
		spelled[i] = t.String()
	}
	return name + "(" + strings.Join(spelled, ", ") + ")"
}

func keyOf(f *syntax.Function) string { return overloadKey(f.Name, paramTypes(signatureOf(f).Params)) }

// declareFunctions enters every definition before any body is checked, since their order is free.
func (c *checker) declareFunctions(functions []*syntax.Function) {
	latest := map[string]*syntax.Function{}
	for _, f := range functions {
		checkHeading(f)
		key := keyOf(f)
		if earlier := latest[key]; earlier != nil {
			checkRedeclaration(f, earlier)
		}
		latest[key] = f
		if f.Body == nil {
			continue
		}
		if len(c.functions[f.Name]) == MaxOverloads {
			fail(f.At, "%s has more than %d overloads, which is the limit", f.Name, MaxOverloads)
		}
		c.functions[f.Name] = append(c.functions[f.Name], f)
	}
	for _, f := range functions {
		if f.Body == nil && latest[keyOf(f)] == f {
			fail(f.At, "%s is declared but not defined\nA function's body must be in Stan: none is taken from C++.", keyOf(f))
		}
	}
}

func checkRedeclaration(f, earlier *syntax.Function) {
	line := earlier.At.Line()
	if !f.Result.Equal(earlier.Result) {
		fail(f.At, "%s returns %s on line %d\nOverloads must differ in their arguments.", keyOf(f), earlier.Result, line)
	}
	if earlier.Body != nil || f.Body == nil {
		fail(f.At, "%s is already declared, on line %d", keyOf(f), line)
	}
	for i, param := range f.Params {
		if param.DataOnly != earlier.Params[i].DataOnly {
			fail(param.At, "%s is qualified as data either here or on line %d, but not in both", param.Name, line)
		}
	}
}

// checkHeading applies the rules on a function's name, arguments and result.
func checkHeading(f *syntax.Function) {
	requireSupported(f.At, f.Result)
	for _, param := range f.Params {
		requireSupported(param.At, param.Type)
	}
	if isUnnormalized(f.Name) {
		fail(f.At, "%s cannot be defined\nDefine %s, which provides it.", f.Name, normalized(f.Name))
	}
	if forms := higherOrder[f.Name]; forms != nil && forms[0].variadic {
		fail(f.At, "the built-in function %s cannot be overloaded", f.Name)
	}
	args := paramTypes(signatureOf(f).Params)
	for _, sig := range builtinSignatures(f.Name) {
		if cost, ok := costOf(args, sig.Params); ok && cost == 0 {
			fail(f.At, "%s is a built-in function\nGive this one another name, or remove it.", keyOf(f))
		}
	}
	if isConditional(f.Name) && !f.Result.Equal(realType) {
		fail(f.At, "%s is a probability function, so it must return real", f.Name)
	}
	switch {
	case hasSuffix(f.Name, "_lpdf") && (len(args) == 0 || !holdsReals(args[0])):
		fail(f.At, "the first argument of %s must hold reals\nA distribution of integers ends in _lpmf.", f.Name)
	case hasSuffix(f.Name, "_lpmf") && (len(args) == 0 || holdsReals(args[0])):
		fail(f.At, "the first argument of %s must hold integers\nA distribution of reals ends in _lpdf.", f.Name)
	}
}

func (c *checker) functionBody(f *syntax.Function) {
	c.function = f
	c.slots = 0
	c.scoped(func() {
		for _, param := range f.Params {
			c.declare(param)
			c.readOnly[param] = "an argument of the function"
		}
		if f.Body != nil && c.statement(f.Body) != returns && f.Result.Kind != types.Void {
			fail(f.At, "%s may end without returning a value\nEvery branch must end in return, reject or fatal_error.", f.Name)
		}
	})
	f.Slots = c.slots
	c.function = nil
}
