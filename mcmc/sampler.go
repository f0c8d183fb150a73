package mcmc

import (
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A method makes the Markov chains of a run. Threads, stores, restarts and the
// verdict know nothing else of how draws are made.
type method interface {
	// start begins a chain with the random stream of that number, at the first of some
	// finite positions. It may move to any of the others, and learn from an earlier chain.
	start(density *target.Marginal, from origins, earlier transition.Earlier, stream int) (sampler, error)
	// resume goes on from what a sampler's marshal gave. Its error matches
	// plain.ErrOtherType if that was another version's.
	resume(density *target.Marginal, state []byte) (sampler, error)
}

// origins are where a chain may start. more, unless it is nil, draws further positions.
type origins struct {
	positions [][]float64
	more      func() [][]float64
}

// A sampler is one Markov chain: its warm-up, then its draws.
type sampler interface {
	// next makes an iteration, and gives those of the statistics that it has. The log
	// density is the target's, and Steps counts its evaluations.
	next() (trace.Stats, error)
	warming() bool
	position() []float64
	// region describes where warm-up ended.
	region() region
	// divergence describes the latest divergent iteration.
	divergence() transition.Fault
	// retune goes back to warm-up, for a longer one, and for smaller steps if cautious.
	retune(cautious bool)
	marshal() ([]byte, error)
}
