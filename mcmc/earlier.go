package mcmc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// An earlier draw costs a gradient, where one of warm-up costs a trajectory. So a chain recalls
// leastRecalled, and more for each coordinate and for each gradient of a trajectory.
const (
	leastRecalled, mostRecalled = 15, 400
	mostForCoordinates          = 120
	recalledPerStep             = 4
	recalledSteps               = 20
)

var errOtherSupport = errors.New("a draw is outside the support")

// recall reads what the chain can learn from its counterpart in [Options.Earlier]. That is
// nothing if the parameters differ, or if the chain has had to begin again.
func (c *chain) recall() (earlier transition.Earlier, err error) {
	r, source := c.run, c.run.options.Earlier
	if source == nil || c.Work.Restarts > 0 || len(r.options.start(c.index)) > 0 {
		return earlier, nil
	}
	lengths, variables := source.Lengths(), source.Variables()
	if len(lengths) == 0 || !sameParameters(variables, r.posterior.Variables()) {
		return earlier, nil
	}
	counterpart := c.index % len(lengths)
	length := lengths[counterpart]
	earlier.Pace = 1
	if source.HasStats() {
		stats, err := source.Stats(counterpart)
		if err != nil {
			return earlier, fmt.Errorf("reading the earlier fit: %w", err)
		}
		earlier = stepsOf(stats, r.options.Thin)
	}
	wanted := min(mostRecalled, leastRecalled+min(c.marginal.Dim(), mostForCoordinates)+int(recalledPerStep*earlier.Pace))
	inverse, err := target.CompileInverse(r.posterior)
	if err != nil {
		return earlier, err
	}
	unconstrain, seen := inverse.NewEvaluator(), 0
	err = source.EachDraw(counterpart, func(d trace.Draw) error {
		seen++
		if seen*wanted >= (len(earlier.Positions)+1)*length {
			point := unconstrain.Values(d.Values[:r.parameters])
			if !vec.AllFinite(point) {
				return errOtherSupport
			}
			earlier.Positions = append(earlier.Positions, c.marginal.Position(point))
		}
		return r.ctx.Err()
	})
	switch {
	case errors.Is(err, errOtherSupport) || r.ctx.Err() != nil:
		return transition.Earlier{}, nil
	case err != nil:
		return earlier, fmt.Errorf("reading the earlier fit: %w", err)
	}
	return earlier, nil
}

func stepsOf(stats []trace.Stats, thin int) (earlier transition.Earlier) {
	for i, s := range stats {
		earlier.Pace += float64(s.Steps) / float64(len(stats)*thin)
		if i >= len(stats)-recalledSteps {
			earlier.StepSizes = append(earlier.StepSizes, s.StepSize)
		}
	}
	return earlier
}

// sameParameters reports whether two lists begin with parameters of the same names and sizes.
func sameParameters(a, b []trace.Variable) bool {
	parameters := func(all []trace.Variable) []trace.Variable {
		if end := slices.IndexFunc(all, func(v trace.Variable) bool { return v.Role != trace.Parameter }); end >= 0 {
			return all[:end]
		}
		return all
	}
	return slices.EqualFunc(parameters(a), parameters(b), func(a, b trace.Variable) bool { return a.Name == b.Name && a.Size() == b.Size() })
}
