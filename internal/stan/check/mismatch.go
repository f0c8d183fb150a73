package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// mostListed bounds the overloads or types in a message.
const mostListed = 8

// failOverload names the first argument at which no overload is left.
func failOverload(at syntax.Pos, name string, args []syntax.Expr, overloads []syntax.Callee) {
	var counts []int
	var left [][]types.Param
	for _, callee := range overloads {
		params := callee.Signature.Params
		counts = append(counts, len(params))
		if len(params) == len(args) {
			left = append(left, params)
		}
	}
	if left == nil {
		failArity(at, name, counts, len(args))
	}
	for i, arg := range args {
		var wanted []types.Type
		var fitting [][]types.Param
		for _, params := range left {
			wanted = append(wanted, params[i].Type)
			if promotes(arg.Type(), params[i].Type) {
				fitting = append(fitting, params)
			}
		}
		if fitting == nil {
			failArgument(name, args, i, wanted)
		}
		left = fitting
	}
}

func failArity(at syntax.Pos, name string, counts []int, given int) {
	slices.Sort(counts)
	var choices []string
	for _, count := range slices.Compact(counts) {
		choices = append(choices, strconv.Itoa(count))
	}
	noun := "arguments"
	if slices.Equal(choices, []string{"1"}) {
		noun = "argument"
	}
	if isDensity(name) {
		noun += ", with the variate"
	}
	fail(at, "%s takes %s %s, but is given %d", name, either(choices), noun, given)
}

func failArgument(name string, args []syntax.Expr, i int, wanted []types.Type) {
	slices.SortStableFunc(wanted, func(a, b types.Type) int { return a.Dims - b.Dims })
	var choices []string
	for _, t := range wanted {
		if spelled := syntax.Abridge(t.String()); !slices.Contains(choices, spelled) {
			choices = append(choices, spelled)
		}
	}
	fail(args[i].Pos(), "argument %d of %s must be %s, but is %s\nThe call is %s.",
		i+1, name, either(choices), args[i].Type(), overloadKey(name, typesOf(args)))
}

func failAmbiguous(at syntax.Pos, tied []syntax.Callee) {
	fail(at, "the call of %s is ambiguous\nThese take equally many promotions of int to real:%s", tied[0].Name, listed(tied))
}

func failOperator(e *syntax.Call, args []types.Type) {
	if len(args) == 1 {
		fail(e.At, "%q does not apply to %s", e.Operator, args[0])
	}
	fail(e.At, "%q does not apply to %s and %s%s", e.Operator, args[0], args[1], operatorAdvice(e.Name, args[0], args[1]))
}

// either spells choices as "a, b or c".
func either(choices []string) prose {
	if len(choices) > mostListed {
		choices = append(choices[:mostListed:mostListed], "one of some others")
	}
	last := len(choices) - 1
	if last == 0 {
		return prose(choices[0])
	}
	return prose(strings.Join(choices[:last], ", ") + " or " + choices[last])
}

// listed spells overloads, each on a line of its own.
func listed(overloads []syntax.Callee) prose {
	var b strings.Builder
	for _, callee := range overloads[:min(len(overloads), mostListed)] {
		var params []string
		for _, param := range callee.Signature.Params {
			spelled := syntax.Abridge(param.String())
			if param.DataOnly {
				spelled = "data " + spelled
			}
			params = append(params, spelled)
		}
		fmt.Fprintf(&b, "\n  %s %s(%s)", callee.Signature.Result, syntax.Abridge(callee.Name), strings.Join(params, ", "))
	}
	if more := len(overloads) - mostListed; more > 0 {
		fmt.Fprintf(&b, "\n  and %d more", more)
	}
	return prose(b.String())
}
