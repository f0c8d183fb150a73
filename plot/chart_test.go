package plot

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/plot/vg"
	"pgregory.net/rapid"
)

func tickTexts(a axis, length vg.Length) (texts []string) {
	for _, t := range a.ticks(length, func(text string) vg.Length { return 5 * vg.Length(len(text)) }) {
		texts = append(texts, t.text)
	}
	return texts
}

func TestScalesHaveRoundTicks(t *testing.T) {
	assert.ElementsMatch(t, []string{"1", "10", "100", "1000"}, tickTexts(axis{span: span{-0.1, 3.1}, scale: Log}, 120))
	assert.Subset(t, tickTexts(axis{span: span{0, 20}, scale: Sqrt}, 300), []string{"0", "10", "50", "100", "200"})
	assert.Subset(t, tickTexts(axis{span: span{math.Log10(101), math.Log10(149)}, scale: Log}, 300), []string{"110", "140"})
	// Day 19723 is 2024-01-01.
	assert.Equal(t, []string{"2024-01", "2024-07", "2025-01"}, tickTexts(axis{span: span{19700, 20100}, scale: Dates}, 150))
	assert.Equal(t, []string{"2024-01-01", "2024-01-02"}, tickTexts(axis{span: span{19722.5, 19724.5}, scale: Dates}, 150))
	assert.Equal(t, []string{"1970", "1980", "1990"}, tickTexts(axis{span: span{-100, 9000}, scale: Dates}, 120))
}

// By hand: 4/5 survive the first event, then 3/4 of those, and then none.
func TestKaplanMeier(t *testing.T) {
	steps, marks := kaplanMeier([]float64{5, 2, 1, 2, 3}, []bool{false, true, false, false, true})
	assert.Equal(t, []float64{1, 1, 2, 2, 5, 5}, steps.xs)
	assert.InDeltaSlice(t, []float64{1, 0.8, 0.8, 0.6, 0.6, 0}, steps.ys, 1e-15)
	assert.Equal(t, []float64{2, 3}, marks.xs)
	assert.InDeltaSlice(t, []float64{0.6, 0.6}, marks.ys, 1e-15)
}

func TestRootBinsCoverEachCountOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := float64(rapid.IntRange(0, 1e9).Draw(t, "low"))
		high := low + float64(rapid.IntRange(0, 1e9).Draw(t, "width"))
		bins := rootBins(low, high)
		assert.LessOrEqual(t, len(bins), 50)
		assert.True(t, bins[0].has(low) && bins[len(bins)-1].has(high))
		for i := range bins[1:] {
			assert.Equal(t, bins[i].high, bins[i+1].low)
		}
	})
}

func TestAnyNumbersGiveATidyChart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		centre := rapid.SampledFrom([]float64{0, 1, 2e4, -1e8, 1e15, 1e299}).Draw(t, "centre")
		scale := math.Pow10(rapid.SampledFrom([]int{-320, -9, -2, 0, 1, 3, 6, 40, 299}).Draw(t, "scale"))
		value := rapid.OneOf(
			rapid.Map(rapid.Float64Range(-1, 1), func(z float64) float64 { return centre + scale*z }),
			rapid.Map(rapid.IntRange(0, 3), func(k int) float64 { return float64(k) }),
			rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), centre}))
		scales := rapid.SampledFrom([]Scale{Linear, Sqrt, Log, Dates})
		c := Chart{X: Axis{Label: "x", Scale: scales.Draw(t, "x")}, Y: Axis{Label: "y", Scale: scales.Draw(t, "y")}, Series: make([]Series, 2)}
		c.Zero = rapid.Bool().Draw(t, "zero")
		if levels := rapid.SampledFrom([]int{0, 0, 3, 70, 300}).Draw(t, "levels"); levels > 0 {
			c.Sideways = rapid.Bool().Draw(t, "sideways")
			for range levels {
				c.X.Levels = append(c.X.Levels, "a level with a long name")
			}
		}
		values := rapid.SliceOfN(value, 0, 12).Draw(t, "values")
		for i := range len(values) - 2 {
			x, y, z := values[i], values[i+1], values[i+2]
			c.Points = append(c.Points, Point{X: x, Y: y, Series: i % 3, Shape: Shape(i % 4), Error: z, Flag: []string{"", "line 12"}[i%2]})
			c.Series[i%2].Estimates = append(c.Series[i%2].Estimates, Estimate{x, y, z, x, y, z})
		}
		figures := []*Figure{c.Figure()}
		for _, f := range []*Figure{Rootogram(values, [][]float64{values}), Survival(values, make([]bool, len(values)), [][]float64{values})} {
			if f.Err() == nil {
				figures = append(figures, f)
			}
		}
		for _, f := range figures {
			f.Width = rapid.SampledFrom([]float64{0, minWidth}).Draw(t, "width")
			assertTidy(t, f)
		}
	})
}

func TestMistakesInChartsAndChecks(t *testing.T) {
	one := [][]float64{{1}}
	assert.ErrorContains(t, Chart{Sideways: true}.Figure().Err(), "needs them")
	assert.ErrorContains(t, Chart{Points: []Point{{Series: 1}}}.Figure().Err(), "point 0 is of series 1")
	assert.ErrorContains(t, Rootogram([]float64{0.5}, one).Err(), "needs counts")
	assert.ErrorContains(t, Categories([]string{"a"}, []float64{1}, one).Err(), "among the 1 levels")
	assert.ErrorContains(t, Survival([]float64{1}, nil, one).Err(), "0 marks of censoring")
}
