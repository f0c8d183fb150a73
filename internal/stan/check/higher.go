package check

import (
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// isHigherOrder reports whether a call is of a built-in function that takes a function, and not of the program's overload of it.
func (c *checker) isHigherOrder(e *syntax.Call) bool {
	if higherOrder[e.Name] == nil || c.functions[e.Name] == nil {
		return higherOrder[e.Name] != nil
	}
	if len(e.Args) == 0 {
		return false
	}
	first, ok := e.Args[0].(*syntax.Name)
	return ok && c.variables[first.Name] == nil
}

func (c *checker) higherOrderCall(e *syntax.Call) {
	f := chooseForm(e)
	name := c.callbackName(e, f)
	name.SetType(functionType)
	args := c.expressions(e.Args[1:])
	if f.slicing {
		f = slicingOver(f, e)
	}
	for i, param := range f.fixed {
		if !promotes(args[i], param.Type) {
			failArgument(e.Name, e.Args, i+1, []types.Type{param.Type})
		}
	}
	name.Function = c.callback(e, f, args[len(f.fixed):])
	handedOn := signatureOf(name.Function).Params[len(f.callback.Params):]
	params := slices.Concat([]types.Param{{Type: functionType}}, f.fixed, handedOn)
	c.requireData(e.Name, params, e.Args)
	e.Callee = syntax.Callee{
		Name:         e.Name,
		Signature:    types.Signature{Params: params, Result: f.result},
		Unnormalized: isUnnormalized(name.Name),
	}
	requireImplemented(e.At, e.Name)
}

func chooseForm(e *syntax.Call) form {
	var counts []int
	for _, f := range higherOrder[e.Name] {
		count := 1 + len(f.fixed)
		if len(e.Args) == count || f.variadic && len(e.Args) > count {
			return f
		}
		if f.variadic {
			fail(e.At, "%s takes at least %d arguments, but is given %d", e.Name, count, len(e.Args))
		}
		counts = append(counts, count)
	}
	failArity(e.At, e.Name, counts, len(e.Args))
	return form{}
}

// slicingOver returns the form of reduce_sum for the array that a call gives it.
func slicingOver(f form, e *syntax.Call) form {
	sliced := e.Args[1].Type()
	if sliced.Dims == 0 || sliced.Kind == types.Tuple {
		fail(e.Args[1].Pos(), "argument 2 of %s must be an array of numbers, vectors or matrices, but is %s", e.Name, sliced)
	}
	f.fixed = slices.Concat([]types.Param{{Type: sliced}}, f.fixed[1:])
	f.callback.Params = slices.Concat([]types.Param{{Type: sliced}}, f.callback.Params[1:])
	return f
}

func (c *checker) callbackName(e *syntax.Call, f form) *syntax.Name {
	name, ok := e.Args[0].(*syntax.Name)
	if !ok || c.variables[name.Name] != nil {
		fail(e.Args[0].Pos(), "argument 1 of %s must be the name of a function", e.Name)
	}
	if c.functions[normalized(name.Name)] == nil {
		fail(name.At, "%s needs a function of the functions block, which has no %s%s", e.Name, name.Name, suggestion(name.Name, maps.Keys(c.functions)))
	}
	if hasSuffix(name.Name, "_rng", "_lp", "_jacobian") || isDensity(name.Name) && !f.slicing {
		fail(name.At, "%s cannot be passed to %s, because of its suffix", name.Name, e.Name)
	}
	c.permit(name.At, name.Name)
	return name
}

// callback returns the overload of the function argument that fits a form, and takes the arguments that are handed on.
func (c *checker) callback(e *syntax.Call, f form, handedOn []types.Type) *syntax.Function {
	name := e.Args[0].(*syntax.Name)
	all := c.ownOverloads(normalized(name.Name))
	var fitting []syntax.Callee
	for _, callee := range all {
		if startsLike(callee.Signature, f.callback) {
			fitting = append(fitting, callee)
		}
	}
	best := cheapest(fitting, append(paramTypes(f.callback.Params), handedOn...))
	if best == nil {
		wanted := syntax.Callee{Name: normalized(name.Name), Signature: f.callback}
		for _, t := range handedOn {
			wanted.Signature.Params = append(slices.Clip(wanted.Signature.Params), types.Param{Type: t})
		}
		fail(name.At, "%s does not fit this call of %s\nThe call needs:%s\nThe program has:%s", name.Name, e.Name, listed([]syntax.Callee{wanted}), listed(all))
	}
	if len(best) > 1 {
		failAmbiguous(name.At, best)
	}
	return best[0].Function
}

// startsLike reports whether a function has the result and first arguments that are wanted, and asks for data only where it gets it.
func startsLike(sig, wanted types.Signature) bool {
	if !sig.Result.Equal(wanted.Result) || len(sig.Params) < len(wanted.Params) {
		return false
	}
	return slices.EqualFunc(sig.Params[:len(wanted.Params)], wanted.Params, func(param, given types.Param) bool {
		return param.Equal(given.Type) && (!param.DataOnly || given.DataOnly || !holdsReals(given.Type))
	})
}
