package optimize

import (
	"errors"
	"fmt"
)

var (
	// ErrNoMode is matched by the error for a posterior with no single highest point: its density
	// grows without bound, or is level or still rising all the way to infinity.
	ErrNoMode = errors.New("optimize: the posterior has no mode")
	// ErrNotConverged is matched by the error for a search that stopped short of a mode.
	ErrNotConverged = errors.New("optimize: the search did not converge")
	// ErrUnreliable is matched by the error for an approximation whose Pareto k is too high.
	ErrUnreliable = errors.New("optimize: the approximation is unreliable")
)

func errUnbounded(name string) error {
	return fmt.Errorf("%w: the density grows without bound as %s nears the edge of its range. "+
		"Sample the model instead, or give it a prior that vanishes there", ErrNoMode, name)
}

func errRunsAway(name string) error {
	return fmt.Errorf("%w: the density never falls as %s runs off to infinity, so the posterior is improper. "+
		"Give it a proper prior", ErrNoMode, name)
}

func errLevel(name string) error {
	return fmt.Errorf("%w: the density is level along %s, so its value is not determined and the posterior "+
		"may be improper. Give it a prior with a peak, or remove what it duplicates", ErrNoMode, name)
}

func errNoPeak(name string) error {
	return fmt.Errorf("optimize: Laplace needs a smooth peak, but along %s the density has a corner or no "+
		"curvature. Sample the model instead", name)
}
