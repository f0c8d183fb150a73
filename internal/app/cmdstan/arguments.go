package cmdstan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An argument is a node of CmdStan's grammar: a value, a group of arguments, or a choice among groups.
type argument struct {
	name, value string
	given       bool
	// read returns a value as a bool, an int64, a float64 or a string. It is nil for a group or a choice.
	read   func(string) (any, error)
	inner  []*argument
	choice bool
	// refusal, if set, says why the argument cannot be changed, or the group used.
	refusal string
}

func group(name string, inner ...*argument) *argument { return &argument{name: name, inner: inner} }

func choice(name, usual string, groups ...*argument) *argument {
	return &argument{name: name, value: usual, inner: groups, choice: true}
}

func text(name, usual string) *argument {
	return &argument{name: name, value: usual, read: func(s string) (any, error) { return s, nil }}
}

func boolean(name, usual string) *argument {
	return &argument{name: name, value: usual, read: func(s string) (any, error) {
		if !slices.Contains([]string{"0", "1", "false", "true"}, s) {
			return nil, errors.New("0, 1, false or true")
		}
		return strconv.ParseBool(s)
	}}
}

func whole(name, usual string, least, most int64) *argument {
	return &argument{name: name, value: usual, read: func(s string) (any, error) {
		x, err := strconv.ParseFloat(s, 64) // R writes 100000 as 1e+05.
		if err != nil || x != math.Trunc(x) || x < float64(least) || x > float64(most) {
			return nil, fmt.Errorf("a whole number from %d to %d", least, most)
		}
		return int64(x), nil
	}}
}

func count(name, usual string, least int64) *argument {
	return whole(name, usual, least, math.MaxInt32)
}

func number(name, usual string) *argument {
	return &argument{name: name, value: usual, read: func(s string) (any, error) {
		x, err := strconv.ParseFloat(s, 64)
		if err != nil || !(x >= 0) || math.IsInf(x, 0) {
			return nil, errors.New("a number that is finite and not negative")
		}
		return x, nil
	}}
}

func (a *argument) frozen(why string) *argument {
	a.refusal = why
	return a
}

func (a *argument) child(name string) *argument {
	if i := slices.IndexFunc(a.inner, func(inner *argument) bool { return inner.name == name }); i >= 0 {
		return a.inner[i]
	}
	return nil
}

// parseArguments reads a command line. Each word belongs to the innermost open group that has its name, and closes those inside that.
func parseArguments(words []string) (*argument, error) {
	root := grammar()
	method, open := root.child("method"), []*argument{root}
	for _, word := range words {
		if !method.given && method.child(word) != nil {
			word = "method=" + word
		}
		name, _, _ := strings.Cut(word, "=")
		for len(open) > 0 && open[len(open)-1].child(name) == nil {
			open = open[:len(open)-1]
		}
		if len(open) == 0 {
			return nil, fmt.Errorf("%s is either mistyped or misplaced", word)
		}
		opened, err := open[len(open)-1].child(name).take(word)
		if err != nil {
			return nil, err
		}
		if opened != nil {
			open = append(open, opened)
		}
	}
	if !method.given {
		return nil, errors.New("name a method: sample, optimize, laplace, pathfinder, variational, generate_quantities, log_prob or diagnose")
	}
	return root, nil
}

// take sets an argument from a word, and returns the group that this opens, if any.
func (a *argument) take(word string) (opened *argument, err error) {
	_, value, hasValue := strings.Cut(word, "=")
	refusal := a.refusal
	switch isGroup := a.read == nil && !a.choice; {
	case isGroup && hasValue:
		return nil, fmt.Errorf("%s takes no value, but was given %s", a.name, word)
	case isGroup:
		opened = a
	case !hasValue:
		return nil, fmt.Errorf("%s needs a value, as in %[1]s=%s", a.name, cmp.Or(a.value, "FILE"))
	case a.choice:
		if opened = a.child(value); opened == nil {
			return nil, fmt.Errorf("%q is not a valid value for %s", value, a.name)
		}
		refusal = opened.refusal
	default:
		parsed, err := a.read(value)
		if err != nil {
			return nil, fmt.Errorf("%q is not a valid value for %s, which must be %w", value, a.name, err)
		}
		if parsed == a.parsed() {
			refusal = ""
		}
		value = fmt.Sprint(parsed)
	}
	if refusal != "" {
		return nil, fmt.Errorf("%s is not supported by Kurumi: %s", word, refusal)
	}
	a.value, a.given = value, true
	return opened, nil
}

// at follows names down from a. After a choice they go on in the chosen group.
func (a *argument) at(path ...string) *argument {
	for _, name := range path {
		if a.choice {
			a = a.child(a.value)
		}
		a = a.child(name)
	}
	return a
}

func (a *argument) parsed() any {
	parsed, _ := a.read(a.value) // It has been checked.
	return parsed
}

func (a *argument) on() bool       { return a.parsed().(bool) }
func (a *argument) int() int       { return int(a.parsed().(int64)) }
func (a *argument) float() float64 { return a.parsed().(float64) }

// lines appends those that list the arguments inside a, as CmdStan does. all includes the groups that are not chosen.
func (a *argument) lines(to []string, indent string, all bool) []string {
	for _, inner := range a.inner {
		isGroup := inner.read == nil && !inner.choice
		switch {
		case isGroup && (inner.refusal != "" || a.choice && (len(inner.inner) == 0 || inner.name != a.value) && !all):
			continue
		case isGroup:
			to = append(to, indent+inner.name)
		case inner.given:
			to = append(to, indent+inner.name+" = "+inner.value)
		default:
			to = append(to, indent+inner.name+" = "+inner.value+" (Default)")
		}
		to = inner.lines(to, indent+"  ", all)
	}
	return to
}

// json returns the argument as CmdStan's save_cmdstan_config writes it.
func (a *argument) json() any {
	if a.read != nil {
		return a.parsed()
	}
	members := object{}
	if a.choice {
		members = append(members, member{"value", a.value})
	}
	for _, inner := range a.inner {
		if inner.read != nil || len(inner.inner) > 0 && (!a.choice || inner.name == a.value) {
			members = append(members, member{inner.name, inner.json()})
		}
	}
	return members
}
