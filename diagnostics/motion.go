package diagnostics

import (
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// motion finds the chains in which no parameter ever changes. That tells a
// sampler that is stuck from an element that is constant by construction.
// It is safe for concurrent use.
type motion struct {
	split         *split
	hasParameters atomic.Bool
	moved         []atomic.Bool // for each chain that takes part in the split
}

func newMotion(s *split) *motion {
	return &motion{split: s, moved: make([]atomic.Bool, len(s.chains))}
}

func (m *motion) observe(role trace.Role, draws []float64) {
	if role != trace.Parameter {
		return
	}
	m.hasParameters.Store(true)
	for k := range m.moved {
		if !m.moved[k].Load() && !vec.AllEqual(m.split.chain(draws, k)) {
			m.moved[k].Store(true)
		}
	}
}

func (m *motion) frozenChains() []int {
	var frozen []int
	for k, c := range m.split.chains {
		if m.hasParameters.Load() && !m.moved[k].Load() {
			frozen = append(frozen, c)
		}
	}
	return frozen
}
