package target

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

// Evaluator computes a posterior's log density, for one goroutine at a time.
type Evaluator struct {
	_               [64]byte // Other chains' evaluators may be next in memory.
	gradients       int
	posterior       *Posterior
	density, record *autodiff.Evaluator
	// seeded is a position and then the [Seed], if record takes one.
	seeded []float64
	seeds  *stream.Stream
}

// NewEvaluator returns an evaluator with all the memory it will need.
func (p *Posterior) NewEvaluator() *Evaluator {
	e := &Evaluator{posterior: p, density: p.density.NewEvaluator(), record: p.record.NewEvaluator()}
	if p.record.Dim() > p.Dim() {
		e.seeded = make([]float64, p.record.Dim())
	}
	return e
}

// LogDensityGradient returns the log density at a position, which may be NaN or
// −∞, and stores its gradient. It allocates nothing.
func (e *Evaluator) LogDensityGradient(position, gradient []float64) float64 {
	e.gradients++
	return e.density.Gradient(position, gradient)
}

// Gradients counts the calls of [Evaluator.LogDensityGradient].
func (e *Evaluator) Gradients() int { return e.gradients }

// Record stores what a trace keeps of a position: the elements of
// [Posterior.Variables] and the log density of each of [Posterior.Priors].
//
// It returns two parts of the log density. Less rest, that is the log likelihood,
// which so needs no second pass over the data. Less centring, it is the log density
// under [AsWritten]. Both are NaN if a slice has the wrong length.
func (e *Evaluator) Record(position, values, logPriors []float64) (rest, centring float64) {
	if len(e.seeded) == len(position)+1 {
		copy(e.seeded, position)
		position = e.seeded
	}
	all := e.record.Values(position)
	if len(all) != len(values)+len(logPriors)+2 || len(logPriors) != len(e.posterior.priors) {
		return math.NaN(), math.NaN()
	}
	copy(logPriors, all[copy(values, all):])
	return all[len(all)-2], all[len(all)-1]
}

// Cost estimates the nanoseconds of one gradient, from the model alone.
func (e *Evaluator) Cost() float64 { return e.posterior.density.Cost() }

// SetWorkers lets each gradient spread long data over up to n goroutines, until
// stop is called. The results are the same for any n.
func (e *Evaluator) SetWorkers(n int) (stop func()) { return e.density.SetWorkers(n) }
