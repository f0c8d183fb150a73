package mcmc

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// randomWalk is Metropolis's method and its chain, with nothing of HMC in it.
type randomWalk struct {
	target     *target.Marginal
	random     *stream.Stream
	at         []float64
	level      float64
	warmupLeft int
}

func (randomWalk) start(target *target.Marginal, from origins, _ transition.Earlier, index int) (sampler, error) {
	return &randomWalk{target, stream.New(1, index), from.positions[0], math.Inf(-1), 200}, nil
}

func (randomWalk) resume(*target.Marginal, []byte) (sampler, error) {
	return nil, errors.ErrUnsupported
}

func (w *randomWalk) next() (trace.Stats, error) {
	trial := slices.Clone(w.at)
	trial[0] += 0.2 * w.random.NormFloat64()
	if level := w.target.LogDensityGradient(trial, []float64{0}); math.Log(w.random.Float64()) < level-w.level {
		w.at, w.level = trial, level
	}
	w.warmupLeft--
	return trace.Stats{LogDensity: w.level, Steps: 1}, nil
}

func (w *randomWalk) warming() bool              { return w.warmupLeft > 0 }
func (w *randomWalk) position() []float64        { return w.at }
func (w *randomWalk) retune(bool)                { w.warmupLeft = 200 }
func (*randomWalk) region() region               { return region{} }
func (*randomWalk) divergence() transition.Fault { return transition.Fault{} }
func (*randomWalk) marshal() ([]byte, error)     { return nil, errors.ErrUnsupported }

func TestAnyChainIsRunJudgedAndRetuned(t *testing.T) {
	m := model.New()
	m.Param("x", dist.Normal(3, 1))
	r, err := newRun(t.Context(), m, Options{})
	require.NoError(t, err)
	r.method = randomWalk{}
	tr, err := r.sampleInMemory()
	require.NoError(t, err)
	assert.Positive(t, tr.Work()[0].Restarts)
	var family mctest.Family
	family.Trace(tr, "x", mctest.Reference{Mean: 3, SD: 1})
	assert.NoError(t, family.Err())
}

func TestAStateInOtherCoordinatesIsAnotherVersions(t *testing.T) {
	newChain := func(mean float64) *chain {
		m := model.New()
		m.Param("x", dist.Normal(mean, 1))
		r, err := newRun(t.Context(), m, Options{})
		require.NoError(t, err)
		return r.addChain(0)
	}
	first := newChain(0)
	require.NoError(t, first.advance(0))
	saved, err := first.samplerState()
	require.NoError(t, err)
	for mean, restarts := range map[float64]int{0: 0, 50: 1} {
		c := newChain(mean)
		c.status, c.saved = first.status, saved
		require.NoError(t, c.advance(0))
		assert.Equal(t, restarts, c.Work.Restarts)
		assert.Equal(t, restarts > 0, c.sampler.warming())
	}
}
