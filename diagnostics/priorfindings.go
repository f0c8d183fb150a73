package diagnostics

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/inference/verdict"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// The kinds of finding about priors.
const (
	// PriorConflict marks priors that hold their variables away from the data.
	PriorConflict Kind = "prior_conflict"
	// InformativePrior marks priors that shape the posterior without opposing the data.
	InformativePrior Kind = "informative_prior"
	// Uncontracted marks posteriors that are about as wide as their priors.
	Uncontracted Kind = "uncontracted"
)

const (
	// notableSensitivity is the threshold of Kallioinen and others.
	notableSensitivity = 0.05
	// noiseMultiple keeps chance out of the findings among thousands of elements.
	noiseMultiple = 5
	// opposedShift is in posterior sds per unit of log power. For a normal prior and
	// likelihood it puts the data at least 3 sds from what the prior predicts.
	opposedShift = 1.5
	// notableLogPriorSD gives notableSensitivity in the direction that a prior pulls.
	notableLogPriorSD = 1.0 / 3
	// unmovedWidth is the share of the prior sd above which little was learnt.
	unmovedWidth = 0.9
	// untouchedWidth is that share on average over non-centred effects. The eight schools keep 0.96.
	untouchedWidth = 0.975
)

// priorVerdict is what the evidence says of one prior.
type priorVerdict struct {
	prior                 *auditedPrior
	column                int // the element most sensitive to it
	informative, conflict bool
	pullsUp               bool
}

// conclude adds the sensitivities and findings to a summary. Draws that have
// plainly not converged say nothing about priors.
func (a *priorAudit) conclude(s *Summary, halves *mixing.Split) {
	if a == nil {
		return
	}
	s.Sensitivities = a.sensitivities
	if verdict.TooFewToJudge(halves) {
		return
	}
	var conflicts, informative []priorVerdict
	for _, p := range a.priors {
		switch v := a.judge(p, s.Rows); {
		case v.conflict:
			conflicts = append(conflicts, v)
		case v.informative:
			informative = append(informative, v)
		}
	}
	width, wide := a.uncontracted(s.Rows, len(conflicts) > 0)
	informative = slices.DeleteFunc(informative, func(v priorVerdict) bool { return wide[v.prior] })
	for _, f := range []Finding{a.conflict(conflicts, s.Rows), width, a.informative(informative, s.Rows)} {
		if f.Kind != "" {
			s.Findings = append(s.Findings, f)
		}
	}
}

func settled(row Row) bool { return row.Undefined == nil && row.RHat <= grossRHat }

func (a *priorAudit) judge(p *auditedPrior, rows []Row) priorVerdict {
	v := priorVerdict{prior: p, column: -1}
	if p == nil {
		return v
	}
	for column := p.first; column < p.first+len(p.SD); column++ {
		if settled(rows[column]) && (v.column < 0 || a.evidence[column].own.sensitivity > a.evidence[v.column].own.sensitivity) {
			v.column = column
		}
	}
	if v.column < 0 {
		return v
	}
	e, row := a.evidence[v.column], rows[v.column]
	chance := noiseMultiple * e.own.noise / math.Sqrt(min(row.BulkESS, float64(a.source.Len())))
	v.informative = !p.NonCentred && e.own.sensitivity >= max(notableSensitivity, chance)
	// A noise scale can absorb half of the likelihood's pull.
	opposed := len(p.SD) == 1 && e.own.shift*e.likelihood.shift < 0 &&
		min(math.Abs(e.own.shift), 2*math.Abs(e.likelihood.shift)) >= opposedShift*row.SD
	v.conflict = v.informative && opposed || p.inTail() && math.Sqrt(p.variance) >= notableLogPriorSD
	v.pullsUp = e.own.shift > 0
	if column := p.outlier(rows, a.source.Len()); column >= 0 && !v.conflict {
		v.column, v.conflict = column, true
		v.pullsUp = p.offset(rows, column-p.first) < 0
	}
	return v
}

func (a *priorAudit) suspects(verdicts []priorVerdict, rows []Row) (found phrase.Suspects, worst priorVerdict) {
	worst = verdicts[0]
	for _, v := range verdicts {
		e := a.evidence[v.column]
		found.AddWithDetail(rows[v.column].Name, e.own.sensitivity,
			fmt.Sprintf("own-prior sensitivity %.2f, likelihood %.2f", e.own.sensitivity, e.likelihood.sensitivity))
		if e.own.sensitivity > a.evidence[worst.column].own.sensitivity {
			worst = v
		}
	}
	return found, worst
}

func (a *priorAudit) conflict(verdicts []priorVerdict, rows []Row) Finding {
	if len(verdicts) == 0 {
		return Finding{}
	}
	found, worst := a.suspects(verdicts, rows)
	row, direction, scale := rows[worst.column], "higher", ""
	if worst.pullsUp {
		direction = "lower"
	}
	if sd := worst.prior.SD[worst.column-worst.prior.first]; vec.Finite(sd) {
		scale = ", whose sd is " + formatResolved(sd, sd, 2) + ","
	}
	effects := ""
	if worst.prior.NonCentred {
		effects = " If it is a non-centred effect, give the effects heavier tails instead."
	}
	return newFinding(PriorConflict, found,
		"The data conflict with the %s of %s. The prior of %s%s holds it at %s when the data would put it %s, "+
			"so this and every estimate that depends on it may be biased or too certain. "+
			"Widen the prior to suit the units of the data, or rescale the data, and fit again.%s",
		plural(len(found), "prior", "priors"), found.List(), phrase.Printable(row.Name), scale,
		formatResolved(row.Mean, row.SD, 1), direction, effects)
}

func (a *priorAudit) informative(verdicts []priorVerdict, rows []Row) Finding {
	if len(verdicts) == 0 {
		return Finding{}
	}
	found, _ := a.suspects(verdicts, rows)
	return newFinding(InformativePrior, found,
		"The prior is informative for %s: it shapes the posterior without opposing the data. "+
			"That is fine if you believe it; otherwise fit again with a wider one and compare.", found.List())
}

// uncontracted also returns the priors that it names. Non-centred effects are
// expected to stay wide, so they are named only if all did, and either beside a
// conflict or because they hardly narrowed at all.
func (a *priorAudit) uncontracted(rows []Row, conflict bool) (Finding, map[*auditedPrior]bool) {
	var found phrase.Suspects
	named := map[*auditedPrior]bool{}
	for _, p := range a.priors {
		if p == nil {
			continue
		}
		var wide phrase.Suspects
		widths := 0.0
		for i, sd := range p.SD {
			row := rows[p.first+i]
			if ratio := row.SD / sd; settled(row) && ratio >= unmovedWidth && ratio <= 1/unmovedWidth {
				wide.AddWithDetail(row.Name, ratio, fmt.Sprintf("%.2f of the prior sd", ratio))
				widths += ratio
			}
		}
		untouched := a.likelihood.variance > 0 && widths >= untouchedWidth*float64(len(wide))
		if len(wide) > 0 && (!p.NonCentred || len(wide) == len(p.SD) && (conflict || untouched)) {
			found, named[p] = append(found, wide...), true
		}
	}
	if len(found) == 0 {
		return Finding{}, nil
	}
	next := "Check that the prior suits the units of the data; if it does, only more data will say more."
	if conflict {
		next = "Priors that are too narrow can cause this, by making it cheaper to explain the data as noise. " +
			"Widen them along with those in conflict."
	}
	return newFinding(Uncontracted, found, "The data taught almost nothing about %s: %s. %s", found.List(),
		plural(len(found), "it is still as wide as its prior", "they are still as wide as their priors"), next), named
}

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}
