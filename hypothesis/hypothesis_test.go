package hypothesis

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/trace"
)

var stores = []trace.Dim{{Size: 3, Labels: []string{"Kyoto", "a]b", "New York"}}}

func record(t *testing.T, variables []trace.Variable, count int, draw func(i int) []float64) *trace.Trace {
	t.Helper()
	recorder, err := trace.NewRecorder(trace.Layout{Variables: variables, Chains: 1, Draws: count})
	require.NoError(t, err)
	for i := range count {
		require.NoError(t, recorder.Chain(0).Append(draw(i), nil, trace.Stats{}))
	}
	return recorder.Trace()
}

// awkward has one draw, in which the elements are 1, 2, 3, ….
func awkward(t *testing.T) *trace.Trace {
	var variables []trace.Variable
	for _, name := range strings.Split("Intercept;price;log(price);x;x:z;season[winter];sd(Intercept|store);I(x > 0)[TRUE];unit price;`sigma`;sigma;2nd", ";") {
		variables = append(variables, trace.Variable{Name: name})
	}
	variables = append(variables,
		trace.Variable{Name: "Intercept|store", Dims: stores},
		trace.Variable{Name: "beta", Dims: []trace.Dim{{Size: 2, FromOne: true}}},
		trace.Variable{Name: "L", Dims: []trace.Dim{{Size: 2}, {Size: 2}}})
	return record(t, variables, 1, func(int) (values []float64) {
		for i := range 21 {
			values = append(values, float64(i+1))
		}
		return values
	})
}

func TestExpressionsHaveTheirValues(t *testing.T) {
	tr := awkward(t)
	for text, want := range map[string]float64{
		"log(price)": 3, "log(`price`)": math.Ln2, "log(log(price))": math.Log(3), "x:z-x": 1, "season[winter]/2": 3,
		"sd(Intercept | store)^2": 49, "I(x>0)[TRUE]": 8, "unit price + 1": 10, "`sigma` - sigma": -1, "2nd*2": 24,
		"Intercept+Intercept|store[Kyoto]": 14, "Intercept|store[a]b] - beta[1]": -2, "Intercept|store[New York]": 15,
		"`beta[2]`": 17, "L[1, 0]": 20, "-price^2": -4, "2^3^2": 512, "2^-1": 0.5, "x - price - 1": 1, "x / price * 3": 6,
		"1e-1 + .5": 0.6, "x = price + 1": 1, "inv_logit(logit(0.3)) + Phi(0)": 0.8,
		"sum(beta)": 33, "mean(Intercept|store > 13)": 2.0 / 3, "sd(Intercept|store)*sd(`Intercept|store`)": 7, "max(x, beta) - min(L)": -1,
		"1 < x < 3": 0, "1 < x <= 4 < 5": 1, "x > 5 | price > 1 & x > 9": 0, "x > 5 || !price > 2": 1, "x == 4 && x != 3": 1,
	} {
		got, err := Values(tr, text)
		require.NoError(t, err, text)
		assert.InDeltaSlice(t, []float64{want}, got, 1e-12, text)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	tr := awkward(t)
	for text, message := range map[string]string{
		"":                          "found the end",
		"x + season[wintr]":         `character 5 of "x + season[wintr]": no variable "season[wintr]" (did you mean "season[winter]"?)`,
		"prices":                    `no variable "prices"`,
		"beta[0]":                   `no element "beta[0]"`,
		"beta[1":                    "never closed",
		"`x":                        "never closed",
		"``":                        "no variable",
		"(x":                        "a closing bracket",
		"x price":                   "an operator",
		"cor(a,b|store)":            `no variable "cor(a,b|store)"`,
		"x | price":                 "joins comparisons",
		"!x":                        "negates a comparison",
		"mean(x)":                   "needs an array",
		"beta + L":                  "differ in shape",
		"log(-x) > 0":               "not a finite number in 1 of 1 draws",
		strings.Repeat("(", 100):    "nested",
		strings.Repeat("x+", 20000): "longer than",
	} {
		_, err := Test(tr, text, 0.9)
		assert.ErrorContains(t, err, message)
	}
	_, err := Test(nil, "x", 0.9)
	assert.ErrorContains(t, err, "no draws")
	_, err = Values(tr, "beta")
	assert.ErrorContains(t, err, "2 elements")
}

func TestRandomTextNeverPanics(t *testing.T) {
	tr, r := awkward(t), rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields("x beta L Intercept |store sum log ( ) [ ] ` , 1 - + ^ < = ! & | \xff 価")
	answered := 0
	for range 5000 {
		var text string
		for range 1 + r.IntN(6) {
			text += pieces[r.IntN(len(pieces))]
		}
		if _, err := Values(tr, text); err == nil {
			answered++
		}
	}
	assert.Greater(t, answered, 100)
}

func TestFiguresAreThoseOfANormal(t *testing.T) {
	const count = 4000
	// a takes the quantiles of Normal(1, 2), and each store's effect is a multiple of it.
	tr := record(t, []trace.Variable{{Name: "a"}, {Name: "u", Dims: stores}}, count, func(i int) []float64 {
		a := distuv.Normal{Mu: 1, Sigma: 2}.Quantile((float64(i) + 0.5) / count)
		return []float64{a, 0, a, -2 * a}
	})
	z, cdf := distuv.UnitNormal.Quantile(0.95), distuv.UnitNormal.CDF
	results, err := Test(tr, "a + u < 2", 0.9)
	require.NoError(t, err)
	for i, factor := range []float64{1, 2, -1} {
		mean, sd, got := factor-2, 2*math.Abs(factor), results[i]
		assert.Equal(t, "a + u < 2 ["+stores[0].Labels[i]+"]", got.Name)
		assert.InDeltaSlice(t, []float64{mean, mean, sd, mean - z*sd, mean + z*sd}, []float64{got.Mean, got.Median, got.SD, got.Low, got.High}, 0.002*sd)
		assert.InDelta(t, cdf(-mean/sd), got.Probability, 1.0/count)
	}

	results, err = Test(tr, "-1 < a < 3", 0.9)
	require.NoError(t, err)
	assert.InDelta(t, cdf(1)-cdf(-1), results[0].Probability, 2.0/count)
	text, err := json.Marshal(results[0])
	require.NoError(t, err)
	assert.Contains(t, string(text), `"mean":null`)
}
