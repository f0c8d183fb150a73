package hmc_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/nuts"
)

type kernelFunc func(*hmc.System, hmc.Limits) hmc.Info

func (f kernelFunc) Transition(s *hmc.System, limits hmc.Limits) hmc.Info { return f(s, limits) }

// pastWarmup returns a chain in a funnel, with steps too long for its neck.
func pastWarmup(t *testing.T, kernel kernelFunc) *hmc.Chain {
	config := hmc.Config{Kernel: kernel}
	state := newChain(t, funnel(3), 0, config).State()
	state.Schedule.Stage, state.Tuning.StepSize = hmc.Sampling, 0.5
	chain, err := hmc.Resume(funnel(3), state, config)
	require.NoError(t, err)
	return chain
}

// A tree may put a new point in the slot that its start had.
func TestOnlyAChainThatStayedPutGetsASecondAttempt(t *testing.T) {
	var chain *hmc.Chain
	var tree nuts.Tree
	var moved []bool
	chain = pastWarmup(t, func(s *hmc.System, limits hmc.Limits) hmc.Info {
		before := slices.Clone(chain.Position())
		info := tree.Transition(s, limits)
		moved = append(moved, !slices.Equal(before, chain.Position()))
		return info
	})
	retries, wrong := 0, 0
	for range 5000 {
		moved = nil
		if next(t, chain); len(moved) > 1 {
			retries++
			if moved[0] {
				wrong++
			}
		}
	}
	assert.Greater(t, retries, 50)
	assert.Zero(t, wrong, "of %d", retries)
}

func TestADivergenceInASecondAttemptIsReported(t *testing.T) {
	calls := 0
	chain := pastWarmup(t, func(s *hmc.System, _ hmc.Limits) hmc.Info {
		calls++
		s.Begin(2)
		s.Step(1, 0, true)
		for range 50 { // It wanders into the neck, and accepts nothing.
			s.Step(1, 1, true)
		}
		return hmc.Info{Divergent: calls == 2}
	})
	for range 1000 {
		calls = 0
		if info := next(t, chain); calls > 1 {
			assert.True(t, info.Divergent)
			return
		}
	}
	t.Fatal("there was no second attempt")
}
