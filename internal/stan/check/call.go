package check

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/library"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// call checks a call or an operator, whose result may be void.
func (c *checker) call(e *syntax.Call) types.Type {
	if e.Operator != "" {
		c.expressions(e.Args)
		return c.operator(e)
	}
	name := normalized(e.Name)
	c.requireFunction(e.At, name)
	checkBar(e)
	c.permit(e.At, e.Name)
	if c.isHigherOrder(e) {
		c.higherOrderCall(e)
	} else {
		c.expressions(e.Args)
		e.Callee = c.resolve(e.At, name, e.Args)
		e.Callee.Unnormalized = name != e.Name
	}
	e.SetType(e.Callee.Signature.Result)
	return e.Type()
}

// operator resolves one whose operands are checked. A program's own functions do not overload it.
func (c *checker) operator(e *syntax.Call) types.Type {
	name, args := e.Name, typesOf(e.Args)
	if name == "divide" && !args[0].IsScalar() && args[1].Equal(matrixType) {
		name = "mdivide_right"
	}
	key := e.Operator + overloadKey(name, args)
	callee, ok := c.resolved[key]
	if !ok {
		best := cheapest(calleesOf(name, library.Signatures(name)), args)
		if best == nil {
			failOperator(e, args)
		}
		callee = best[0]
		c.resolved[key] = callee
	}
	e.Callee = callee
	return callee.Signature.Result
}

// builtinSignatures returns the overloads that a program may call by a name, with values for arguments.
func builtinSignatures(name string) []types.Signature {
	if name == "int_divide" || name == "elt_pow" || higherOrder[name] != nil {
		return nil
	}
	return library.Signatures(name)
}

// isFunction reports whether the program or Stan has a function of some name, even one that is left out.
func (c *checker) isFunction(name string) bool {
	name = normalized(name)
	_, leftOut := library.LeftOut(name)
	return leftOut || c.functions[name] != nil || higherOrder[name] != nil || builtinSignatures(name) != nil
}

func (c *checker) requireFunction(at syntax.Pos, name string) {
	if v := c.variables[name]; v != nil && builtinSignatures(name) == nil && higherOrder[name] == nil {
		requireImplemented(at, name)
		fail(at, "%s is a variable here, and not a function\nIt is declared on line %d.", name, v.At.Line())
	}
	if c.functions[name] != nil {
		return
	}
	requireImplemented(at, name)
	if !c.isFunction(name) {
		fail(at, "there is no function %s%s", name, c.functionAdvice(name))
	}
}

func requireImplemented(at syntax.Pos, name string) {
	if reason, leftOut := library.LeftOut(name); leftOut {
		refuse(at, name, reason)
	}
}

func calleesOf(name string, signatures []types.Signature) []syntax.Callee {
	list := make([]syntax.Callee, len(signatures))
	for i, sig := range signatures {
		list[i] = syntax.Callee{Name: name, Signature: sig}
	}
	return list
}

// ownOverloads returns the program's own functions of a name.
func (c *checker) ownOverloads(name string) []syntax.Callee {
	var list []syntax.Callee
	for _, f := range c.functions[name] {
		list = append(list, syntax.Callee{Function: f, Name: name, Signature: signatureOf(f)})
	}
	return list
}

func (c *checker) overloads(name string) []syntax.Callee {
	return append(c.ownOverloads(name), calleesOf(name, builtinSignatures(name))...)
}

// resolve returns the overload for some checked arguments.
func (c *checker) resolve(at syntax.Pos, name string, args []syntax.Expr) syntax.Callee {
	callee, ok := c.match(at, name, typesOf(args))
	if !ok {
		requireImplemented(at, name)
		failOverload(at, name, args, c.overloads(name))
	}
	c.requireData(name, callee.Signature.Params, args)
	return callee
}

// match returns the overload that takes the fewest promotions.
func (c *checker) match(at syntax.Pos, name string, args []types.Type) (syntax.Callee, bool) {
	key := overloadKey(name, args)
	if callee, ok := c.resolved[key]; ok {
		return callee, true
	}
	best := cheapest(c.overloads(name), args)
	if best == nil {
		return syntax.Callee{}, false
	}
	// Built-in overloads that tie compute the same thing.
	if len(best) > 1 && slices.ContainsFunc(best, func(callee syntax.Callee) bool { return callee.Function != nil }) {
		failAmbiguous(at, best)
	}
	c.resolved[key] = best[0]
	return best[0], true
}

// cheapest returns the overloads that take some arguments with the fewest promotions.
func cheapest(overloads []syntax.Callee, args []types.Type) []syntax.Callee {
	var best []syntax.Callee
	least := 0
	for _, callee := range overloads {
		switch cost, ok := costOf(args, callee.Signature.Params); {
		case !ok:
		case best == nil || cost < least:
			best = append(best[:0], callee)
			least = cost
		case cost == least:
			best = append(best, callee)
		}
	}
	return best
}

func costOf(args []types.Type, params []types.Param) (cost int, ok bool) {
	if len(args) != len(params) {
		return 0, false
	}
	for i, arg := range args {
		more, ok := promotions(arg, params[i].Type)
		if !ok {
			return 0, false
		}
		cost += more
	}
	return cost, true
}
