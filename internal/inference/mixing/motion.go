package mixing

import (
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Motion finds the chains in which no parameter ever changes. That tells a
// sampler that is stuck from an element that is constant by construction.
// It is safe for concurrent use.
type Motion struct {
	split         *Split
	hasParameters atomic.Bool
	moved         []atomic.Bool // for each chain that takes part in the split
}

// NewMotion watches the chains of a split.
func NewMotion(s *Split) *Motion {
	return &Motion{split: s, moved: make([]atomic.Bool, len(s.Chains))}
}

// Observe takes note of the pooled draws of one element.
func (m *Motion) Observe(role trace.Role, draws []float64) {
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

// FrozenChains returns the chains that moved in none of the parameters observed.
func (m *Motion) FrozenChains() []int {
	var frozen []int
	for k, c := range m.split.Chains {
		if m.hasParameters.Load() && !m.moved[k].Load() {
			frozen = append(frozen, c)
		}
	}
	return frozen
}
