package diagnostics

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Summary describes a trace. It prints as a table followed by its findings, and
// goes to JSON and back, with null for undefined figures.
type Summary struct {
	Rows     []Row          `json:"parameters"` // every element, in the trace's order
	Findings []Finding      `json:"findings"`   // gravest first; a healthy run has none, or only notes
	Chains   []ChainSummary `json:"chains"`
	// Sensitivities has an entry for every element, if the trace holds priors.
	Sensitivities []Sensitivity `json:"sensitivities,omitempty"`
	// Fit is nil unless the model was compared with its data; see [Summary.WithFit].
	Fit *FitCheck `json:"fit_check,omitempty"`
	// Incomplete is set if the run stopped before it had all its draws.
	Incomplete bool `json:"incomplete"`
	// Interval is zero unless [Summary.WithInterval] has set it.
	Interval float64 `json:"interval,omitempty"`

	index draws.Columns
}

// Summarize describes every element of a trace or a store, and looks for problems. It uses
// every core, and its result does not depend on how many there are. Beside the rows, it takes
// about 100 MB, or 300 bytes for each draw of one element if that is more.
//
// Draws that cannot be read, as those of a damaged store, give no rows and one finding, of
// the kind [Unreadable].
func Summarize(from trace.Draws) Summary {
	s, err := SummarizeStore(draws.OrEmpty(from))
	if err != nil {
		return Summary{Findings: []Finding{{Kind: Unreadable, Message: "The draws cannot be read: " + err.Error() + "."}}}
	}
	return s
}

// SummarizeStore is [Summarize] with an error for draws that cannot be read.
func SummarizeStore(from trace.Draws) (Summary, error) {
	if err := mixing.CheckReadable(from); err != nil {
		return Summary{}, err
	}
	chains, divergent, err := summarizeChains(from)
	if err != nil {
		return Summary{}, err
	}
	s := Summary{Chains: chains, Incomplete: from.Incomplete(), index: draws.NewColumns(from.Variables())}
	s.Rows = make([]Row, s.index.Width())
	p := mixing.NewPlan(from.Lengths())
	motion := mixing.NewMotion(&p.Split)
	locator := newDivergenceLocator(divergent, len(s.Rows))
	audit, err := newPriorAudit(from, s.index)
	if err != nil {
		return Summary{}, err
	}
	twins := newTwins()
	var unread atomic.Pointer[error] // a failure to read a log prior
	err = from.ScanColumns(runtime.GOMAXPROCS(0), func() trace.Visitor {
		a, observePriors := mixing.NewAnalyser(p), audit.newObserver()
		return func(column int, draws []float64) {
			// A parameter has a prior of its own, and an angle has other figures.
			if s.index.Role(column) != trace.Parameter && !s.index.IsAngle(column) && twins.repeats(column, draws) {
				return
			}
			describe := a.Describe
			if s.index.IsAngle(column) {
				describe = a.DescribeAngle
			}
			row := rowOf(describe(draws))
			row.Angle = s.index.IsAngle(column)
			row.Name, row.Role = s.index.Name(column), s.index.Role(column)
			s.Rows[column] = row
			if err := observePriors(column, row, a.Sorted); err != nil {
				unread.Store(&err)
			}
			motion.Observe(row.Role, draws)
			if row.Role == trace.Parameter && row.Undefined == nil {
				locator.observe(column, draws, a.Sorted)
			}
		}
	})
	if failure := unread.Load(); failure != nil {
		err = *failure
	}
	if err != nil {
		return Summary{}, err
	}
	for column, original := range twins.original {
		row := s.Rows[original]
		row.Name, row.Role = s.index.Name(column), s.index.Role(column)
		s.Rows[column] = row
		audit.repeat(column, original)
	}
	s.Findings = review{Summary: &s, split: &p.Split, motion: motion, locator: locator}.findings()
	audit.conclude(&s, &p.Split)
	return s, nil
}

// Row returns the row of a scalar or an element, named as for
// [trace.Trace.Values].
func (s Summary) Row(name string) (Row, error) {
	column, err := trace.Column(s.index.Variables, name)
	if err != nil {
		return Row{}, err
	}
	name = s.index.Name(column)
	if column >= len(s.Rows) || s.Rows[column].Name != name {
		// The caller has sorted or filtered the rows.
		column = slices.IndexFunc(s.Rows, func(r Row) bool { return r.Name == name })
	}
	if column < 0 {
		return Row{}, failure.Errorf("diagnostics", "the row %q was removed from the summary", name)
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
