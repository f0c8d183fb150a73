package library

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// Call runs a built-in function. It changes none of its arguments, and its result may share their cells.
type Call func(m value.Machine, args []value.Value) value.Value

// site is a place where a program calls a function.
type site struct {
	name     string
	sig      types.Signature
	function value.Closure // the function argument, if there is one
}

// param returns the type of an argument, counted from 0.
func (s site) param(i int) types.Type { return s.sig.Params[i].Type }

// definition is a set of overloads with one implementation.
type definition struct {
	signatures func() []types.Signature
	bind       func(s site) Call
}

// The table is filled when it is first needed, so that programs that never read Stan do not pay for it.
var (
	sections    []func()
	filled      sync.Once
	definitions = map[string][]definition{}
	refusals    = map[string]string{}
)

// section adds a part of the table. Call it from init, with a function that calls [define] and its like.
func section(fill func()) { sections = append(sections, fill) }

func fillTable() {
	filled.Do(func() {
		for _, fill := range sections {
			fill()
		}
	})
}

// define adds overloads, in the notation of [expand], to each of the names, which spaces part.
func define(names, notation string, call Call) {
	defineAt(names, notation, func(site) Call { return call })
}

// defineAt is [define] for an implementation that depends on the name or on the types of a call.
func defineAt(names, notation string, bind func(s site) Call) {
	signatures := sync.OnceValue(func() []types.Signature { return expand(notation) })
	for name := range strings.FieldsSeq(names) {
		definitions[name] = append(definitions[name], definition{signatures: signatures, bind: bind})
	}
}

// leaveOut refuses functions by name. The reason follows "NAME is not supported: ".
func leaveOut(names, reason string) {
	for name := range strings.FieldsSeq(names) {
		refusals[name] = reason
	}
}

// normalized returns the name under which a density that may drop its constants is defined.
func normalized(name string) string {
	if family, ok := strings.CutSuffix(name, "_lupdf"); ok {
		return family + "_lpdf"
	}
	if family, ok := strings.CutSuffix(name, "_lupmf"); ok {
		return family + "_lpmf"
	}
	return name
}

// Names returns the names of the functions that are implemented, in order.
func Names() []string {
	fillTable()
	return slices.Sorted(maps.Keys(definitions))
}

// Signatures returns the overloads of a function, or nil if there is none of that name. Do not change them.
func Signatures(name string) []types.Signature {
	fillTable()
	found := definitions[normalized(name)]
	if len(found) == 1 {
		return found[0].signatures()
	}
	var all []types.Signature
	for _, d := range found {
		all = append(all, d.signatures()...)
	}
	return all
}

// LeftOut says why a function of Stan is refused, if it is.
func LeftOut(name string) (reason string, ok bool) {
	fillTable()
	name = normalized(name)
	if definitions[name] != nil {
		return "", false
	}
	reason, ok = refusals[name]
	return reason, ok
}

// Bind returns the implementation of a call, or nil if there is no such overload. The signature is one of
// [Signatures] or, for a variadic function, that of the call. f is the function argument, if there is
// one, which is not among the arguments of the Call.
func Bind(name string, sig types.Signature, f value.Closure) Call {
	fillTable()
	name = normalized(name)
	found := definitions[name]
	matches := func(other types.Signature) bool {
		return slices.EqualFunc(sig.Params, other.Params, func(a, b types.Param) bool { return a.Equal(b.Type) })
	}
	for _, d := range found {
		if len(found) == 1 || slices.ContainsFunc(d.signatures(), matches) {
			return d.bind(site{name: name, sig: sig, function: f})
		}
	}
	return nil
}

// builtin returns the implementation of another function, for arguments of the given types, as in
// builtin("multiply", "matrix, vector"). Call it when binding, and not while the table is filled.
func builtin(name, params string) Call {
	wanted := expand(params + " => void")[0]
	for _, sig := range Signatures(name) {
		if slices.EqualFunc(sig.Params, wanted.Params, func(a, b types.Param) bool { return a.Equal(b.Type) }) {
			return Bind(name, sig, nil)
		}
	}
	panic("library: there is no " + name + "(" + params + ")")
}
