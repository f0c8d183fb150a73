package cmdstan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// testGradient is the method diagnose. It compares the gradient at the start with central differences, in CmdStan's coordinates.
func (r *run) testGradient() (err error) {
	epsilon, allowed := r.method.at("test", "epsilon").float(), r.method.at("test", "error").float()
	if epsilon == 0 {
		return errors.New("epsilon must be above 0")
	}
	starts, err := r.starts(1)
	if err != nil {
		return err
	}
	parameters, err := r.completed(starts[0], 0)
	if err != nil {
		return err
	}
	unconstrain, err := r.posterior.Unconstrainer(r.columns)
	if err != nil {
		return err
	}
	density, err := r.posterior.Unconstrained()
	if err != nil {
		return err
	}
	outputs, err := r.outputs(1)
	if err != nil {
		return err
	}
	defer r.close(outputs, &err)

	point := slices.Clone(unconstrain(parameters))
	gradient, unused := make([]float64, len(point)), make([]float64, len(point))
	lines := []string{
		"", fmt.Sprintf(" Log probability=%g", density.LogDensityGradient(point, gradient, true)-r.surplus), "",
		fmt.Sprintf("%10s %15s %15s %15s %15s", "param idx", "value", "model", "finite diff", "error"),
	}
	for i, x := range point {
		at := func(shift float64) float64 {
			point[i] = x + shift
			defer func() { point[i] = x }()
			return density.LogDensityGradient(point, unused, true)
		}
		difference := (at(epsilon) - at(-epsilon)) / (2 * epsilon)
		line := fmt.Sprintf("%10d", i)
		for _, v := range []float64{x, gradient[i], difference, gradient[i] - difference} {
			line += fmt.Sprintf(" %15s", appendNumber(nil, v, r.digits()))
		}
		lines = append(lines, line)
		if !(math.Abs(gradient[i]-difference) <= allowed) {
			err = fmt.Errorf("the gradient differs from finite differences by more than error=%g", allowed)
		}
	}
	outputs[0].comment(lines...)
	r.say("%s", strings.Join(lines, "\n"))
	return err
}
