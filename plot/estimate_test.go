package plot

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/plot/vg"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// ideal returns evenly spaced quantiles, which are a sample with no noise.
func ideal(n int, quantile func(float64) float64) sample {
	return table(1, n, func(_, i int) float64 { return quantile((float64(i) + 0.5) / float64(n)) })[0]
}

func TestDensityMatchesTheTruth(t *testing.T) {
	for name, d := range map[string]interface {
		Quantile(float64) float64
		Prob(float64) float64
	}{
		"normal":  distuv.UnitNormal,
		"bounded": distuv.UnitUniform,
		"heavy":   distuv.StudentsT{Sigma: 1, Nu: 1},
		"tiny":    distuv.Normal{Sigma: 1e-8},
		"offset":  distuv.Normal{Mu: 1e8, Sigma: 1e-3},
	} {
		s := ideal(20_000, d.Quantile)
		window := s.window()
		c := s.density(window)
		for i, x := range c.xs {
			// The kernel's bias at the peak is about half the square of its width in sds, or a few percent.
			require.InDelta(t, d.Prob(x), c.ys[i], 0.1*d.Prob(d.Quantile(0.5)), "%s at %g", name, x)
		}
		assert.InDelta(t, float64(len(s.within(window)))/float64(len(s)), integrate.Trapezoidal(c.xs, c.ys), 1e-3, name)
	}
}

func TestPosteriorGivesTheMeanAndHDI(t *testing.T) {
	// An exponential's HDI runs from 0 to -log(0.06) = 2.81.
	tr, err := trace.FromChains(map[string][][]float64{"x": {ideal(20_000, distuv.Exponential{Rate: 1}.Quantile)}})
	require.NoError(t, err)
	r, _ := paint(t, Posterior(tr))
	assert.Contains(t, r.text(), "mean 1.00\n")
	assert.Contains(t, r.text(), "\n0\n2.81")
}

func TestRankHistogram(t *testing.T) {
	all := ideal(400, same)
	assert.InDeltaSlice(t, slices.Concat(slices.Repeat([]float64{2}, 10), make([]float64, 10)), rankHistogram(all[:200], all), 1e-9)
	ties := make(sample, 30)
	assert.InDeltaSlice(t, slices.Repeat([]float64{1}, rankBins), rankHistogram(ties[:7], ties), 1e-9)
}

func TestAutocorrelationOfAnAlternatingChain(t *testing.T) {
	assert.InDeltaSlice(t, []float64{1, -0.75, 0.5, -0.25}, autocorrelation([]float64{1e8, 1e8 + 1, 1e8, 1e8 + 1}), 1e-12)
}

func TestEnvelopeKeepsExcursions(t *testing.T) {
	chain := make([]float64, 10_000)
	chain[1234], chain[1240] = 9, -7
	c := envelope(chain, 50)
	i := slices.Index(c.ys, 9)
	assert.Equal(t, []float64{1234, 1240}, c.xs[i:i+2])
	assert.Equal(t, -7.0, c.ys[i+1])
}

func TestOutlinesEncloseARingsArea(t *testing.T) {
	side := Range{Min: -2, Max: 2}
	g, err := tabulate(func(x, y float64) float64 { return -math.Abs(math.Hypot(x, y) - 1) }, side, side, contourPoints)
	require.NoError(t, err)
	loops, signed := g.outlines(-0.5), 0.0
	require.Len(t, loops, 2)
	for _, loop := range loops {
		for i, p := range loop[1:] {
			signed += float64(loop[i].X*p.Y-p.X*loop[i].Y) / 2
		}
	}
	assert.InEpsilon(t, math.Pi*(1.5*1.5-0.5*0.5)/16, signed, 1e-3)
}

func TestJointRegionsHaveANormalsArea(t *testing.T) {
	g, f := joint(healthy(t, 10_000), "mu", "theta[0]", contourPoints)
	require.NoError(t, f.err)
	for _, mass := range []float64{0.5, 0.94} {
		level, cells := g.enclosing(mass), 0.0
		for _, z := range g.z {
			if z >= level {
				cells++
			}
		}
		got := cells * g.x.width() * g.y.width() / ((contourPoints - 1) * (contourPoints - 1))
		// Smoothing adds n^(-1/3) = 3% to the area, and sampling about 1% either way.
		assert.InEpsilon(t, -2*math.Pi*6*0.4*math.Log(1-mass), got, 0.07)
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		span    span
		caption string
		texts   []string
	}{
		{span{-0.25, 0.25}, "v", []string{"−0.2", "−0.1", "0", "0.1", "0.2"}},
		{span{0, 4e-8}, "v", []string{"0", "1e−8", "2e−8", "3e−8", "4e−8"}},
		{span{1e8 - 0.0021, 1e8 + 0.0021}, "v − 1e8", []string{"−0.002", "−0.001", "0", "0.001", "0.002"}},
		{span{-250000.5, -249999.5}.padded(-0.05), "v + 250000", []string{"−0.4", "−0.2", "0", "0.2", "0.4"}},
	} {
		a := axis{span: c.span, label: "v"}
		var texts []string
		for _, tick := range a.ticks(150, func(string) vg.Length { return 10 }) {
			texts = append(texts, tick.text)
			assert.True(t, c.span.has(tick.value))
		}
		assert.Equal(t, c.texts, texts)
		assert.Equal(t, c.caption, a.caption())
	}
}
