package plot

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// arc has draws of an angle that are spread evenly over centre ± 0.1.
func arc(t *testing.T, centre float64) *trace.Trace {
	recorder := must.Get(trace.NewRecorder(trace.Layout{Variables: []trace.Variable{{Name: "mu", Angle: true}}, Chains: 1, Draws: 201}))
	for i := range 201 {
		angle := math.Remainder(centre+float64(i-100)/1000, 2*math.Pi)
		require.NoError(t, recorder.Chain(0).Append([]float64{angle}, nil, trace.Stats{}))
	}
	return recorder.Trace()
}

func TestAnAngleIsDrawnInOnePiece(t *testing.T) {
	above, below := arc(t, 3.12), arc(t, -3.12)
	assert.Equal(t, "mean 3.12", Posterior(above).panels[0].remark[:9])
	for name, f := range map[string]*Figure{
		"posterior": Posterior(above),
		"prior":     PriorPosterior(below, above),
		"forests":   CompareForests([]Fit{{Posterior: above}, {Posterior: below}}),
	} {
		require.NoError(t, f.err)
		assert.Less(t, f.panels[0].x.width(), 0.5, name)
	}
}
