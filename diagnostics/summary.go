package diagnostics

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// Summary describes a trace. It prints as a table followed by its findings, and
// marshals to JSON with null for undefined figures.
type Summary struct {
	Rows     []Row          `json:"parameters"` // every element, in the trace's order
	Findings []Finding      `json:"findings"`   // gravest first; a healthy run has none, or only notes
	Chains   []ChainSummary `json:"chains"`
	// Sensitivities has an entry for every element, if the trace holds priors.
	Sensitivities []Sensitivity `json:"sensitivities,omitempty"`
	// Incomplete is set if the run stopped before it had all its draws.
	Incomplete bool `json:"incomplete"`

	index columnIndex
}

// Summarize describes every element of a trace and looks for problems. It uses
// every core, and its result does not depend on how many there are.
func Summarize(tr *trace.Trace) Summary {
	s := Summary{
		Rows:       make([]Row, tr.Width()),
		Chains:     summarizeChains(tr),
		Incomplete: tr.Incomplete(),
		index:      newColumnIndex(tr),
	}
	p := newPlan(tr.Lengths())
	motion := newMotion(&p.split)
	locator := newDivergenceLocator(tr)
	audit, _ := newPriorAudit(tr, s.index) // reading from memory cannot fail
	scan(tr, runtime.GOMAXPROCS(0), func() visitor {
		a, observePriors := newAnalyser(p), audit.newObserver()
		return func(column int, draws []float64) {
			row := a.describe(draws)
			row.Name, row.Role = s.index.name(column), s.index.role(column)
			s.Rows[column] = row
			_ = observePriors(column, row, a.sorted)
			motion.observe(row.Role, draws)
			if row.Role == trace.Parameter && row.Undefined == nil {
				locator.observe(column, draws, a.sorted)
			}
		}
	})
	s.Findings = review{Summary: &s, split: &p.split, motion: motion, locator: locator}.findings()
	audit.conclude(&s, &p.split)
	return s
}

// Row returns the row of a scalar or an element, named as for
// [trace.Trace.Values].
func (s Summary) Row(name string) (Row, error) {
	column, err := trace.Column(s.index.variables, name)
	if err != nil {
		return Row{}, err
	}
	name = s.index.name(column)
	if column >= len(s.Rows) || s.Rows[column].Name != name {
		// The caller has sorted or filtered the rows.
		column = slices.IndexFunc(s.Rows, func(r Row) bool { return r.Name == name })
	}
	if column < 0 {
		return Row{}, fmt.Errorf("diagnostics: the row %q was removed from the summary", name)
	}
	return s.Rows[column], nil
}

func (s Summary) lengths() []int {
	lengths := make([]int, len(s.Chains))
	for c, chain := range s.Chains {
		lengths[c] = chain.Draws
	}
	return lengths
}
