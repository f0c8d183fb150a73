package report

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// suspects is how many of a finding's elements go to the front.
const suspects = 3

// An element is one row of the summary.
type element struct {
	*diagnostics.Row
	column   int
	variable *trace.Variable
	problems []diagnostics.Kind // of the findings that name it
	suspect  int                // its turn among the elements that head those findings
	first    bool               // it is the worst of its variable
}

// trouble grows as mixing gets worse. It is about 1 at an R-hat of 1.01 or an ESS of 400.
func (e element) trouble() float64 {
	if errors.Is(e.Undefined, diagnostics.ErrConstant) {
		return 0
	}
	trouble := max(100*(e.RHat-1), 400/min(e.BulkESS, e.TailESS))
	if math.IsNaN(trouble) {
		return math.Inf(1)
	}
	return trouble
}

// label is what tells an element from the others of its array.
func (e element) label() string {
	return strings.TrimSuffix(strings.TrimPrefix(e.Name, e.variable.Name+"["), "]")
}

// rank returns the elements in the order in which they deserve room: those that head a finding, the
// worst of each variable, the others that a finding names, and then the rest.
func rank(summary diagnostics.Summary, variables []trace.Variable) []element {
	elements := make([]element, 0, len(summary.Rows))
	columns := make(map[string]int, len(summary.Rows))
	for v := range variables {
		worst := len(elements)
		for range variables[v].Size() {
			column := len(elements)
			elements = append(elements, element{Row: &summary.Rows[column], column: column, variable: &variables[v], suspect: math.MaxInt})
			columns[elements[column].Name] = column
			if elements[column].trouble() > elements[worst].trouble() {
				worst = column
			}
		}
		if worst < len(elements) {
			elements[worst].first = variables[v].Role == trace.Parameter
		}
	}
	for n, f := range summary.Findings {
		for i, name := range f.Variables {
			if column, ok := columns[name]; ok && !f.IsNote() {
				e := &elements[column]
				if e.problems = append(e.problems, f.Kind); i < suspects {
					e.suspect = min(e.suspect, n*suspects+i)
				}
			}
		}
	}

	ahead := func(a, b bool) int { return cmp.Compare(count(b), count(a)) }
	slices.SortStableFunc(elements, func(a, b element) int {
		return cmp.Or(cmp.Compare(a.suspect, b.suspect), ahead(a.first, b.first), ahead(a.problems != nil, b.problems != nil),
			cmp.Compare(a.Role, b.Role), cmp.Compare(b.trouble(), a.trouble()))
	})
	return elements
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func inTraceOrder(elements []element) []element {
	return slices.SortedFunc(slices.Values(elements), func(a, b element) int { return a.column - b.column })
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

func descending(a, b float64) int { return cmp.Compare(b, a) }
