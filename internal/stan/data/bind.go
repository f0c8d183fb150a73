package data

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// Bind copies what was given for a variable into a value of its declared type, with the
// Shape and Fields of like. Nil means that it is missing, which only an empty one may be.
// The sizes must have passed [value.Size].
func Bind(name string, given any, t types.Type, like value.Value) (value.Value, error) {
	bound := withoutCells(like)
	err := fill(&bound, t, 0, reflect.ValueOf(given))
	if err != nil {
		return value.Value{}, fmt.Errorf("%s%s %s, but %s is declared as %s", name, err.path, err.problem, name, declaration(t, like, 0))
	}
	return bound, nil
}

func withoutCells(like value.Value) value.Value {
	v := value.Value{Shape: slices.Clone(like.Shape)}
	for _, field := range like.Fields {
		v.Fields = append(v.Fields, withoutCells(field))
	}
	return v
}

// A mismatch gains its path as it returns through the containers.
type mismatch struct {
	path    string
	problem string
}

func mismatchf(format string, args ...any) *mismatch {
	return &mismatch{problem: fmt.Sprintf(format, args...)}
}

func (m *mismatch) inElement(i int) *mismatch {
	rest, indexed := strings.CutPrefix(m.path, "[")
	if indexed {
		m.path = fmt.Sprintf("[%d,%s", i+1, rest)
	} else {
		m.path = fmt.Sprintf("[%d]%s", i+1, rest)
	}
	return m
}

// fill appends the cells of the part of v that starts at an axis.
func fill(v *value.Value, t types.Type, axis int, given reflect.Value) *mismatch {
	if given.Kind() == reflect.Interface {
		given = given.Elem()
	}
	if given.Kind() == reflect.Pointer && given.IsNil() {
		given = reflect.Value{}
	}
	switch {
	case isEmpty(*v, axis) && holdsNothing(given, maxDepth):
		return nil
	case !given.IsValid():
		return mismatchf("is missing")
	case axis < len(v.Shape):
		return fillAxis(v, t, axis, given)
	case t.Kind == types.Tuple:
		return fillTuple(v, t, axis, given)
	}
	x, ok := number(given)
	if !ok {
		return mismatchf("is %s", describe(given))
	}
	return appendCell(v, t, x)
}

func fillAxis(v *value.Value, t types.Type, axis int, given reflect.Value) *mismatch {
	if given.Kind() != reflect.Slice && given.Kind() != reflect.Array {
		m, ok := given.Interface().(mat.Matrix)
		if !ok {
			return mismatchf("is %s", describe(given))
		}
		given = reflect.ValueOf(rowsOf(m, len(v.Shape)-axis == 1))
	}
	if given.Len() != v.Shape[axis] {
		return mismatchf("has length %d", given.Len())
	}
	if axis == len(v.Shape)-1 && t.Kind != types.Tuple {
		switch row := given.Interface().(type) {
		case []float64:
			return appendRow(v, t, row)
		case []int:
			return appendRow(v, t, row)
		}
	}
	for i := range given.Len() {
		if err := fill(v, t, axis+1, given.Index(i)); err != nil {
			return err.inElement(i)
		}
	}
	return nil
}

func rowsOf(m mat.Matrix, oneAxis bool) any {
	if vector, ok := m.(mat.Vector); ok && oneAxis {
		elements := make([]float64, vector.Len())
		for i := range elements {
			elements[i] = vector.AtVec(i)
		}
		return elements
	}
	count, _ := m.Dims()
	rows := make([][]float64, count)
	for i := range rows {
		if dense, ok := m.(mat.RawRowViewer); ok {
			rows[i] = dense.RawRowView(i)
		} else {
			rows[i] = mat.Row(nil, i, m)
		}
	}
	return rows
}

// fillTuple takes a map from "1", "2" and so on, or a slice.
func fillTuple(v *value.Value, t types.Type, axis int, given reflect.Value) *mismatch {
	keyed := given.Kind() == reflect.Map && given.Type().Key() == reflect.TypeFor[string]()
	if !keyed && given.Kind() != reflect.Slice && given.Kind() != reflect.Array {
		return mismatchf("is %s", describe(given))
	}
	if given.Len() > len(t.Fields) {
		return mismatchf("has %d members", given.Len())
	}
	for i := range t.Fields {
		key := strconv.Itoa(i + 1)
		var member reflect.Value
		if keyed {
			member = given.MapIndex(reflect.ValueOf(key))
		} else if i < given.Len() {
			member = given.Index(i)
		}
		if err := fill(&v.Fields[i], t.Fields[i], axis, member); err != nil {
			err.path = "." + key + err.path
			return err
		}
	}
	return nil
}

func appendRow[T int | float64](v *value.Value, t types.Type, row []T) *mismatch {
	for i, x := range row {
		if err := appendCell(v, t, float64(x)); err != nil {
			return err.inElement(i)
		}
	}
	return nil
}

func appendCell(v *value.Value, t types.Type, x float64) *mismatch {
	switch {
	case t.Kind == types.Int && x != math.Trunc(x):
		return mismatchf("is %v, which is not a whole number", x)
	case t.Kind == types.Int && (x < math.MinInt32 || x > math.MaxInt32):
		return mismatchf("is %.0f, which does not fit in 32 bits", x)
	case math.IsNaN(x):
		x = math.NaN() // another NaN's bits could be a reference
	case t.Kind == types.Int && x == 0:
		x = 0 // an int has no negative zero
	}
	if v.Cells == nil {
		// By now one length on each axis has matched, so a mistaken size takes no memory.
		v.Cells = make([]value.Cell, 0, value.Size(v.Shape))
	}
	v.Cells = append(v.Cells, x)
	return nil
}

func number(given reflect.Value) (float64, bool) {
	switch {
	case given.CanFloat():
		return given.Float(), true
	case given.CanInt():
		return float64(given.Int()), true
	case given.CanUint():
		return float64(given.Uint()), true
	case given.Kind() == reflect.Bool && given.Bool():
		return 1, true
	case given.Kind() == reflect.Bool:
		return 0, true
	case given.Type() == reflect.TypeFor[json.Number]():
		return realNumber([]byte(given.String()))
	case given.Kind() == reflect.String:
		return notFinite(given.String())
	}
	return 0, false
}

func isEmpty(v value.Value, axis int) bool {
	if slices.Contains(v.Shape[axis:], 0) {
		return true
	}
	return v.Fields != nil && !slices.ContainsFunc(v.Fields, func(field value.Value) bool { return !isEmpty(field, axis) })
}

// holdsNothing reports whether there are no numbers. JSON writes every empty shape as [].
func holdsNothing(given reflect.Value, depth int) bool {
	switch given.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Interface:
		return holdsNothing(given.Elem(), depth)
	case reflect.Slice, reflect.Array:
		for i := range given.Len() {
			if depth == 0 || !holdsNothing(given.Index(i), depth-1) {
				return false
			}
		}
		return true
	}
	m, ok := given.Interface().(interface{ IsEmpty() bool })
	return ok && (given.IsZero() || m.IsEmpty())
}

func describe(given reflect.Value) string {
	if x, ok := number(given); ok {
		return fmt.Sprintf("the single number %v", x)
	}
	switch given.Kind() {
	case reflect.Slice, reflect.Array:
		return fmt.Sprintf("an array of length %d", given.Len())
	case reflect.Map:
		return "a tuple"
	case reflect.String:
		return fmt.Sprintf("the text %.24q", given.String())
	}
	return "a Go " + given.Type().String()
}

// declaration spells a type with its sizes, which start at an axis of like.
func declaration(t types.Type, like value.Value, axis int) string {
	sizes := func(shape []int) string { return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ") }
	text := t.Kind.String()
	if t.Kind == types.Tuple {
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = declaration(field, like.Fields[i], len(like.Shape))
		}
		text += "(" + strings.Join(fields, ", ") + ")"
	}
	if t.Kind.Rank() > 0 {
		text += sizes(like.Shape[axis+t.Dims:])
	}
	if t.Dims > 0 {
		text = "array" + sizes(like.Shape[axis:axis+t.Dims]) + " " + text
	}
	return text
}
