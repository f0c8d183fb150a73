package diagnostics

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// printedRows is about how many rows String shows.
const printedRows = 60

// String returns the table and the findings. A long table is abridged, as by
// [Summary.Text].
func (s Summary) String() string { return s.Text(printedRows) }

// Text returns the table and the findings. If there are more than maxRows rows,
// it shows the first few of each variable, and those that a finding names. With
// maxRows 0 it shows them all.
func (s Summary) Text(maxRows int) string {
	var b strings.Builder
	b.WriteString(s.Headline())
	if len(s.Rows) > 0 {
		b.WriteString("\n\n")
		writeTable(&b, s.Rows, s.shownRows(maxRows))
	}
	if len(s.Rows)+len(s.Findings) > 0 { // The zero summary, as of a failed fit, has found nothing either way.
		writeFindings(&b, s.Findings, s.Verdict())
	}
	return b.String()
}

// Headline returns the first line of the text: the chains, their draws and their health.
func (s Summary) Headline() string {
	line := phrase.DescribeLengths(s.lengths())
	divergences, lowest := 0, math.Inf(1)
	for _, chain := range s.Chains {
		divergences += chain.Divergences
		if chain.BFMI < lowest {
			lowest = chain.BFMI
		}
	}
	if vec.Finite(lowest) {
		line += fmt.Sprintf(", %s, lowest E-BFMI %.2f", phrase.Counted(divergences, "divergence"), lowest)
	}
	return line + fmt.Sprintf("; %.10g%% highest-density intervals", 100*s.Mass())
}

// shownRows deals out maxRows in rounds: every variable's first element, then
// every variable's second, and so on.
func (s Summary) shownRows(maxRows int) []bool {
	if maxRows <= 0 {
		maxRows = len(s.Rows)
	}
	round, order := make([]int, len(s.Rows)), make([]int, len(s.Rows))
	for i := range s.Rows {
		order[i] = i
		if i > 0 && s.index.Owner(i) == s.index.Owner(i-1) {
			round[i] = round[i-1] + 1
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return round[i] - round[j] })
	shown := make([]bool, len(s.Rows))
	for _, i := range order[:min(maxRows, len(order))] {
		shown[i] = true
	}
	for _, f := range s.Findings {
		named := f.Variables[:min(phrase.NamedSuspects, len(f.Variables))]
		for i, row := range s.Rows {
			shown[i] = shown[i] || slices.Contains(named, row.Name)
		}
	}
	return shown
}

const numFigures = 9

var headings = [numFigures]string{
	"mean", "sd", "hdi_low", "hdi_high", "mcse_mean", "mcse_sd", "ess_bulk", "ess_tail", "r_hat",
}

// Cells returns the figures as a summary prints them, with "-" for one that is
// undefined: mean, sd, HDI low and high, MCSE of the mean and sd, bulk and tail
// ESS, and R-hat. It resolves estimates to three digits of the sd, or of the
// interval's width where outliers have made the sd much larger.
func (r Row) Cells() [numFigures]string {
	scale := r.SD
	if width := r.HDIHigh - r.HDILow; width > 0 {
		scale = min(scale, width)
	}
	return [numFigures]string{
		formatResolved(r.Mean, r.SD, 3), formatResolved(r.SD, r.SD, 3),
		formatResolved(r.HDILow, scale, 3), formatResolved(r.HDIHigh, scale, 3),
		formatResolved(r.MCSEMean, r.MCSEMean, 2), formatResolved(r.MCSESD, r.MCSESD, 2),
		formatFixed(r.BulkESS, 0), formatFixed(r.TailESS, 0), formatFixed(r.RHat, 3),
	}
}

func writeTable(b *strings.Builder, rows []Row, shown []bool) {
	cells := [][]string{append([]string{""}, headings[:]...)}
	for i, row := range rows {
		if shown[i] {
			figures := row.Cells()
			cells = append(cells, append([]string{phrase.Printable(row.Name)}, figures[:]...))
		}
	}
	lines := display.Figures(cells, 1)
	b.WriteString(lines[0])
	hidden := 0
	for i, row := range rows {
		if !shown[i] {
			if hidden++; i+1 == len(rows) || shown[i+1] {
				fmt.Fprintf(b, "\n... %s not shown", phrase.Counted(hidden, "row"))
				hidden = 0
			}
			continue
		}
		lines = lines[1:]
		b.WriteString("\n" + lines[0])
		if row.Angle {
			b.WriteString("  (angle)")
		}
		if row.Undefined != nil {
			b.WriteString("  (undefined: " + row.Undefined.Error() + ")")
		}
	}
}
