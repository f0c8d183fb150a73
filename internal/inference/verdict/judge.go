package verdict

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A condition is what the check finds of one column.
type condition struct {
	nonFinite          bool
	mixing.Examination // zero if it was not needed
}

// Judge is diagnostics.Check, with figures as well as words. It uses up to so many cores.
func Judge(from trace.Draws, known Known, workers int) (Verdict, error) {
	if err := mixing.CheckReadable(from); err != nil {
		return Verdict{}, err
	}
	s := mixing.NewSplit(from.Lengths())
	if TooFewToJudge(&s) {
		return Verdict{Broken: true, Err: fmt.Errorf("%w to tell whether the chains have converged: %s, and each needs at least %d",
			mixing.ErrTooFewDraws, phrase.DescribeLengths(from.Lengths()), FewestDraws)}, nil
	}
	divergent, err := draws.Divergent(from)
	if err != nil {
		return Verdict{}, err
	}
	index, motion, p := draws.NewColumns(from.Variables()), mixing.NewMotion(&s), mixing.NewPlan(from.Lengths())
	conditions := make([]condition, index.Width())
	err = from.ScanColumns(workers, func() trace.Visitor {
		a := mixing.NewAnalyser(p)
		return func(column int, values []float64) {
			role, c := index.Role(column), &conditions[column]
			motion.Observe(role, values)
			c.nonFinite = role != trace.Simulated && !index.MayBeNaN(column) && !vec.AllFinite(values)
			if role == trace.Parameter && !c.nonFinite && (column >= len(known.Mixed) || !known.Mixed[column]) {
				if index.IsAngle(column) {
					draws.Unwrap(values)
				}
				c.Examination = a.Examine(values, MostRHat(2*s.Length))
			}
		}
	})
	if err != nil {
		return Verdict{}, err
	}
	if known.FewDivergences {
		divergent = nil
	}
	return conclude(conditions, index, &s, motion.FrozenChains(), len(divergent)), nil
}

func conclude(conditions []condition, index draws.Columns, s *mixing.Split, frozenChains []int, divergences int) Verdict {
	mostRHat, leastESS := MostRHat(2*s.Length), LeastESS(len(s.Chains), 2*s.Length)
	v := Verdict{ESS: math.Inf(1)}
	var nonFinite, stuck, unmixed, slow phrase.Suspects
	var apart modes
	for column, c := range conditions {
		switch {
		case c.nonFinite:
			nonFinite.Add(index.Name(column))
		case c.Frozen:
			stuck.Add(index.Name(column))
		case c.RHat > mostRHat:
			unmixed.AddWithDetail(index.Name(column), c.RHat, fmt.Sprintf("%.3f", c.RHat))
			apart.add(index.Name(column), c.RHat, c.Low, c.High)
		case c.ESS > 0 && c.ESS < leastESS:
			slow.AddWithDetail(index.Name(column), -c.ESS, fmt.Sprintf("%.0f", math.Floor(c.ESS)))
		}
		if c.ESS > 0 {
			v.ESS = min(v.ESS, c.ESS)
		}
	}

	var problems []string
	if len(nonFinite) > 0 {
		problems = append(problems, "some draws of "+nonFinite.List()+" are NaN or infinite")
	}
	frozen := phrase.DescribeFrozen(frozenChains, stuck)
	if frozen != "" {
		problems = append(problems, frozen)
	}
	if len(unmixed) > 0 {
		problems = append(problems, fmt.Sprintf("the chains disagree: R-hat is above %.3g for %s", mostRHat, unmixed.List()))
	}
	if len(apart.elements) > 0 {
		problems = append(problems, apart.String())
	}
	if len(slow) > 0 {
		problems = append(problems, fmt.Sprintf("the chains mix slowly: the effective sample size is under %.3g for %s", leastESS, slow.List()))
	}
	if TooManyDivergent(divergences, s.Total) {
		problems = append(problems, phrase.DescribeShare(divergences, s.Total)+" diverged")
	}
	v.Broken = len(nonFinite) > 0
	v.Unmixed = len(unmixed) > 0 || frozen != ""
	v.Modes = len(apart.elements) > 0
	if len(problems) > 0 {
		v.Err = errors.New(strings.Join(problems, "; "))
	}
	return v
}

// TooFewToJudge reports whether the chains are shorter than [FewestDraws].
func TooFewToJudge(s *mixing.Split) bool { return 2*s.Length < FewestDraws }
