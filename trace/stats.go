package trace

// Stats is what the sampler reports with one draw.
type Stats struct {
	LogDensity    float64 // log of the unnormalised density that was sampled
	LogLikelihood float64 // total over all observations
	Energy        float64 // the Hamiltonian at the draw
	AcceptRate    float64 // mean acceptance probability over the trajectory
	StepSize      float64
	Steps         int  // gradients evaluated
	TreeDepth     int  // doublings of the NUTS tree
	Divergent     bool // the integrator's error blew up
	MaxDepthHit   bool // the depth limit, not a U-turn, ended the trajectory
}

// Work is what a chain cost to run. Burn-in and thinning do not change it.
type Work struct {
	WarmupIterations  int // before the first kept draw, those of discarded draws included
	WarmupGradients   int // gradient evaluations before the first kept draw
	SamplingGradients int // gradient evaluations after warm-up
	// Restarts counts the times that the chain went back to warm-up: from where
	// the posterior has no mass, or to retune after poor draws.
	Restarts int
}
