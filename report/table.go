package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	openRows     = 25   // the rest of a longer table is folded away
	maxRows      = 300  // of diagnostics
	maxListed    = 1000 // of estimates
	maxVariables = 50
)

type listing struct {
	Headings     []string
	Open, Folded []row
	Caption      string
}

type row struct {
	Name, Remark string
	Cells        []cell
}

type cell struct {
	Text    string
	Flagged bool
}

// The places of some of the figures.
const mcseCell, bulkESSCell, tailESSCell, rHatCell = 4, 6, 7, 8

// figures returns a row's numbers as the printed summary has them, so that the two always agree.
func figures(r diagnostics.Row) []cell {
	var cells []cell
	for _, text := range r.Cells() {
		cells = append(cells, cell{Text: strings.ReplaceAll(text, "-", "−")})
	}
	return cells
}

func fixed(v float64, decimals int) string {
	if math.IsNaN(v) {
		return "−"
	}
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		text = strings.TrimPrefix(text, "-")
	}
	return strings.ReplaceAll(text, "-", "−")
}

func grouped(n int) string { return phrase.Grouped(n) }

// newTable has a row for each element, and folds away all but the first so many.
func newTable(headings []string, elements []element, open int, cells func(element) []cell) listing {
	t := listing{Headings: headings}
	for i, e := range elements {
		r := row{Name: e.Name, Cells: cells(e)}
		if e.Angle {
			r.Remark = "angle"
		}
		if e.Undefined != nil {
			r.Remark = e.Undefined.Error()
		}
		if i < open {
			t.Open = append(t.Open, r)
		} else {
			t.Folded = append(t.Folded, r)
		}
	}
	return t
}

// listTable gives the estimates in the order of the elements.
func listTable(elements []element, open int) listing {
	t := newTable([]string{"mean", "sd", "HDI low", "HDI high"}, first(elements, maxListed), open, func(e element) []cell {
		return figures(*e.Row)[:mcseCell]
	})
	if len(elements) > maxListed {
		t.Caption = fmt.Sprintf("The first %s of %s elements.", grouped(maxListed), grouped(len(elements)))
	}
	return t
}

// estimatesTable puts scalars and short arrays before long ones, which it folds away if they are many.
func estimatesTable(ranked []element) listing {
	const shortArray = 12
	isLong := func(e element) bool { return e.variable.Size() > shortArray }
	byLength := func(a, b element) int { return count(isLong(a)) - count(isLong(b)) }
	shown := inTraceOrder(first(slices.SortedStableFunc(slices.Values(ranked), byLength), maxListed))
	slices.SortStableFunc(shown, byLength)
	open := len(shown)
	if at := slices.IndexFunc(shown, isLong); at >= 0 && open > 2*openRows {
		open = at
	}
	t := listTable(shown, min(open, maxRows))
	t.Caption = part(len(shown), len(ranked))
	return t
}

// worstFirst returns a table of diagnostics, in the trace's order if it is short.
func worstFirst(headings []string, ranked []element, cells func(element) []cell) listing {
	if len(ranked) <= openRows {
		return newTable(headings, inTraceOrder(ranked), openRows, cells)
	}
	t := newTable(headings, first(ranked, maxRows), openRows/2, cells)
	t.Caption = fmt.Sprintf("All %d elements, worst first.", len(ranked))
	if len(ranked) > maxRows {
		t.Caption = fmt.Sprintf("The worst %d of %d elements.", maxRows, len(ranked))
	}
	return t
}

func mixingTable(ranked []element) listing {
	return worstFirst([]string{"MCSE mean", "MCSE sd", "ESS bulk", "ESS tail", "R\u2011hat"}, ranked, func(e element) []cell {
		cells := figures(*e.Row)
		cells[rHatCell].Flagged = slices.Contains(e.problems, diagnostics.HighRHat)
		cells[bulkESSCell+count(e.TailESS < e.BulkESS)].Flagged = slices.Contains(e.problems, diagnostics.LowESS)
		return cells[mcseCell:]
	})
}

func sensitivityTable(summary diagnostics.Summary, ranked []element) listing {
	if len(summary.Sensitivities) == 0 {
		return listing{}
	}
	// Elements that have no prior of their own, such as the effects of groups, would bury the others.
	ranked = slices.DeleteFunc(slices.Clone(ranked), func(e element) bool {
		return len(e.variable.Dims) > 0 && math.IsNaN(summary.Sensitivities[e.column].OwnPrior)
	})
	return worstFirst([]string{"own prior", "all priors", "data", "contraction"}, ranked, func(e element) []cell {
		s := summary.Sensitivities[e.column]
		return []cell{
			{fixed(s.OwnPrior, 2), slices.Contains(e.problems, diagnostics.PriorConflict)},
			{Text: fixed(s.Prior, 2)}, {Text: fixed(s.Likelihood, 2)}, {Text: fixed(s.Contraction, 2)},
		}
	})
}

// variablesTable gives each variable's worst figures. A model whose every element is in view needs none.
func variablesTable(ranked []element) listing {
	type extremes struct {
		diagnostics.Row
		size, flagged int
	}
	var order []*trace.Variable
	byVariable := map[*trace.Variable]*extremes{}
	for _, e := range ranked {
		x := byVariable[e.variable]
		if x == nil {
			x = &extremes{Row: *e.Row}
			byVariable[e.variable], order = x, append(order, e.variable)
		}
		x.size, x.flagged = x.size+1, x.flagged+count(e.problems != nil)
		x.RHat, x.BulkESS, x.TailESS = pick(math.Max, x.RHat, e.RHat), pick(math.Min, x.BulkESS, e.BulkESS), pick(math.Min, x.TailESS, e.TailESS)
	}
	if len(ranked) <= 2*openRows || len(order) == len(ranked) {
		return listing{}
	}

	t := listing{Headings: []string{"elements", "in findings", "lowest ESS bulk", "lowest ESS tail", "highest R\u2011hat"}, Caption: "Each variable at its worst."}
	if len(order) > maxVariables {
		t.Caption = fmt.Sprintf("The worst %d of %d variables, each at its worst.", maxVariables, len(order))
	}
	for _, v := range first(order, maxVariables) {
		x := byVariable[v]
		cells := figures(x.Row)
		t.Open = append(t.Open, row{Name: v.Name, Cells: []cell{
			{Text: strconv.Itoa(x.size)}, {strconv.Itoa(x.flagged), x.flagged > 0}, cells[bulkESSCell], cells[tailESSCell], cells[rHatCell],
		}})
	}
	return t
}

// pick applies choose, but passes over a NaN.
func pick(choose func(a, b float64) float64, a, b float64) float64 {
	switch {
	case math.IsNaN(a):
		return b
	case math.IsNaN(b):
		return a
	}
	return choose(a, b)
}
