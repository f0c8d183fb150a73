package mctest

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	familyError = 0.001
	minESS      = 200
)

// Reference is the known mean and standard deviation of a quantity. The MCSEs
// are zero for exact answers.
type Reference struct {
	Mean, SD         float64
	MCSEMean, MCSESD float64
}

// Family collects all of one test's comparisons. The zero value is empty.
type Family struct {
	comparisons []comparison
	problems    []error
	imprecise   []error // quantities with too few effective draws
}

type comparison struct {
	name            string
	got, want, mcse float64
}

func (c comparison) score() float64 {
	if c.got == c.want {
		return 0
	}
	return math.Abs(c.got-c.want) / c.mcse
}

// Trace compares the mean and sd of a scalar or element of a trace.
func (f *Family) Trace(tr *trace.Trace, name string, want Reference) {
	chains, err := tr.Chains(name)
	if err != nil {
		f.problems = append(f.problems, err)
		return
	}
	f.Chains(name, chains, want)
}

// Chains compares the mean and sd of the chains of one quantity.
func (f *Family) Chains(name string, chains [][]float64, want Reference) {
	row := diagnostics.Describe(chains)
	row.Name = name
	f.Row(row, want)
}

// Row compares the mean and sd in a row of a summary.
func (f *Family) Row(row diagnostics.Row, want Reference) {
	if f.admit(row.Name, row) {
		f.Estimate("mean of "+row.Name, row.Mean, row.MCSEMean, want.Mean, want.MCSEMean)
		f.Estimate("sd of "+row.Name, row.SD, row.MCSESD, want.SD, want.MCSESD)
	}
}

// Mean compares only the mean of chains, such as those of a product x·y or of an
// indicator. wantMCSE is zero for an exact answer.
func (f *Family) Mean(name string, chains [][]float64, want, wantMCSE float64) {
	if row := diagnostics.Describe(chains); f.admit(name, row) {
		f.Estimate("mean of "+name, row.Mean, row.MCSEMean, want, wantMCSE)
	}
}

// Estimate compares any estimate whose standard error the caller knows.
func (f *Family) Estimate(name string, got, gotMCSE, want, wantMCSE float64) {
	mcse := math.Hypot(gotMCSE, wantMCSE)
	if math.IsInf(mcse, 0) {
		f.problems = append(f.problems, fmt.Errorf("%s: an infinite MCSE would let anything pass", name))
		return
	}
	f.comparisons = append(f.comparisons, comparison{name: name, got: got, want: want, mcse: mcse})
}

// admit reports whether a row has figures, and notes if they are too imprecise.
func (f *Family) admit(name string, row diagnostics.Row) bool {
	if row.Undefined != nil {
		f.problems = append(f.problems, fmt.Errorf("%s: %w", name, row.Undefined))
		return false
	}
	if !(min(row.BulkESS, row.TailESS) >= minESS) {
		f.imprecise = append(f.imprecise, fmt.Errorf("%s: bulk ESS %.0f and tail ESS %.0f; want at least %d",
			name, math.Floor(row.BulkESS), math.Floor(row.TailESS), minESS))
	}
	return true
}

// Bound returns how many standard errors a difference may be, given the number
// of comparisons so far.
func (f *Family) Bound() float64 {
	return -mathext.NormalQuantile(familyError / float64(2*max(1, len(f.comparisons))))
}

// Worst returns the largest difference so far, in standard errors.
func (f *Family) Worst() float64 {
	worst := 0.0
	for _, c := range f.comparisons {
		worst = max(worst, c.score())
	}
	return worst
}

// Err returns nil if the draws are neither wrong nor inefficient.
func (f *Family) Err() error { return errors.Join(f.Inefficient(), f.Wrong()) }

// Inefficient lists the quantities that have too few effective draws, or is nil.
func (f *Family) Inefficient() error { return errors.Join(f.imprecise...) }

// Wrong returns nil if every comparison is within Monte Carlo error, and otherwise
// lists the failures. A family that compares nothing fails.
func (f *Family) Wrong() error {
	if len(f.comparisons)+len(f.problems) == 0 {
		return errors.New("mctest: nothing was compared")
	}
	failures := []error{errors.Join(f.problems...)}
	bound := f.Bound()
	for _, c := range f.comparisons {
		if !(c.score() < bound) { // NaN fails
			failures = append(failures, fmt.Errorf("%s is %.6g, want %.6g: %.1f standard errors apart, over the bound of %.1f",
				c.name, c.got, c.want, c.score(), bound))
		}
	}
	return errors.Join(failures...)
}
