package regression

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/fnv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// attribute is where a store keeps its [About], as JSON.
const attribute = "regression"

// The kinds of finding about the table.
const (
	RowsDropped    diagnostics.Kind = "rows_dropped"
	SimilarLabels  diagnostics.Kind = "similar_labels"
	UncentredSlope diagnostics.Kind = "uncentred_slope"
)

// About is what is known of a formula's fit beside its draws.
type About struct {
	Design   *formula.Design       `json:"design"`
	Source   string                `json:"source"`
	RowsUsed int                   `json:"rows_used"`
	Columns  []savedColumn         `json:"columns"`
	Findings []diagnostics.Finding `json:"findings,omitempty"`
	// KeptLines is a checksum of the lines in use, if any were left out.
	KeptLines string `json:"kept_lines,omitempty"`
	// RowsSum is a checksum of the cells in use, and of how many rows were left out. Other rows
	// can give the same model, as when a predictor under scale() changes its unit.
	RowsSum string `json:"rows_sum,omitempty"`
}

// Describe returns what there is to keep of a regression on a table from source.
func Describe(r *formula.Regression, source string) *About {
	a := &About{Design: r.Design, Source: source, RowsUsed: r.Table.Len()}
	if r.Dropped > 0 {
		a.Findings = append(a.Findings, diagnostics.Finding{Kind: RowsDropped, Message: DescribeDropped(r)})
		lines := fnv.New64a()
		for row := range r.Table.Len() {
			fmt.Fprintln(lines, r.Table.Line(row))
		}
		a.KeptLines = fmt.Sprintf("%x", lines.Sum64())
	}
	for _, warning := range r.Warnings {
		a.Findings = append(a.Findings, diagnostics.Finding{Kind: UncentredSlope, Message: warning})
	}
	for _, column := range r.Columns() {
		a.Columns = append(a.Columns, describeColumn(column))
		if err := column.CheckLabels(); err != nil {
			a.Findings = append(a.Findings, diagnostics.Finding{Kind: SimilarLabels, Message: "Check " + err.Error() + "."})
		}
	}
	return a
}

// SumRows sets RowsSum from the regression that was described. It reads every cell,
// and only a batch needs it.
func (a *About) SumRows(r *formula.Regression) {
	cells := fnv.New64a()
	fmt.Fprintln(cells, r.Dropped)
	for j, column := range r.Columns() {
		fmt.Fprintf(cells, "%q", a.Columns[j].Levels)
		_ = binary.Write(cells, binary.LittleEndian, a.Columns[j].values(column)) // A hash cannot fail.
	}
	a.RowsSum = fmt.Sprintf("%x", cells.Sum64())
}

// DescribeDropped says how many rows were left out.
func DescribeDropped(r *formula.Regression) string {
	return fmt.Sprintf("Left out %d of %d rows for a missing value.", r.Dropped, r.Dropped+r.Table.Len())
}

// Attributes returns the text for a store to keep.
func (a *About) Attributes() (map[string]string, error) {
	text, err := json.Marshal(a)
	return map[string]string{attribute: string(text)}, err
}

// Of returns what a store has kept, or nil if it is not a formula's fit.
func Of(s *store.Store) (a *About, err error) {
	if text, ok := s.Attributes()[attribute]; ok {
		err = json.Unmarshal([]byte(text), &a)
	}
	return a, err
}
