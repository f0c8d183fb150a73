package mcmc

import "slices"

// A region is a part of the posterior, as so many draws show it. The log of its mass,
// up to a constant, is within Error of LogMass.
type region struct {
	Draws          int
	LogMass, Error float64
}

func (a region) known() bool { return a.Draws >= 16 }

// outweighs reports whether b plainly holds under 1/3,000 of a's mass.
func (a region) outweighs(b region) bool {
	const negligible = 8
	return a.known() && b.known() && a.leastMass() > b.LogMass+b.Error+negligible
}

func (a region) leastMass() float64 { return a.LogMass - a.Error }

// An arrival is the end of a chain's first warm-up.
type arrival struct {
	Arrived bool
	// Compared says that it has been compared with the other chains'.
	Compared bool
	Region   region
	Draw     []float64
}

// compareArrivals waits for every chain to end its first warm-up, and restarts those
// that are stranded from where the chain with most mass was. It reports whether the run
// can go on. Its rulings do not depend on which chain ran when.
func (r *run) compareArrivals() (bool, error) {
	if !slices.ContainsFunc(r.chains, func(c *chain) bool { return !c.Arrival.Compared }) {
		return true, nil
	}
	if r.round(0) && r.alone() || r.ctx.Err() != nil {
		return false, nil
	}
	all, err := r.statuses()
	if err != nil || r.alone() && slices.ContainsFunc(all, func(s *status) bool { return !s.Arrival.Arrived }) {
		return false, err
	}
	leader := arrival{}
	for _, s := range all {
		if a := s.Arrival.Region; a.known() && (!leader.Region.known() || a.leastMass() > leader.Region.leastMass()) {
			leader = s.Arrival
		}
	}
	for _, c := range r.chains {
		if c.err != nil || c.Arrival.Compared {
			continue
		}
		c.Arrival.Compared = true
		if leader.Region.outweighs(c.Arrival.Region) {
			c.restartFrom(leader.Draw)
		}
	}
	return true, nil
}

func (c *chain) restartFrom(draw []float64) {
	c.sleep()
	c.saved = nil
	c.From = draw
	c.Work.Restarts++
}
