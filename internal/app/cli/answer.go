package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/formula"
)

// An answerLayout says how one kind of answer is shown.
type answerLayout struct {
	name, title string
	// eachRow says that the answer is about single rows, and isEffect that it is about changes.
	eachRow, isEffect bool
	// numbered rows come from a table, and show their lines.
	numbered bool
	// at has the columns that were set, which no line of the table shows.
	at map[string][]string
}

func (layout answerLayout) isSet(column string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(layout.at)), func(name string) bool { return strings.EqualFold(name, column) })
}

func (flags questionFlags) print(cmd *cobra.Command, f fit, a *formula.Answer, layout answerLayout) error {
	for _, warning := range a.Warnings {
		cmd.PrintErrln(printable(warning))
	}
	layout.at = flags.query.At
	var s sheet
	switch categories := countCategories(a); {
	case flags.eachDraw:
		s = layout.drawSheet(a)
	case layout.numbered && categories > 0:
		s = layout.categorySheet(a, categories)
	default:
		s = layout.intervalSheet(a)
		s.title = fmt.Sprintf(layout.title, a.Of) + "; " + describeInterval(flags.query.Mass)
	}
	s.name = layout.name
	s.facts = map[string]any{"of": a.Of, "interval": flags.query.Mass, "rows_used": a.RowsUsed}
	if len(a.Held) > 0 {
		s.facts["held"] = a.Held
		cmd.PrintErrln(printable("Held at " + strings.Join(a.Held, ", ") + "."))
	}
	if a.NoMean {
		s.facts["no_mean"] = true
	}
	return cmp.Or(flags.sheet.write(cmd, s), f.check())
}

func countCategories(a *formula.Answer) (count int) {
	for count < len(a.Estimates) && a.Estimates[count].Category != "" && a.Estimates[count].Row == 0 {
		count++
	}
	return count
}

// labels names the estimate that each row of a sheet shows.
func (layout answerLayout) labels(a *formula.Answer, estimate func(row int) *formula.Estimate) (labels []label) {
	place := func(row int) int { return estimate(row).Row }
	if layout.isEffect {
		labels = append(labels,
			label{heading: "predictor", text: func(row int) string { return estimate(row).Predictor }},
			label{heading: "contrast", text: func(row int) string { return estimate(row).Contrast }})
	}
	if layout.numbered {
		labels = append(labels, counter("line", func(row int) int { return a.Rows.Line(place(row)) }))
	}
	for _, l := range inputLabels(a.Columns, place) {
		l.isRepeated = layout.numbered && !layout.isSet(l.heading)
		labels = append(labels, l)
	}
	if a.Estimates[0].Category != "" {
		labels = append(labels, label{heading: "category", text: func(row int) string { return estimate(row).Category }})
	}
	return labels
}

func (layout answerLayout) intervalSheet(a *formula.Answer) sheet {
	s := sheet{count: len(a.Estimates), labels: layout.labels(a, func(row int) *formula.Estimate { return &a.Estimates[row] })}
	s.headings = []string{"mean", "median", "sd", "hdi_low", "hdi_high"}
	isNew := layout.eachRow && a.Estimates[0].Category == ""
	if isNew {
		s.headings = []string{"mean", "sd", "hdi_low", "hdi_high", "mean_low", "mean_high"}
	} else if layout.isEffect {
		s.headings = append(s.headings, "probability")
	}
	s.figures = func(row int) []float64 {
		e := a.Estimates[row]
		if isNew {
			return []float64{e.Mean, e.NewSD, e.NewLow, e.NewHigh, e.Low, e.High}
		}
		return []float64{e.Mean, e.Median, e.SD, e.Low, e.High, e.Probability}[:len(s.headings)]
	}
	return s
}

// categorySheet has the probabilities of a row's categories side by side.
func (layout answerLayout) categorySheet(a *formula.Answer, categories int) sheet {
	labels := layout.labels(a, func(row int) *formula.Estimate { return &a.Estimates[row*categories] })
	s := sheet{count: len(a.Estimates) / categories, labels: labels[:len(labels)-1]}
	for _, e := range a.Estimates[:categories] {
		s.headings = append(s.headings, "p["+e.Category+"]")
	}
	s.figures = func(row int) (probabilities []float64) {
		for _, e := range a.Estimates[row*categories:][:categories] {
			probabilities = append(probabilities, e.Mean)
		}
		return probabilities
	}
	return s
}

// drawSheet has a row for each draw of each estimate.
func (layout answerLayout) drawSheet(a *formula.Answer) sheet {
	var chains, numbers []int
	for chain, length := range a.Chains {
		for number := range length {
			chains = append(chains, chain)
			numbers = append(numbers, number)
		}
	}
	draws := len(chains)
	estimate := func(row int) *formula.Estimate { return &a.Estimates[row/draws] }
	s := sheet{count: len(a.Estimates) * draws, headings: []string{"expected"}}
	s.labels = append(layout.labels(a, estimate),
		counter(".chain", func(row int) int { return chains[row%draws] }),
		counter(".draw", func(row int) int { return numbers[row%draws] }))
	if a.Estimates[0].NewDraws != nil {
		s.headings = append(s.headings, "simulated")
	}
	s.figures = func(row int) []float64 {
		e := estimate(row)
		if e.NewDraws == nil {
			return []float64{e.Draws[row%draws]}
		}
		return []float64{e.Draws[row%draws], e.NewDraws[row%draws]}
	}
	return s
}
