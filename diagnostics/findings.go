package diagnostics

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/inference/verdict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Finding is a problem with a run, or a note about it.
type Finding struct {
	Kind Kind `json:"kind"`
	// Message says what was seen, what it means and what to do next.
	Message string `json:"message"`
	// Variables names every element involved, worst first.
	Variables []string `json:"variables,omitempty"`
}

// String returns the message.
func (f Finding) String() string { return f.Message }

// Kind identifies a finding to a program. Messages may be reworded; kinds stay.
type Kind string

// The kinds of finding.
const (
	Unreadable    Kind = "unreadable"
	Incomplete    Kind = "incomplete"
	TooFewDraws   Kind = "too_few_draws"
	NonFinite     Kind = "non_finite"
	Frozen        Kind = "frozen"
	Divergent     Kind = "divergent"
	HighRHat      Kind = "high_r_hat"
	LowESS        Kind = "low_ess"
	LowBFMI       Kind = "low_bfmi"
	MaxDepth      Kind = "max_depth"
	UnequalChains Kind = "unequal_chains"
)

const (
	// R-hat is never reported up to the first, and always above the second.
	fineRHat, poorRHat = 1.01, 1.05
	// Above grossRHat the effective sample size does not grow with the chains.
	grossRHat = 1.1
	// falseAlarms is the share of healthy runs that may trip the R-hat finding.
	falseAlarms = 0.001

	essPerChain, maxWantedESS = 100, 400
	lowBFMI                   = 0.3
	maxDepthShare             = 0.01
)

// review holds the evidence from which findings are drawn.
type review struct {
	*Summary
	split   *mixing.Split
	motion  *mixing.Motion
	locator *divergenceLocator
}

func (r review) findings() []Finding {
	checks := []func() Finding{r.incomplete, r.tooFewDraws, r.nonFinite, r.frozen, r.divergent}
	if !verdict.TooFewToJudge(r.split) {
		checks = append(checks, r.highRHat, r.lowESS, r.lowBFMI, r.maxDepth, r.unequalChains)
	}
	findings := []Finding{}
	for _, check := range checks {
		if f := check(); f.Kind != "" {
			findings = append(findings, f)
		}
	}
	return findings
}

func newFinding(kind Kind, involved phrase.Suspects, format string, args ...any) Finding {
	return Finding{Kind: kind, Message: fmt.Sprintf(format, args...), Variables: involved.Names()}
}

func (r review) incomplete() Finding {
	if !r.Incomplete {
		return Finding{}
	}
	return newFinding(Incomplete, nil,
		"The run stopped early, with %s. Let it finish before relying on these figures.", phrase.DescribeLengths(r.lengths()))
}

func (r review) unequalChains() Finding {
	lengths := r.lengths()
	if slices.Min(lengths) == slices.Max(lengths) {
		return Finding{}
	}
	return newFinding(UnequalChains, nil,
		"The chains differ in length, so R-hat and effective sample sizes use only %s, from the end of %s. "+
			"Run the chains to the same length to use them all.",
		phrase.DescribeShare(r.split.Size(), r.split.Total), phrase.DescribeChains(r.split.Chains))
}

func (r review) tooFewDraws() Finding {
	if !verdict.TooFewToJudge(r.split) {
		return Finding{}
	}
	return newFinding(TooFewDraws, nil,
		"There are too few draws to tell whether the chains have converged: %s. Take several hundred a chain.",
		phrase.DescribeLengths(r.lengths()))
}

func (r review) undefined(reason error) phrase.Suspects {
	var found phrase.Suspects
	for column, row := range r.Rows {
		if errors.Is(row.Undefined, reason) && !r.index.MayBeNaN(column) {
			found.Add(row.Name)
		}
	}
	return found
}

func (r review) nonFinite() Finding {
	found := r.undefined(ErrNonFinite)
	if len(found) == 0 {
		return Finding{}
	}
	return newFinding(NonFinite, found,
		"Some draws of %s are NaN or infinite, so no figures can be given. "+
			"Look for an overflow, a division by zero or the logarithm of a negative number.", found.List())
}

func (r review) frozen() Finding {
	stuck := r.undefined(ErrFrozen)
	seen := phrase.DescribeFrozen(r.motion.FrozenChains(), stuck)
	if seen == "" {
		return Finding{}
	}
	return newFinding(Frozen, stuck,
		"The draws do not describe the posterior: %s. Check the starting values, and look for a density "+
			"or gradient that is infinite or jumps there.", seen)
}

func (r review) divergent() Finding {
	count := 0
	for _, chain := range r.Chains {
		count += chain.Divergences
	}
	if count == 0 {
		return Finding{}
	}
	where, found := "", r.locator.suspects(r.Rows)
	if len(found) > 0 {
		where = " They gather in the tails of " + found.List() + "."
	}
	return newFinding(Divergent, found,
		"%s diverged: the sampler met a wall, or curvature that it could not follow, so the estimates may be biased.%s "+
			"Give any bounded parameter a prior with those bounds; otherwise tighten the priors or "+
			"reparameterise the model.", phrase.DescribeShare(count, r.split.Total), where)
}

// judged reports whether a row's convergence is the sampler's responsibility.
func judged(row Row) bool { return row.Undefined == nil && row.Role != trace.Simulated }

// wantedESS is enough to trust R-hat and the effective sizes themselves.
func (r review) wantedESS() float64 {
	return float64(min(essPerChain*len(r.split.Chains), maxWantedESS))
}

// highRHat allows for chance, which takes a few of many healthy elements past
// 1.01. For m mixed half-chains, Rhat² - 1 is at most about m/ESS times a
// chi-squared variable over its m-1 degrees of freedom; each row has two such.
func (r review) highRHat() Finding {
	m := float64(len(r.split.Starts))
	chiSquared := 2 * mathext.GammaIncRegCompInv((m-1)/2, falseAlarms/float64(2*max(1, len(r.Rows))))
	var found phrase.Suspects
	for _, row := range r.Rows {
		ess := max(min(row.BulkESS, row.TailESS), r.wantedESS())
		chance := math.Sqrt(1 + m/ess*chiSquared/(m-1))
		if judged(row) && row.RHat > min(max(chance, fineRHat), poorRHat) {
			found.AddWithDetail(row.Name, row.RHat, fmt.Sprintf("%.3f", row.RHat))
		}
	}
	if len(found) == 0 {
		return Finding{}
	}
	return newFinding(HighRHat, found,
		"The chains have not converged: R-hat is above %v, by more than chance explains, for %s. "+
			"Run a longer warm-up and more draws; if it stays high, look for several modes or for "+
			"parameters that the data cannot tell apart.", fineRHat, found.List())
}

// lowESS allows for noise in the estimates: one in a hundred of a variable's
// elements may fall short, by up to a half.
func (r review) lowESS() Finding {
	wanted, lowest := r.wantedESS(), math.Inf(1)
	var found phrase.Suspects
	first := 0
	for _, end := range r.index.Ends {
		var short phrase.Suspects
		worst := wanted
		for _, row := range r.Rows[first:end] {
			if ess := min(row.BulkESS, row.TailESS); judged(row) && math.Round(ess) < wanted {
				part := "bulk"
				if row.TailESS < row.BulkESS {
					part = "tail"
				}
				short.AddWithDetail(row.Name, -ess, fmt.Sprintf("%s %.0f", part, ess))
				worst = min(worst, ess)
			}
		}
		if 100*len(short) > end-first || worst < wanted/2 {
			found, lowest = append(found, short...), min(lowest, worst)
		}
		first = end
	}
	if len(found) == 0 {
		return Finding{}
	}
	// Until the chains agree, the effective size does not grow with their length.
	next := "Get the chains to agree first; more draws alone may not help."
	if !slices.ContainsFunc(r.Rows, func(row Row) bool { return judged(row) && row.RHat > grossRHat }) {
		next = fmt.Sprintf("Take at least %.0f times as many draws, or reparameterise the model.", math.Ceil(wanted/lowest))
	}
	return newFinding(LowESS, found,
		"The effective sample size is under %.0f for %s, so means and intervals are imprecise. %s",
		wanted, found.List(), next)
}

func (r review) lowBFMI() Finding {
	var chains []int
	lowest := lowBFMI
	for _, c := range r.split.Chains {
		if bfmi := r.Chains[c].BFMI; bfmi < lowBFMI {
			chains, lowest = append(chains, c), min(lowest, bfmi)
		}
	}
	if len(chains) == 0 {
		return Finding{}
	}
	return newFinding(LowBFMI, nil,
		"E-BFMI is under %v in %s (lowest %.3f): the sampler moves slowly between energy levels and may miss "+
			"the tails. Look for a heavy-tailed prior, or a hierarchical scale that the data say little about.",
		lowBFMI, phrase.DescribeChains(chains), lowest)
}

func (r review) maxDepth() Finding {
	count := 0
	for _, chain := range r.Chains {
		count += chain.MaxDepthHits
	}
	if float64(count) <= maxDepthShare*float64(r.split.Total) {
		return Finding{}
	}
	return newFinding(MaxDepth, nil,
		"%s reached the limit on tree depth, which costs efficiency but not correctness. "+
			"Look for strongly dependent parameters, or raise the limit.", phrase.DescribeShare(count, r.split.Total))
}
