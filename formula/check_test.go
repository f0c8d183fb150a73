package formula

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// These four tables have the faults of Anscombe's, in as few rows.
func TestElevenRowsAreEnough(t *testing.T) {
	noise := []float64{0.3, -1.1, 0.8, 1.4, -0.2, -1.6, 0.5, -0.4, 1.0, -0.9, 0.1}
	for want, row := range map[string]func(i float64, noise float64) (x, y float64){
		"":                                  func(i, noise float64) (x, y float64) { return i, i/2 + noise },
		"Try 'y ~ poly(x, 2)', or":          func(i, noise float64) (x, y float64) { return i, 9 - square(i-7)/8 + noise/100 },
		"An outlier in y: line 11 lies":     func(i, noise float64) (x, y float64) { return i, i/3 + 4*indicator(i == 9) + noise/100 },
		"influence on y: line 6 has x = 19": func(i, noise float64) (x, y float64) { return 8 + 11*indicator(i == 4), 6*indicator(i == 4) + noise },
	} {
		text := "x,y"
		for i, e := range noise {
			x, y := row(float64(i), e)
			text += fmt.Sprintf(" %v,%v", x, y)
		}
		message := poorFit(quickCheck(t, readCSV(t, text), "y ~ x", ""))
		assert.Contains(t, message, want)
		assert.Equal(t, want == "", message == "", message)
	}
}

func TestOneGrossOutlierIsFoundOutsideTheSample(t *testing.T) {
	s := right("", "y ~ x", "", func(u *unit) float64 {
		u.w++
		return u.x + u.NormFloat64() + 40*indicator(u.w == 12_345)
	})
	result := quickCheck(t, s.simulate(t, 30_000, 1), s.formula, s.family)
	assert.Contains(t, poorFit(result), "An outlier in y: row 12344 lies")
	for _, p := range result.Observations[0].Points {
		require.Equal(t, p.Row == 12_344, p.Flagged)
	}
}

func TestWideDrawsAreThinned(t *testing.T) {
	const width, draws = 3000, 1500
	recorder, err := trace.NewRecorder(trace.Layout{Variables: []trace.Variable{{Name: "u", Dims: []trace.Dim{{Size: width}}}}, Chains: 1, Draws: draws})
	require.NoError(t, err)
	row := make([]float64, width)
	for i := range draws {
		row[0] = float64(i)
		require.NoError(t, recorder.Chain(0).Append(row, nil, trace.Stats{}))
	}
	few, kept := fewEnough(recorder.Trace()), 0
	require.NoError(t, few.EachDraw(0, func(d trace.Draw) error {
		require.Equal(t, float64(2*kept), d.Values[0])
		kept++
		return nil
	}))
	assert.Equal(t, []int{kept}, few.Lengths())
	assert.LessOrEqual(t, kept*width, mostCheckedValues)
}

// A table of frequencies has as many rows in its tails as at its centre.
func TestWeightsMayBeFrequencies(t *testing.T) {
	var text strings.Builder
	text.WriteString("y,x,w")
	for x := range 40 {
		for y := range 15 {
			fmt.Fprintf(&text, " %d,%d,%v", y, x, math.Round(2000*distuv.Poisson{Lambda: math.Exp(float64(x) / 30)}.Prob(float64(y))))
		}
	}
	result := quickCheck(t, readCSV(t, text.String()), "y | weights(w) ~ x", "poisson")
	assert.NotEmpty(t, result.Observations[0].Checked)
	assert.Empty(t, result.Findings)
}

func TestAFindingWritesDatesAsDates(t *testing.T) {
	days, y := make([]float64, 41), make([]float64, 41)
	for i := range days {
		days[i] = 19723 + float64(i) // from 2024-01-01
		y[i] = float64((i-20)*(i-20) + i%3)
	}
	result := quickCheck(t, newTable(t, table.Days("day", days), numbers("y", y...)), "y ~ day", "")
	assert.Regexp(t, `where day is near 2024-0[12]-\d\d,`, poorFit(result))
}

func TestAHorseshoesScalesStayInTheBackground(t *testing.T) {
	r, err := Build(rightModels[0].simulate(t, 30, 1), additive, Options{Priors: []string{"b=horseshoe()"}})
	require.NoError(t, err)
	assert.False(t, r.Design.IsPopulation(trace.Variable{Name: "hs_global"}))
	assert.True(t, r.Design.IsPopulation(trace.Variable{Name: "x"}))
	note := diagnostics.Finding{Kind: diagnostics.InformativePrior, Variables: []string{"hs_local[f[b]]", "hs_slab"}}
	assert.True(t, r.Design.isHorseshoeNote(note))
	note.Variables = append(note.Variables, "sigma")
	assert.False(t, r.Design.isHorseshoeNote(note))
}
