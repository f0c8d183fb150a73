package hmc_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/hmc"
)

type kernelFunc func(*hmc.System, hmc.Limits) hmc.Info

func (f kernelFunc) Transition(s *hmc.System, limits hmc.Limits) hmc.Info { return f(s, limits) }

func TestAKernelThatUsesAMissingSlotGivesAnError(t *testing.T) {
	for name, misuse := range map[string]func(*hmc.System){
		"step to":   func(s *hmc.System) { s.Step(7, 0, true) },
		"step from": func(s *hmc.System) { s.Step(1, -1, true) },
		"turned":    func(s *hmc.System) { s.Turned(0, 7) },
		"end":       func(s *hmc.System) { s.End(-1) },
		"too many":  func(s *hmc.System) { s.Begin(math.MaxInt); s.End(7) },
	} {
		_, err := newChain(t, funnel(2), 0, hmc.Config{Kernel: kernelFunc(func(s *hmc.System, _ hmc.Limits) hmc.Info {
			s.Begin(2)
			misuse(s)
			return hmc.Info{}
		})}).Next()
		assert.ErrorContains(t, err, "the kernel used slot", name)
	}
}
