package mcmc

import (
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// An arrival describes the region in which a chain ends its warm-up. The log of
// the region's mass is about Level + Volume, up to a constant.
type arrival struct {
	Known  bool    `json:"known"`  // the warm-up was long enough to tell
	Level  float64 `json:"level"`  // the mean log density of its last iterations
	Spread float64 `json:"spread"` // their standard deviation
	Volume float64 `json:"volume"` // the log determinant of the metric's map
}

func (a arrival) logMass() float64 { return a.Level + a.Volume }

// outweighs reports whether b plainly holds no mass beside a. A low density is
// not enough, since a wide mode has one. The margin is a factor of e^25, and then
// allows for noise in the levels and for an error of e^½ in every scale of a metric.
func (a arrival) outweighs(b arrival, dim int) bool {
	margin := 25 + 3*(a.Spread+b.Spread) + float64(dim)/2
	return a.Known && b.Known && a.Level-b.Level > margin && a.logMass()-b.logMass() > margin
}

// standing is a chain's part in the search for stranded chains.
type standing struct {
	// Levels is a ring of the latest log densities of a warm-up that has had
	// Iterations so far.
	Levels     [16]float64
	Iterations int

	Arrived, Cleared bool
	Latest           arrival
	// First and Values, a draw, are from the end of the first warm-up.
	First  arrival
	Values []float64
}

// A jury compares the chains' first warm-ups. It rules only when it has heard
// them all, so its rulings do not depend on which chain ran when.
type jury struct {
	mu       sync.Mutex
	heard    []bool
	missing  int
	arrivals []arrival
	values   [][]float64

	// Once ready is set, nothing changes.
	ready  atomic.Bool
	leader int // the chain whose region has most mass
}

func (j *jury) seat(chains int) {
	j.heard, j.missing, j.arrivals, j.values = make([]bool, chains), chains, make([]arrival, chains), make([][]float64, chains)
}

// hear takes a chain's first word, and ignores any other.
func (j *jury) hear(chain int, a arrival, values []float64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.heard[chain] {
		return
	}
	j.heard[chain], j.arrivals[chain], j.values[chain] = true, a, values
	if j.missing--; j.missing > 0 {
		return
	}
	for c, a := range j.arrivals {
		if best := j.arrivals[j.leader]; a.Known && (!best.Known || a.logMass() > best.logMass()) {
			j.leader = c
		}
	}
	j.ready.Store(true)
}

func (c *chain) observeWarmup(logDensity float64) {
	s := &c.Standing
	s.Levels[s.Iterations%len(s.Levels)] = logDensity
	if s.Iterations++; c.sampler.Warming() {
		return
	}
	s.Arrived, s.Latest = true, arrival{}
	if s.Iterations >= 2*len(s.Levels) {
		a := arrival{Known: true, Volume: logVolume(c.sampler.State().Tuning.Metric)}
		a.Level, a.Spread = stat.MeanStdDev(s.Levels[:], nil)
		if vec.Finite(a.logMass() + a.Spread) {
			s.Latest = a
		}
	}
	if c.Work.Restarts == 0 {
		values, _, _ := c.record()
		s.First, s.Values = s.Latest, slices.Clone(values)
		c.run.jury.hear(c.index, s.First, s.Values)
	}
}

// logVolume returns log |det L| for the map L of a metric.
func logVolume(m hmc.Metric) float64 {
	volume := vec.SumLog(m.Scale)
	switch dim := len(m.Scale); m.Kind {
	case hmc.LowRank:
		volume += vec.SumLog(m.Stretch)
	case hmc.Dense:
		logDet, _ := mat.LogDet(mat.NewDense(dim, dim, slices.Concat(m.Columns...)))
		volume += logDet
	}
	return volume
}

func (c *chain) awaitsRuling() bool { return c.Standing.Arrived && !c.Standing.Cleared }

// rule clears the chain, or sends it back to the start of warm-up.
func (c *chain) rule() {
	const mostRestarts = 2
	r, s := c.run, &c.Standing
	if c.Work.Restarts == mostRestarts || !r.jury.arrivals[r.jury.leader].outweighs(s.Latest, r.posterior.Dim()) {
		s.Cleared = true
		return
	}
	if r.recorder != nil {
		r.recorder.Chain(c.index).Reset()
	}
	c.stored.takeState()
	c.evaluator, c.sampler = nil, nil
	c.Draws, c.Divergences, c.Work.SamplingGradients = 0, 0, 0
	c.SpentGradients, s.Arrived, s.Iterations = c.Work.WarmupGradients, false, 0
	c.Work.Restarts++
}

// startingValues makes the first restart from a random point, which keeps the chain
// independent and may find another mode. Only the second is from the leader's region.
func (c *chain) startingValues() (map[string][]float64, error) {
	r := c.run
	switch c.Work.Restarts {
	case 0:
		return r.options.start(c.index), nil
	case 1:
		return nil, nil
	}
	draw := r.jury.values[r.jury.leader]
	if r.disk != nil && draw == nil {
		leader, err := r.disk.readCheckpoint(r.jury.leader)
		if err != nil {
			return nil, err
		}
		draw = leader.Status.Standing.Values
	}
	given := map[string][]float64{}
	for _, v := range r.layout.Variables {
		if v.Role == trace.Parameter && len(draw) >= v.Size() {
			given[v.Name], draw = draw[:v.Size()], draw[v.Size():]
		}
	}
	return given, nil
}
