package integrate

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

// A layout shares the lanes among subjects. Each that is being solved has a slot of lanes.
// A slot is one lane, which holds all the columns of the sensitivities. Where too few subjects
// would leave lanes empty it has a lane for each column, and each of those repeats the states.
type layout struct{ lanes, slots, width int }

// mostLanes keeps the values of a step in the first-level cache.
const mostLanes = 32

func layOut(subjects, columns int) layout {
	width := 1
	if 2*vec.Padded(subjects*columns) < (1+columns)*vec.Padded(subjects) {
		width = max(1, columns)
	}
	most := max(1, mostLanes/width)
	rounds := (subjects + most - 1) / most
	lanes := vec.Padded(width * ((subjects + rounds - 1) / rounds))
	return layout{lanes, min(subjects, lanes/width), width}
}
