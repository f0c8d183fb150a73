package dist

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// extreme is a line of testdata/extremes.jsonl: the arguments, and then the value.
type extreme struct {
	Name  string
	Links []string
	At    []float64
	Fixed []bool
	Logs  [][]*float64
}

var supportOfLink = map[string]Support{"": {}, "exp": {Lower: zero}, "sigmoid": {Lower: zero, Upper: one}}

// A spelling takes rows out of a parameter whose elements are all equal.
var spellings = []struct {
	name  string
	shape []int
	pick  func(x Expr) Expr
}{
	{"scalar", nil, func(x Expr) Expr { return x }},
	{"vector", []int{3}, func(x Expr) Expr { return x }},
	{"element", []int{3}, func(x Expr) Expr { return x.At(1) }},
	{"gathered", []int{4}, func(x Expr) Expr { return x.Gather(lift([]int{3, 0, 3})) }},
}

// errors returns how the formula and its slopes differ from the reference.
func (c extreme) errors(t *testing.T, formula, spelling int, asData bool) (errors []string) {
	var v variables
	var owners []int
	s, p := spellings[spelling], constants(c.At)
	for i, at := range c.At {
		if c.Fixed[i] || asData && i == len(p)-1 && c.Links[i] == "" {
			continue
		}
		shape := autodiff.Shape(s.shape)
		free := v.add(eval(t, lift(at).Broadcast(shape...)), shape...)
		value, _ := supportOfLink[c.Links[i]].Constrain(free, shape)
		p[i] = s.pick(value)
		for range shape.Size() {
			owners = append(owners, i)
		}
	}
	rows, _ := autodiff.Common(p...)
	d, x := builders[c.Name](p[:len(p)-1]...), p[len(p)-1].Broadcast(rows...)
	value, gradient := v.gradient(t, formulas[formula].of(d, x).Mean())
	slopes := make([]float64, len(p))
	for k, slope := range gradient {
		slopes[owners[k]] += slope
	}

	// Errors are measured against a relative step of each number, or a step of 1 in its log.
	logs, steps, size := c.Logs[formula], make([]float64, len(p)), 1.0
	for i, at := range c.At {
		steps[i] = 1
		if c.Links[i] == "" {
			steps[i] = math.Abs(at)
		}
		if logs[1+i] != nil {
			size = max(size, math.Abs(*logs[1+i]*steps[i]))
		}
	}
	if !(math.Abs(value-*logs[0]) <= 1e-10*math.Abs(*logs[0])+1e-12*size) {
		return []string{fmt.Sprintf("want %v, got %v", *logs[0], value)}
	}
	for _, i := range slices.Compact(owners) {
		if want := logs[1+i]; want != nil && !(math.Abs(slopes[i]-*want)*steps[i] <= 1e-9*(size+math.Abs(*logs[0]))) {
			errors = append(errors, fmt.Sprintf("slope %d: want %v, got %v", i, *want, slopes[i]))
		}
	}
	return errors
}

func TestExtremeValuesAndArguments(t *testing.T) {
	text, err := os.ReadFile("testdata/extremes.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(text) {
		var c extreme
		require.NoError(t, json.Unmarshal(line, &c))
		for formula, logs := range c.Logs {
			for k := 0; k < 2*len(spellings) && logs[0] != nil; k++ {
				assert.Empty(t, c.errors(t, formula, k/2, k%2 == 0), "%s of %s at %v %q, as %s",
					formulas[formula].name, c.Name, c.At, c.Links, spellings[k/2].name)
			}
		}
	}
}
