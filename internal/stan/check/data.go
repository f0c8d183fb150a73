package check

import (
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// requireData stops if an argument that is qualified as data could have a gradient.
func (c *checker) requireData(name string, params []types.Param, args []syntax.Expr) {
	for i, param := range params {
		if !param.DataOnly {
			continue
		}
		if source := c.varying(args[i]); source != nil {
			fail(source.Pos(), "argument %d of %s must be data, but %s", i+1, name, whyVarying(source))
		}
	}
}

// varying returns a part of an expression through which it could have a gradient, or nil if it is data.
func (c *checker) varying(e syntax.Expr) syntax.Expr {
	if c.block == syntax.GeneratedQuantities || !holdsReals(e.Type()) || c.knownData[e] {
		return nil
	}
	switch e := e.(type) {
	case *syntax.Target:
		return e
	case *syntax.Name:
		if v := e.Variable; v != nil && !v.DataOnly && v.Block != syntax.Data && v.Block != syntax.TransformedData {
			return e
		}
	}
	for _, operand := range syntax.Operands(e) {
		if source := c.varying(operand); source != nil {
			return source
		}
	}
	c.knownData[e] = true
	return nil
}

func whyVarying(source syntax.Expr) prose {
	e, ok := source.(*syntax.Name)
	if !ok {
		return "target() depends on the parameters"
	}
	name := syntax.Abridge(e.Name)
	if e.Variable.Block == syntax.Functions {
		return prose(name + " may depend on parameters\nIn a function, only integers and arguments that are qualified as data are data.")
	}
	return prose(name + " is of the " + e.Variable.Block.String() + " block")
}
