package library

import (
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// maxDims is the greatest depth of arrays that [*] stands for.
const maxDims = 8

// classes are names for sets of types.
var classes = map[string]string{
	"reals":   "real|real[]|vector|row_vector",
	"ints":    "int|int[]",
	"vectors": "vector|row_vector|vector[]|row_vector[]",
	"vec":     "vector|row_vector",
	"linear":  "vector|row_vector|matrix",
	"any":     "int|real|vector|row_vector|matrix",
}

// expand returns the signatures that a notation stands for. Semicolons part its forms, each like
//
//	T=vector|row_vector: T[], data int|real, reals => (T, matrix)
//
// An argument is a type, or any of several that bars or one of the [classes] give. Brackets make arrays: int[], real[,].
// Brackets with a star stand for every depth from 0, which is the same throughout the form. Variables
// before a colon, which spaces part, likewise stand for the same type throughout. Parentheses make a tuple.
// A result such as real? is a scalar if all the arguments are, and an array otherwise.
// A form adds no overload whose arguments an earlier one has. A mistake in a notation panics.
func expand(notation string) []types.Signature {
	var all []types.Signature
	seen := map[string]bool{}
	for form := range strings.SplitSeq(notation, ";") {
		scopes, body := scopesOf(form)
		params, result, _ := strings.Cut(body, "=>")
		for _, in := range scopes {
			for _, list := range in.paramLists(params) {
				if key := keyOf(list); !seen[key] {
					seen[key] = true
					all = append(all, types.Signature{Params: list, Result: in.result(result, list)})
				}
			}
		}
	}
	return all
}

func keyOf(params []types.Param) string {
	var key []byte
	for _, p := range params {
		key = append(key, byte(p.Kind), byte(p.Dims))
	}
	return string(key)
}

// scope is one choice of a form's variables, and of the depth that its stars stand for.
type scope struct {
	variables map[string]types.Type
	depth     int
}

func scopesOf(form string) (scopes []scope, body string) {
	header, body, ok := strings.Cut(form, ":")
	if !ok {
		header, body = "", form
	}
	depths := 1
	if strings.Contains(form, "*") {
		depths = maxDims + 1
	}
	for depth := range depths {
		scopes = append(scopes, scope{depth: depth})
	}
	for declaration := range strings.FieldsSeq(header) {
		name, choices, _ := strings.Cut(declaration, "=")
		var wider []scope
		for _, in := range scopes {
			for _, t := range in.types(choices) {
				variables := map[string]types.Type{name: t}
				for other, u := range in.variables {
					variables[other] = u
				}
				wider = append(wider, scope{variables: variables, depth: in.depth})
			}
		}
		scopes = wider
	}
	return scopes, body
}

// splitList cuts at the commas that no brackets hold.
func splitList(list string) []string {
	var items []string
	open, start := 0, 0
	for i, c := range list + "," {
		switch {
		case c == '[':
			open++
		case c == ']':
			open--
		case c == ',' && open == 0:
			if item := strings.TrimSpace(list[start:i]); item != "" {
				items = append(items, item)
			}
			start = i + 1
		}
	}
	return items
}

func (in scope) paramLists(params string) [][]types.Param {
	lists := [][]types.Param{nil}
	for _, item := range splitList(params) {
		item, dataOnly := strings.CutPrefix(item, "data ")
		choices := in.types(item)
		var longer [][]types.Param
		for _, list := range lists {
			for _, t := range choices {
				longer = append(longer, append(slices.Clip(list), types.Param{Type: t, DataOnly: dataOnly}))
			}
		}
		lists = longer
	}
	return lists
}

func (in scope) result(text string, params []types.Param) types.Type {
	text = strings.TrimSpace(text)
	if fields, ok := strings.CutPrefix(text, "("); ok {
		tuple := types.Type{Kind: types.Tuple}
		for _, field := range splitList(strings.TrimSuffix(fields, ")")) {
			tuple.Fields = append(tuple.Fields, in.types(field)[0])
		}
		return tuple
	}
	text, follows := strings.CutSuffix(text, "?")
	t := in.types(text)[0]
	if follows && slices.ContainsFunc(params, func(p types.Param) bool { return !p.IsScalar() }) {
		t.Dims++
	}
	return t
}

func (in scope) types(choices string) []types.Type {
	var all []types.Type
	for choice := range strings.SplitSeq(choices, "|") {
		name, brackets, _ := strings.Cut(choice, "[")
		dims := strings.Count(brackets, "]") + strings.Count(brackets, ",") + strings.Count(brackets, "*")*(in.depth-1)
		for _, t := range in.named(name) {
			t.Dims += dims
			all = append(all, t)
		}
	}
	return all
}

func (in scope) named(name string) []types.Type {
	if t, ok := in.variables[name]; ok {
		return []types.Type{t}
	}
	if class, ok := classes[name]; ok {
		return in.types(class)
	}
	for kind := types.Void; kind <= types.Function; kind++ {
		if kind.String() == name {
			return []types.Type{{Kind: kind}}
		}
	}
	panic("library: no type is called " + name)
}
