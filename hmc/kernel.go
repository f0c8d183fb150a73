package hmc

// A Kernel moves a system from one draw to the next, leaving its density
// invariant. It need not fill in the Info's LogDensity, StepSize or Steps.
type Kernel interface {
	Transition(system *System, limits Limits) Info
}

// Limits guide the length of a trajectory.
type Limits struct {
	// MinSteps is the minimum trajectory length: the number of steps that the
	// slowest coordinate needs to move appreciably. It may be 0.
	MinSteps int
	// A trajectory has fewer than 2^MaxDepth steps.
	MaxDepth int
}

// Info describes one transition.
type Info struct {
	LogDensity  float64 // at the new draw
	Energy      float64 // the Hamiltonian at the new draw
	AcceptRate  float64 // mean acceptance probability of the points on offer
	StepSize    float64 // in whitened coordinates
	Steps       int     // gradients evaluated
	TreeDepth   int     // doublings of the trajectory; 0 if it is not a tree
	Divergent   bool    // the energy rose by over 1000, or was not finite
	MaxDepthHit bool    // the limit on its length ended the trajectory
}
