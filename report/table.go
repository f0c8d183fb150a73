package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	openRows     = 25 // the rest of a longer table is folded away
	maxRows      = 300
	maxVariables = 50
)

type table struct {
	Headings     []string
	Open, Folded []row
	Caption      string
	HasPriors    bool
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
const bulkESSCell, tailESSCell, rHatCell = 6, 7, 8

// figures returns a row's numbers as the printed summary has them, so that the two always agree.
func figures(r diagnostics.Row) []cell {
	var cells []cell
	for _, text := range r.Cells() {
		cells = append(cells, cell{Text: strings.ReplaceAll(text, "-", "−")})
	}
	return cells
}

func decimal(v float64) string {
	if math.IsNaN(v) {
		return "−"
	}
	return strings.NewReplacer("-0.00", "0.00", "-", "−").Replace(strconv.FormatFloat(v, 'f', 2, 64))
}

func summaryTable(summary diagnostics.Summary, ranked []element) table {
	t := table{Headings: []string{"mean", "sd", "HDI low", "HDI high", "MCSE mean", "MCSE sd", "ESS bulk", "ESS tail", "R\u2011hat"}}
	if t.HasPriors = len(summary.Sensitivities) > 0; t.HasPriors {
		t.Headings = append(t.Headings, "own\u2011prior sens.", "all\u2011priors sens.", "likelihood sens.", "contraction")
	}
	shown := first(ranked, maxRows)
	switch {
	case len(ranked) <= 2*openRows:
		shown = inTraceOrder(shown)
	case len(ranked) <= maxRows:
		t.Caption = fmt.Sprintf("All %d elements, worst first.", len(ranked))
	default:
		t.Caption = fmt.Sprintf("The worst %d of %d elements.", maxRows, len(ranked))
	}

	for i, e := range shown {
		r := row{Name: e.Name, Cells: figures(*e.Row)}
		if e.Angle {
			r.Remark = "angle"
		}
		if e.Undefined != nil {
			r.Remark = e.Undefined.Error()
		}
		r.Cells[rHatCell].Flagged = slices.Contains(e.problems, diagnostics.HighRHat)
		if slices.Contains(e.problems, diagnostics.LowESS) {
			r.Cells[bulkESSCell+count(e.TailESS < e.BulkESS)].Flagged = true
		}
		if t.HasPriors {
			s := summary.Sensitivities[e.column]
			r.Cells = append(r.Cells, cell{decimal(s.OwnPrior), slices.Contains(e.problems, diagnostics.PriorConflict)},
				cell{Text: decimal(s.Prior)}, cell{Text: decimal(s.Likelihood)}, cell{Text: decimal(s.Contraction)})
		}
		if t.Caption != "" && i >= openRows {
			t.Folded = append(t.Folded, r)
		} else {
			t.Open = append(t.Open, r)
		}
	}
	return t
}

// variablesTable gives each variable's worst figures. A model whose every element is in view needs none.
func variablesTable(ranked []element) table {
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
		return table{}
	}

	t := table{Headings: []string{"elements", "in findings", "lowest ESS bulk", "lowest ESS tail", "highest R\u2011hat"}, Caption: "Each variable at its worst."}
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
