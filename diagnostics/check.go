package diagnostics

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// The limits beyond which a run has failed grossly.
const (
	grossRHat           = 1.1
	grossDivergentShare = 0.02
	// fewestDrawsToJudge is per chain. With fewer, R-hat is mostly noise.
	fewestDrawsToJudge = 20
)

// Check returns an error, naming the worst variables, if the draws are plainly
// unfit for use:
//
//   - a parameter's plain split R-hat is above 1.1, saying so if the chains sit in
//     separate modes;
//   - a chain never moves;
//   - a parameter or derived value has a NaN or infinite draw;
//   - over 2% of the draws diverged; or
//   - chains have under 20 draws, too few to tell.
//
// An element that is constant by construction is no fault. Check reads each value
// once, on one core. [Summarize] finds subtler problems.
func Check(tr *trace.Trace) error {
	verdict, _ := check(inMemory{tr}) // Only reading a store can fail.
	return verdict
}

func check(from source) (verdict, err error) {
	s := newSplit(from.Lengths())
	if tooFewToJudge(&s) {
		return fmt.Errorf("%w to tell whether the chains have converged: %s, and each needs at least %d",
			ErrTooFewDraws, describeLengths(from.Lengths()), fewestDrawsToJudge), nil
	}
	index, motion := newColumnIndex(from.Variables()), newMotion(&s)
	var nonFinite, stuck, unmixed suspects
	var apart modes
	means := make([]float64, len(s.starts))
	inspect := func(column int, draws []float64) {
		role := index.role(column)
		motion.observe(role, draws)
		switch {
		case role == trace.Simulated:
		case !vec.AllFinite(draws):
			nonFinite.add(index.name(column))
		case role == trace.Parameter:
			if reason := s.whyUndefined(draws); errors.Is(reason, ErrFrozen) {
				stuck.add(index.name(column))
			} else if reason == nil {
				if r := s.plainRHat(draws, means); r > grossRHat {
					unmixed.addWithDetail(index.name(column), r, fmt.Sprintf("%.3f", r))
					low, high := s.separation(means, draws)
					apart.add(index.name(column), r, low, high)
				}
			}
		}
	}
	divergent, err := from.Divergent()
	if err == nil {
		err = from.scan(1, func() visitor { return inspect })
	}
	if err != nil {
		return nil, err
	}

	var problems []string
	if len(nonFinite) > 0 {
		problems = append(problems, "some draws of "+nonFinite.list()+" are NaN or infinite")
	}
	if frozen := describeFrozen(motion.frozenChains(), stuck); frozen != "" {
		problems = append(problems, frozen)
	}
	if len(unmixed) > 0 {
		problems = append(problems, fmt.Sprintf("the chains disagree: split R-hat is above %v for %s", grossRHat, unmixed.list()))
	}
	if len(apart.elements) > 0 {
		problems = append(problems, apart.String())
	}
	if n := len(divergent); tooManyDivergent(n, s.total) {
		problems = append(problems, describeShare(n, s.total)+" diverged")
	}
	if len(problems) == 0 {
		return nil, nil
	}
	return errors.New(strings.Join(problems, "; ")), nil
}

func tooFewToJudge(s *split) bool { return 2*s.length < fewestDrawsToJudge }

func tooManyDivergent(n, draws int) bool { return float64(n) > grossDivergentShare*float64(draws) }

// plainRHat returns the split R-hat of finite draws, without ranks. It leaves
// the mean of each half-chain in means, and the draws less those, in one unit.
func (s *split) plainRHat(draws, means []float64) float64 {
	// A draw in neither half must not set the origin or the unit: a huge one would round the rest away.
	end := 0
	for _, start := range s.starts {
		for ; end < start; end++ {
			draws[end] = draws[s.starts[0]]
		}
		end += s.length
	}
	draws = draws[:end]
	largest := 1.0 // finding it takes a pass, which only extreme scales need
	if squares := vec.Dot(draws, draws); !(squares > 1e-200 && squares < 1e200) {
		largest = largestMagnitude(draws)
	}
	deviations(draws, draws, largest)
	for k := range means {
		means[k] = vec.Sum(s.half(draws, k)) / float64(s.length)
	}
	return s.centre(draws).rHat()
}
