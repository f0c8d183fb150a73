package main

import (
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
)

// aboutAttribute is where a store keeps its [about], as JSON.
const aboutAttribute = "regression"

// The kinds of finding about the table.
const (
	rowsDropped    diagnostics.Kind = "rows_dropped"
	similarLabels  diagnostics.Kind = "similar_labels"
	uncentredSlope diagnostics.Kind = "uncentred_slope"
)

// about is what the command knows of a fit beside its draws. It is nil for draws
// that another program made.
type about struct {
	Design   *formula.Design       `json:"design"`
	Source   string                `json:"source"`
	RowsUsed int                   `json:"rows_used"`
	Columns  []savedColumn         `json:"columns"`
	Findings []diagnostics.Finding `json:"findings,omitempty"`
	// KeptLines is a checksum of the lines in use, if any were left out.
	KeptLines string `json:"kept_lines,omitempty"`
}

func newAbout(r *formula.Regression, source string) *about {
	a := &about{Design: r.Design, Source: source, RowsUsed: r.Table.Len()}
	if r.Dropped > 0 {
		a.Findings = append(a.Findings, diagnostics.Finding{Kind: rowsDropped, Message: describeDropped(r)})
		lines := fnv.New64a()
		for row := range r.Table.Len() {
			fmt.Fprintln(lines, r.Table.Line(row))
		}
		a.KeptLines = fmt.Sprintf("%x", lines.Sum64())
	}
	for _, warning := range r.Warnings {
		a.Findings = append(a.Findings, diagnostics.Finding{Kind: uncentredSlope, Message: warning})
	}
	for _, column := range usedColumns(r) {
		a.Columns = append(a.Columns, describeColumn(column))
		if err := column.CheckLabels(); err != nil {
			a.Findings = append(a.Findings, diagnostics.Finding{Kind: similarLabels, Message: "Check " + err.Error() + "."})
		}
	}
	return a
}

func describeDropped(r *formula.Regression) string {
	return fmt.Sprintf("Left out %d of %d rows for a missing value.", r.Dropped, r.Dropped+r.Table.Len())
}

// describe returns whole lines on the data, the model and its priors.
func (a *about) describe() string {
	if a == nil {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Data: %s, %d rows\n", a.Source, a.RowsUsed)
	for _, f := range a.Findings {
		fmt.Fprintf(&b, "  %s\n", f.Message)
	}
	fmt.Fprintln(&b, a.Design)
	return printable(b.String())
}
