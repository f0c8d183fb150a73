package hmc

import "math"

// quarterStep is the size of a rotating step that makes a quarter turn.
const quarterStep = math.Sqrt2

// An integrator takes the step
//
//	momentum += kick·force; offset += drift·momentum; momentum += kick·force
//
// which is reversible and keeps volume whatever the two coefficients are.
type integrator struct {
	size, kick, drift float64
	rotate            bool
}

// newIntegrator returns leapfrog, or the rotating integrator. With
// size = 2·sin(a/2), the latter has kick = tan(a/2) and drift = sin(a), which
// moves a standard normal through the angle a exactly, wherever its centre is.
// Only the posterior's departure from that normal then causes any error.
func newIntegrator(size float64, rotate bool) integrator {
	if !rotate {
		return integrator{size: size, kick: size / 2, drift: size}
	}
	cosine := math.Sqrt(1 - size*size/4)
	return integrator{size: size, kick: size / 2 / cosine, drift: size * cosine, rotate: true}
}

// errors returns the energy error at the end of the latest trajectory, and what
// it would have been with the other integrator. To second order, leapfrog's
// error is the rotation's less size²/4 of the change in kinetic energy.
func (s *System) errors() (leapfrog, rotation float64) {
	gap := s.integrator.size * s.integrator.size / 4 * (s.lastKinetic - s.startKinetic)
	if s.integrator.rotate {
		return s.lastError - gap, s.lastError
	}
	return s.lastError, s.lastError + gap
}
