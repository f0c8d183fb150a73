package formula

import (
	byteorder "encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// ErrNoFormula marks a store that is not a formula's fit.
var ErrNoFormula = errors.New("the store has no formula")

var errNoFit = errors.New("there is no fit; get one from Regression.Describe or FitOf")

// fitAttribute is where a store keeps its [Fit], as JSON.
const fitAttribute = "regression"

// The kinds of finding about the table.
const (
	rowsDropped    diagnostics.Kind = "rows_dropped"
	similarLabels  diagnostics.Kind = "similar_labels"
	uncentredSlope diagnostics.Kind = "uncentred_slope"
)

// A Fit is what is known of a regression beside its draws. A store that keeps it can be
// predicted from, compared and resumed without the table, by a program or by the kurumi command.
type Fit struct {
	Design *Design `json:"design"`
	// Source names the table.
	Source   string `json:"source"`
	RowsUsed int    `json:"rows_used"`
	// Findings are about the table.
	Findings []diagnostics.Finding `json:"findings,omitempty"`
	// KeptLines is a checksum of the numbers of the lines in use, if any were left out.
	KeptLines string `json:"kept_lines,omitempty"`

	columns []savedColumn
	rowsSum string
	// A fit has either the regression that it describes, or the store that it came from.
	regression *Regression
	store      *store.Store
}

// storedFit is a [Fit] as a store has it.
type storedFit struct {
	Fit
	Columns []savedColumn `json:"columns"`
	RowsSum string        `json:"rows_sum,omitempty"`
}

// Describe returns what there is to keep of a regression on the table named source.
func (r *Regression) Describe(source string) *Fit {
	if r == nil {
		return new(Fit)
	}
	f := &Fit{Design: r.Design, Source: source, RowsUsed: r.Table.Len(), regression: r}
	if r.Dropped > 0 {
		message := fmt.Sprintf("Left out %d of %d rows for a missing value.", r.Dropped, r.Dropped+f.RowsUsed)
		f.Findings = append(f.Findings, diagnostics.Finding{Kind: rowsDropped, Message: message})
	}
	if r.Dropped+r.excluded > 0 {
		lines := fnv.New64a()
		for row := range f.RowsUsed {
			fmt.Fprintln(lines, r.Table.Line(row))
		}
		f.KeptLines = fmt.Sprintf("%x", lines.Sum64())
	}
	for _, warning := range r.Warnings {
		f.Findings = append(f.Findings, diagnostics.Finding{Kind: uncentredSlope, Message: warning})
	}
	for _, column := range r.Columns() {
		f.columns = append(f.columns, describeColumn(column))
		if err := column.CheckLabels(); err != nil {
			f.Findings = append(f.Findings, diagnostics.Finding{Kind: similarLabels, Message: "Check " + err.Error() + "."})
		}
	}
	return f
}

// FitOf returns the fit that a store keeps, or an error that matches [ErrNoFormula].
func FitOf(s *store.Store) (*Fit, error) {
	text, ok := s.Attributes()[fitAttribute]
	if !ok {
		return nil, ErrNoFormula
	}
	var stored storedFit
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path(), err)
	}
	f := stored.Fit
	f.columns = stored.Columns
	f.rowsSum = stored.RowsSum
	f.store = s
	return &f, nil
}

// Attributes returns the text for a new store to keep, for [FitOf].
func (f *Fit) Attributes() (map[string]string, error) {
	if f == nil {
		return nil, errNoFit
	}
	text, err := json.Marshal(storedFit{*f, f.columns, f.rowsSum})
	return map[string]string{fitAttribute: string(text)}, err
}

// SumRows returns a checksum of the cells in use, and of how many rows were left out. Other
// rows can give the same model, as when a predictor under scale() changes its unit. It reads
// every cell, so a stored fit has one only if it was called before [Fit.Attributes].
func (f *Fit) SumRows() string {
	if f == nil {
		return ""
	}
	if f.rowsSum != "" || f.regression == nil {
		return f.rowsSum
	}
	cells := fnv.New64a()
	fmt.Fprintln(cells, f.regression.Dropped)
	for j, column := range f.regression.Columns() {
		fmt.Fprintf(cells, "%q", f.columns[j].Levels)
		_ = byteorder.Write(cells, byteorder.LittleEndian, f.columns[j].values(column)) // A hash cannot fail.
	}
	f.rowsSum = fmt.Sprintf("%x", cells.Sum64())
	return f.rowsSum
}
