package diagnostics

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/verdict"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Check returns an error, naming the worst variables, if the draws are unfit for use:
//
//   - a parameter's rank-normalised R-hat is above 1.05, saying so if the chains sit
//     in separate modes;
//   - a parameter's bulk or tail effective sample size is under 25 a chain;
//   - a chain never moves;
//   - a parameter or derived value has a NaN or infinite draw;
//   - over 2% of the draws diverged; or
//   - chains have under 20 draws, too few to tell.
//
// The first two limits are milder for short chains. An element that is constant by
// construction is no fault. [Summarize] finds subtler problems.
// Draws that cannot be read give that error.
func Check(from trace.Draws) error {
	unfit, err := CheckStore(draws.OrEmpty(from))
	return cmp.Or(err, unfit)
}

// CheckStore is [Check] with the verdict on the draws apart from any failure to read them.
func CheckStore(from trace.Draws) (unfit, err error) {
	v, err := judge(from, verdict.Known{}, 1)
	return v.Err, err
}

func init() { verdict.Judge = judge }

// A condition is what the check finds of one column.
type condition struct {
	nonFinite, frozen bool
	rHat, ess         float64 // zero if they were not needed
	low, high         []int   // the chains in each of two modes
}

func judge(from trace.Draws, known verdict.Known, workers int) (verdict.Verdict, error) {
	if err := checkReadable(from); err != nil {
		return verdict.Verdict{}, err
	}
	s := newSplit(from.Lengths())
	if tooFewToJudge(&s) {
		return verdict.Verdict{Broken: true, Err: fmt.Errorf("%w to tell whether the chains have converged: %s, and each needs at least %d",
			ErrTooFewDraws, describeLengths(from.Lengths()), verdict.FewestDraws)}, nil
	}
	divergent, err := draws.Divergent(from)
	if err != nil {
		return verdict.Verdict{}, err
	}
	index, motion, p := draws.NewColumns(from.Variables()), newMotion(&s), newPlan(from.Lengths())
	conditions := make([]condition, index.Width())
	err = from.ScanColumns(workers, func() trace.Visitor {
		a := newAnalyser(p)
		return func(column int, values []float64) {
			role, c := index.Role(column), &conditions[column]
			motion.observe(role, values)
			c.nonFinite = role != trace.Simulated && !vec.AllFinite(values)
			if role == trace.Parameter && !c.nonFinite && (column >= len(known.Mixed) || !known.Mixed[column]) {
				if index.IsAngle(column) {
					draws.Unwrap(values)
				}
				a.examine(c, values)
			}
		}
	})
	if err != nil {
		return verdict.Verdict{}, err
	}
	if known.FewDivergences {
		divergent = nil
	}
	return conclude(conditions, index, &s, motion.frozenChains(), len(divergent)), nil
}

// examine finds how finite draws have mixed, and overwrites them.
func (a *analyser) examine(c *condition, draws []float64) {
	reason := a.whyUndefined(draws)
	if reason != nil {
		c.frozen = errors.Is(reason, ErrFrozen)
		return
	}
	a.sorted = a.sorter.sort(draws)
	tailESS := a.tailESS()
	c.ess, c.rHat = a.rankFigures()
	c.ess = min(c.ess, tailESS)
	if c.rHat > verdict.MostRHat(2*a.length) {
		c.low, c.high = a.separation(draws)
	}
}

func conclude(conditions []condition, index draws.Columns, s *split, frozenChains []int, divergences int) verdict.Verdict {
	mostRHat, leastESS := verdict.MostRHat(2*s.length), verdict.LeastESS(len(s.chains), 2*s.length)
	v := verdict.Verdict{ESS: math.Inf(1)}
	var nonFinite, stuck, unmixed, slow suspects
	var apart modes
	for column, c := range conditions {
		switch {
		case c.nonFinite:
			nonFinite.add(index.Name(column))
		case c.frozen:
			stuck.add(index.Name(column))
		case c.rHat > mostRHat:
			unmixed.addWithDetail(index.Name(column), c.rHat, fmt.Sprintf("%.3f", c.rHat))
			apart.add(index.Name(column), c.rHat, c.low, c.high)
		case c.ess > 0 && c.ess < leastESS:
			slow.addWithDetail(index.Name(column), -c.ess, fmt.Sprintf("%.0f", math.Floor(c.ess)))
		}
		if c.ess > 0 {
			v.ESS = min(v.ESS, c.ess)
		}
	}

	var problems []string
	if len(nonFinite) > 0 {
		problems = append(problems, "some draws of "+nonFinite.list()+" are NaN or infinite")
	}
	frozen := describeFrozen(frozenChains, stuck)
	if frozen != "" {
		problems = append(problems, frozen)
	}
	if len(unmixed) > 0 {
		problems = append(problems, fmt.Sprintf("the chains disagree: R-hat is above %.3g for %s", mostRHat, unmixed.list()))
	}
	if len(apart.elements) > 0 {
		problems = append(problems, apart.String())
	}
	if len(slow) > 0 {
		problems = append(problems, fmt.Sprintf("the chains mix slowly: the effective sample size is under %.3g for %s", leastESS, slow.list()))
	}
	if verdict.TooManyDivergent(divergences, s.total) {
		problems = append(problems, describeShare(divergences, s.total)+" diverged")
	}
	v.Broken = len(nonFinite) > 0
	v.Unmixed = len(unmixed) > 0 || frozen != ""
	v.Modes = len(apart.elements) > 0
	if len(problems) > 0 {
		v.Err = errors.New(strings.Join(problems, "; "))
	}
	return v
}

func tooFewToJudge(s *split) bool { return 2*s.length < verdict.FewestDraws }
