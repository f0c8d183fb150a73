package integrate

import "fmt"

// A cause says why a solve failed.
type cause int

const (
	solved cause = iota
	badTime
	notFinite
	vanishingStep
	tooManySteps
	tooStiff // for a method on trial
)

// failureSize is the room for the first failure: its cause, its subject and its time.
const failureSize = 3

// failure puts that of a result into words, or returns nil.
func (p *plan) failure(out []float64) error {
	f := out[p.failureAt():]
	if cause(f[0]) == solved {
		return nil
	}
	return p.describe(cause(f[0]), int(f[1]), f[2])
}

func (p *plan) describe(why cause, subject int, time float64) error {
	who := p.name
	if p.subjects > 1 {
		who = fmt.Sprintf("%s, for subject %d,", p.name, subject)
	}
	switch why {
	case badTime:
		return fmt.Errorf("%s has a time that is not finite, or is before its start at %.6g", who, time)
	case notFinite:
		return fmt.Errorf("%s failed at time %.6g, where a state, its rate or a derivative of that is not finite", who, time)
	case vanishingStep:
		return fmt.Errorf("%s failed at time %.6g, where no step is short enough; the solution may grow without bound", who, time)
	}
	advice := "set Stiff if the system is stiff, or raise MaxSteps"
	if p.stiff {
		advice = "loosen the tolerances, or raise MaxSteps"
	}
	return fmt.Errorf("%s took %d steps and reached only time %.6g; %s", who, p.maxSteps, time, advice)
}
