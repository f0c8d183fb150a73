package calibrate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// Result is the outcome of a calibration. It prints as a table and a verdict.
type Result struct {
	// Replications is the number that ended, in any way.
	Replications int `json:"replications"`
	// Quantities has the elements in the order of a trace, and then the log likelihood.
	Quantities []Quantity `json:"quantities"`
	// Unreliable lists the fits that came with [mcmc.ErrUnreliable], or had too few
	// effective draws. They are ranked like any other.
	Unreliable []Problem `json:"unreliable"`
	// Failed lists the replications that gave no draws to rank.
	Failed []Problem `json:"failed"`
}

// Problem is a replication that went wrong.
type Problem struct {
	Replication int
	// Seed gives the same data from predict.Prior, and the same fit from [mcmc.Sample].
	Seed uint64
	Err  error
}

// String gives the replication, its seed and its error.
func (p Problem) String() string {
	return fmt.Sprintf("replication %d (seed %d): %v", p.Replication, p.Seed, p.Err)
}

// MarshalJSON writes the error as its message, and the seed as a string.
func (p Problem) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"replication": p.Replication, "seed": fmt.Sprint(p.Seed), "error": fmt.Sprint(p.Err)})
}

const (
	// troubleShare is the share of fits that may fail or be unreliable without an error.
	troubleShare = 0.05
	maxRows      = 30 // of a table
	maxFaults    = 5  // that are put in words
)

func newResult(names []string) *Result {
	r := &Result{Quantities: make([]Quantity, len(names))}
	for i, name := range names {
		r.Quantities[i] = Quantity{Name: name, Counts: make([]int, rankDraws+1)}
	}
	return r
}

func (r *Result) add(o outcome) {
	r.Replications++
	for i, rank := range o.ranks {
		r.Quantities[i].Counts[rank]++
	}
	if o.ranks == nil {
		r.Failed = append(r.Failed, o.Problem)
	} else if o.Err != nil {
		r.Unreliable = append(r.Unreliable, o.Problem)
	}
}

// judge shares the false alarm rate equally among the quantities (Bonferroni).
func (r *Result) judge(falseAlarmRate float64) {
	for i := range r.Quantities {
		r.Quantities[i].judge(falseAlarmRate / float64(len(r.Quantities)))
	}
}

// Faults returns the quantities that are not calibrated, worst first.
func (r *Result) Faults() []Quantity {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(r.worstFirst(), func(q Quantity) bool { return q.Fault == "" })
}

func (r *Result) worstFirst() []Quantity {
	return slices.SortedStableFunc(slices.Values(r.Quantities), func(a, b Quantity) int { return cmp.Compare(a.PValue, b.PValue) })
}

func (r *Result) verdict() error {
	var miscalibrated, troubled error
	if faults := r.Faults(); len(faults) > 0 {
		miscalibrated = fmt.Errorf("%w: %s", ErrMiscalibrated, strings.Join(describe(faults), "; "))
	}
	if problems := slices.Concat(r.Failed, r.Unreliable); float64(len(problems)) > troubleShare*float64(r.Replications) {
		troubled = fmt.Errorf("%w: of %d fits, %d failed and %d were unreliable, such as %v",
			mcmc.ErrUnreliable, r.Replications, len(r.Failed), len(r.Unreliable), problems[0])
	}
	return errors.Join(miscalibrated, troubled)
}

func describe(faults []Quantity) (sentences []string) {
	for _, q := range faults[:min(len(faults), maxFaults)] {
		sentences = append(sentences, q.String())
	}
	if more := len(faults) - maxFaults; more > 0 {
		sentences = append(sentences, fmt.Sprintf("and %d more", more))
	}
	return sentences
}

// String returns the table and the verdict. A long table shows only its worst rows.
func (r *Result) String() string {
	if r == nil {
		return "no calibration"
	}
	rows := r.Quantities
	if len(rows) > maxRows {
		rows = r.worstFirst()[:maxRows]
	}
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tranks\tbias\twidth\tp\tverdict")
	for _, q := range rows {
		fmt.Fprintf(table, "%s\t%s\t%+.2f\t%.2f\t%.2g\t%s\n", q.Name, q.histogram(), q.Bias, q.Width, q.PValue, cmp.Or(q.Fault, "ok"))
	}
	_ = table.Flush() // A strings.Builder never fails.
	if len(rows) < len(r.Quantities) {
		fmt.Fprintf(&b, "These are the %d most uneven of %d quantities.\n", len(rows), len(r.Quantities))
	}

	switch faults, ranked := r.Faults(), r.Replications-len(r.Failed); {
	case ranked == 0:
		b.WriteString("\nNothing was ranked.")
	case len(faults) == 0:
		fmt.Fprintf(&b, "\nNo fault was found in %d replications.", ranked)
	default:
		fmt.Fprintf(&b, "\nNot calibrated, in %d replications:\n- %s", ranked, strings.Join(describe(faults), "\n- "))
	}
	if len(r.Unreliable) > 0 {
		fmt.Fprintf(&b, "\nUnreliable fits, which were ranked: %d. The first is %v", len(r.Unreliable), r.Unreliable[0])
	}
	if len(r.Failed) > 0 {
		fmt.Fprintf(&b, "\nFailed fits, which were left out: %d. The first is %v", len(r.Failed), r.Failed[0])
	}
	return b.String()
}
