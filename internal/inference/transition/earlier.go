package transition

// Earlier is what a chain on a like density has to teach a new one.
type Earlier struct {
	// Positions are some of its draws, far apart, in the new chain's coordinates.
	Positions [][]float64
	// StepSizes are those of its last few iterations, and Pace is the mean gradients of one.
	StepSizes []float64
	Pace      float64
}
