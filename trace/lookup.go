package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// Locate returns the named variable and the place of its first element in a
// draw of vars.
func Locate(vars []Variable, name string) (v Variable, first int, err error) {
	for _, v := range vars {
		if v.Name == name {
			return v, first, nil
		}
		first += v.Size()
	}
	return Variable{}, 0, unknownVariable(vars, name)
}

// Column returns the place in a draw of vars of a scalar ("sigma") or of one
// element ("beta[2]", "level[Kyoto]", "L[1,0]").
//
// Labels are written as they are, even with commas or brackets in them. An index,
// counted from 0 unless [Dim.FromOne], may stand for a label, except in a dimension where some label
// is itself a whole number: there a number always means the label.
func Column(vars []Variable, name string) (int, error) {
	var found []int
	var nearest *Variable // an array that the name refers to, or tries to
	first := 0
	for k := range vars {
		v := &vars[k]
		rest, related := strings.CutPrefix(name, v.Name)
		switch {
		case !related:
		case len(v.Dims) == 0 && rest == "":
			return first, nil
		case rest == "":
			nearest = v
		case rest[0] == '[' && rest[len(rest)-1] == ']':
			nearest = v
			for _, i := range matchElements(v.Dims, rest[1:len(rest)-1]) {
				found = append(found, first+i)
			}
		}
		first += v.Size()
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, fmt.Errorf("trace: %q names more than one element; use indices, or read the whole variable", name)
	case nearest != nil:
		return 0, unknownElement(*nearest, name)
	}
	return 0, unknownVariable(vars, name)
}

// matchElements returns the row-major places of the elements that subscripts
// can mean, stopping once it has two. Any comma may be part of a label, so each
// is tried as the separator.
func matchElements(dims []Dim, subscripts string) []int {
	if len(dims) == 0 {
		return nil
	}
	if len(dims) == 1 {
		if at, ok := dims[0].find(subscripts); ok {
			return []int{at}
		}
		return nil
	}
	var found []int
	for comma := 0; comma < len(subscripts) && len(found) < 2; comma++ {
		if subscripts[comma] != ',' {
			continue
		}
		if at, ok := dims[0].find(subscripts[:comma]); ok {
			for _, i := range matchElements(dims[1:], subscripts[comma+1:]) {
				found = append(found, at*Variable{Dims: dims[1:]}.Size()+i)
			}
		}
	}
	return found
}

// find returns the place of a label or an index.
func (d Dim) find(subscript string) (int, bool) {
	trimmed := strings.TrimSpace(subscript)
	for _, label := range []string{subscript, trimmed} {
		if at := slices.Index(d.Labels, label); at >= 0 {
			return at, at < d.Size
		}
	}
	at, err := strconv.Atoi(trimmed)
	at -= d.firstIndex()
	return at, err == nil && at >= 0 && at < d.Size && !slices.ContainsFunc(d.Labels, isInteger)
}

func isInteger(s string) bool {
	_, err := strconv.Atoi(s)
	return err == nil
}

func unknownVariable(vars []Variable, name string) error {
	names := make([]string, len(vars))
	for k, v := range vars {
		names[k] = v.Name
	}
	base, _, _ := strings.Cut(name, "[")
	return fmt.Errorf("trace: no variable %q%s", name, display.Suggest(base, names))
}

func unknownElement(v Variable, name string) error {
	size := v.Size()
	switch {
	case len(v.Dims) == 0:
		return fmt.Errorf("trace: no element %q: %q is a scalar", name, v.Name)
	case size <= 0:
		return fmt.Errorf("trace: %q has no elements", v.Name)
	case name == v.Name:
		return fmt.Errorf("trace: %q is not a scalar; name one element, such as %q, or read the whole variable",
			name, v.ElementName(0))
	}
	hint := ""
	if len(v.Dims) == 1 {
		if label, ok := display.Closest(name[len(v.Name)+1:len(name)-1], v.Dims[0].Labels); ok {
			hint = fmt.Sprintf("; did you mean %q?", v.Name+"["+label+"]")
		}
	}
	return fmt.Errorf("trace: no element %q: the elements run from %q to %q%s",
		name, v.ElementName(0), v.ElementName(size-1), hint)
}
