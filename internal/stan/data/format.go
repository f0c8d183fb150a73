package data

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// Format writes variables as CmdStan's JSON, so that [Parse] gives the same numbers. It takes
// ints, float64s, bools and matrices, in slices and in maps with strings as keys.
func Format(variables map[string]any) ([]byte, error) {
	text := []byte("{")
	for i, name := range slices.Sorted(maps.Keys(variables)) {
		var ok bool
		text, ok = appendValue(appendKey(text, i, name), reflect.ValueOf(variables[name]), maxDepth)
		if !ok {
			return nil, fmt.Errorf("%q is a %T", name, variables[name])
		}
	}
	return append(text, "}\n"...), nil
}

func appendKey(text []byte, place int, key string) []byte {
	if place > 0 {
		text = append(text, ',')
	}
	quoted, _ := json.Marshal(key) // A string cannot fail.
	return append(append(text, quoted...), ':')
}

func appendValue(text []byte, v reflect.Value, depth int) (_ []byte, ok bool) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if depth == 0 {
		return nil, false
	}
	switch v.Kind() {
	case reflect.Int, reflect.Bool:
		x, _ := number(v)
		return strconv.AppendFloat(text, x, 'f', -1, 64), true
	case reflect.Float64:
		return appendReal(text, v.Float()), true
	case reflect.Slice, reflect.Array:
		return appendArray(text, v, depth)
	case reflect.Map:
		return appendTuple(text, v, depth)
	case reflect.Pointer, reflect.Struct:
		if m, isMatrix := v.Interface().(mat.Matrix); isMatrix && !v.IsZero() {
			return appendArray(text, reflect.ValueOf(rowsOf(m, true)), depth)
		}
	}
	return nil, false
}

// appendReal writes a whole number with a point, so that it stays a float64.
func appendReal(text []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return append(text, `"NaN"`...)
	case math.IsInf(x, 1):
		return append(text, `"Inf"`...)
	case math.IsInf(x, -1):
		return append(text, `"-Inf"`...)
	}
	start := len(text)
	text = strconv.AppendFloat(text, x, 'g', -1, 64)
	if !bytes.ContainsAny(text[start:], ".e") {
		text = append(text, ".0"...)
	}
	return text
}

func appendArray(text []byte, v reflect.Value, depth int) (_ []byte, ok bool) {
	text = append(text, '[')
	for i := range v.Len() {
		if i > 0 {
			text = append(text, ',')
		}
		text, ok = appendValue(text, v.Index(i), depth-1)
		if !ok {
			return nil, false
		}
	}
	return append(text, ']'), true
}

func appendTuple(text []byte, v reflect.Value, depth int) (_ []byte, ok bool) {
	members, ok := v.Interface().(map[string]any)
	if !ok {
		return nil, false
	}
	text = append(text, '{')
	for i, key := range slices.Sorted(maps.Keys(members)) {
		text, ok = appendValue(appendKey(text, i, key), reflect.ValueOf(members[key]), depth-1)
		if !ok {
			return nil, false
		}
	}
	return append(text, '}'), true
}
