package diagnostics

import (
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// autoregressive returns stationary AR(1) chains of unit variance.
func autoregressive(rng *rand.Rand, coefficient float64, lengths ...int) [][]float64 {
	chains := make([][]float64, len(lengths))
	for c, n := range lengths {
		x := rng.NormFloat64()
		for range n {
			x = coefficient*x + math.Sqrt(1-coefficient*coefficient)*rng.NormFloat64()
			chains[c] = append(chains[c], x)
		}
	}
	return chains
}

func mapped(chains [][]float64, f func(chain int, x float64) float64) [][]float64 {
	out := make([][]float64, len(chains))
	for c, chain := range chains {
		for _, x := range chain {
			out[c] = append(out[c], f(c, x))
		}
	}
	return out
}

// run describes a simulated sampler, whose columns are AR(1) series.
type run struct {
	variables   []trace.Variable
	lengths     []int
	coefficient float64
	seed        uint64
	// spoil may change each draw before it is recorded.
	spoil func(chain, draw int, values []float64, stats *trace.Stats)
}

func vector(name string, size int) trace.Variable {
	return trace.Variable{Name: name, Dims: []trace.Dim{{Size: size}}}
}

func (r run) trace() *trace.Trace {
	if r.lengths == nil {
		r.lengths = []int{1000, 1000, 1000, 1000}
	}
	rec := must.Get(trace.NewRecorder(trace.Layout{
		Variables: r.variables, Chains: len(r.lengths), Draws: r.lengths[len(r.lengths)-1], HasStats: true,
	}))
	rng := newRand(r.seed)
	state, values := make([]float64, rec.Trace().Width()), make([]float64, rec.Trace().Width())
	for c, n := range r.lengths {
		coefficient := 0.0 // the first draw is from the stationary distribution
		for i := range n {
			for j := range state {
				state[j] = coefficient*state[j] + math.Sqrt(1-coefficient*coefficient)*rng.NormFloat64()
			}
			coefficient = r.coefficient
			copy(values, state)
			stats := trace.Stats{Energy: rng.NormFloat64()}
			if r.spoil != nil {
				r.spoil(c, i, values, &stats)
			}
			must.Get(0, rec.Chain(c).Append(values, nil, stats))
		}
	}
	return rec.Trace()
}
