package diagnostics

import (
	"fmt"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/psis"
)

// The kinds of finding about predictive accuracy.
const (
	HighParetoK  Kind = "high_pareto_k" // some points are too influential for LOO
	HighVariance Kind = "high_variance" // some points are too influential for WAIC
	Ranking      Kind = "ranking"       // what a comparison shows
)

// waicVariance is the limit of Vehtari, Gelman and Gabry (2017).
const waicVariance = 0.4

func pointsAbove(limit float64, figures []float64, index draws.Columns) (found phrase.Suspects) {
	for i, figure := range figures {
		if figure > limit {
			found.AddWithDetail(index.Name(i), figure, fmt.Sprintf("%.2f", figure))
		}
	}
	return found
}

func (e ELPD) highParetoK(index draws.Columns) Finding {
	found := pointsAbove(psis.GoodK(e.Draws), e.ParetoK, index)
	if len(found) == 0 {
		return Finding{}
	}
	return newFinding(HighParetoK, found,
		"Pareto k is above %.2f for %s of %s: %s. Leaving such a point out changes the posterior too much to "+
			"estimate, so LOO is probably too optimistic. Check those rows for mistakes, try a likelihood with "+
			"heavier tails, or fit again without each and score it as held-out data.",
		psis.GoodK(e.Draws), phrase.Grouped(len(found)), phrase.Counted(len(e.Points), "point"), found.List())
}

func highVariance(variances []float64, index draws.Columns) Finding {
	found := pointsAbove(waicVariance, variances, index)
	if len(found) == 0 {
		return Finding{}
	}
	return newFinding(HighVariance, found,
		"The variance of the log likelihood is above %v for %s of %s: %s. WAIC is unreliable there; use LOO.",
		waicVariance, phrase.Grouped(len(found)), phrase.Counted(len(variances), "point"), found.List())
}

// String returns the estimate as a table, followed by its findings.
func (e ELPD) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s from %s of %s\n", e.Method, phrase.Counted(e.Draws, "draw"), phrase.Counted(len(e.Points), "point"))
	se, verdict := formatFixed(e.SE, 2), "No problems found in the estimate."
	if len(e.Points) == 1 {
		se, verdict = undefinedCell, "One point gives the estimate no standard error."
	}
	writeGrid(&b, [][]string{
		{"", "estimate", "se"},
		{"elpd", formatFixed(e.Estimate, 2), se},
		{"effective parameters", formatFixed(e.Parameters, 2), ""},
	})
	if len(e.ParetoK) > 0 {
		good, counts := psis.GoodK(e.Draws), [3]int{}
		for _, k := range e.ParetoK {
			switch {
			case k <= good:
				counts[0]++
			case k <= 1:
				counts[1]++
			default:
				counts[2]++
			}
		}
		b.WriteString("\n")
		writeGrid(&b, [][]string{
			{"Pareto k", "points"},
			{fmt.Sprintf("good, up to %.2f", good), phrase.Grouped(counts[0])},
			{"bad, up to 1", phrase.Grouped(counts[1])},
			{"very bad", phrase.Grouped(counts[2])},
		})
	}
	if len(e.Findings) > 0 {
		verdict = ""
	}
	writeFindings(&b, e.Findings, verdict)
	return b.String()
}

// writeGrid starts each row on a new line, with only its first cell set to the left.
func writeGrid(b *strings.Builder, rows [][]string) {
	b.WriteString("\n" + strings.Join(display.Lines(rows, 1), "\n"))
}
