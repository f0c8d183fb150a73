package diagnostics

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Mass returns the share of the draws inside each row's interval.
func (s Summary) Mass() float64 { return cmp.Or(s.Interval, HDIMass) }

// WithInterval returns the summary of these draws with intervals that hold another share of them.
func (s Summary) WithInterval(from trace.Draws, mass float64) (Summary, error) {
	if mass == s.Mass() {
		return s, nil
	}
	if err := checkMass(mass); err != nil {
		return s, err
	}
	from = draws.OrEmpty(from)
	if width := draws.NewColumns(from.Variables()).Width(); width != len(s.Rows) {
		return s, failure.Errorf("diagnostics", "the summary has %d rows, but the draws have %d elements", len(s.Rows), width)
	}
	s.Rows = slices.Clone(s.Rows)
	s.Interval = mass
	err := from.ScanColumns(runtime.GOMAXPROCS(0), func() trace.Visitor {
		return func(column int, values []float64) {
			row := &s.Rows[column]
			if row.Angle {
				draws.Unwrap(values)
			}
			row.HDILow, row.HDIHigh, _ = HDI(values, mass) // NaN for the row's own reason
		}
	})
	return s, err
}

// Only returns the summary with the rows of some variables, and all of its findings.
func (s Summary) Only(keep func(trace.Variable) bool) Summary {
	if len(s.Rows) != s.index.Width() { // The caller has chosen its rows already.
		return s
	}
	var variables []trace.Variable
	var rows []Row
	for k, v := range s.index.Variables {
		if keep(v) {
			variables = append(variables, v)
			rows = append(rows, s.Rows[s.index.Ends[k]-v.Size():s.index.Ends[k]]...)
		}
	}
	s.Rows = rows
	s.index = draws.NewColumns(variables)
	return s
}

// Table returns the table of [Summary.Text] alone.
func (s Summary) Table(maxRows int) string {
	var b strings.Builder
	writeTable(&b, s.Rows, s.shownRows(maxRows))
	return b.String()
}

func checkMass(mass float64) error {
	if !(mass > 0 && mass < 1) {
		return failure.Errorf("diagnostics", "an HDI of mass %v; want a mass between 0 and 1, such as 0.94", mass)
	}
	return nil
}
