package formula

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/table"
)

func TestNames(t *testing.T) {
	columns := append(awkward(t).Columns(),
		numbers("sigma", 3, 1, 4, 1, 5, 9), numbers("Intercept", 2, 7, 1, 8, 2, 8), numbers("unit price", 1, 6, 1, 8, 0, 3),
		words("地域", "東", "西", "西", "東", "東", "西"), words("odd", "a:b", "a", "a,b", "a", "a:b", "a,b"))
	data := newTable(t, columns...)
	for _, c := range []struct {
		formula, family string
		want            []string
	}{
		{"y ~ price", "", []string{"Intercept", "price", "sigma"}},
		{"Y ~ PRICE", "Student", []string{"Intercept", "PRICE", "sigma", "nu"}},
		{"y ~ 0 + size", "", []string{"size[high]", "size[low]", "size[mid]", "sigma"}},
		{"y ~ log( price+1 )*shop", "", []string{"Intercept", "log(price + 1)", "shop[b]", "log(price + 1):shop[b]", "sigma"}},
		{"y ~ shop * 地域", "", []string{"Intercept", "shop[b]", "地域[西]", "shop:地域[b,西]", "sigma"}},
		{"y ~ C(n)", "", []string{"Intercept", "n[3]", "n[5]", "n[9]", "sigma"}},
		{"y ~ `unit price` + sqrt(`unit price`)", "", []string{"Intercept", "unit price", "sqrt(`unit price`)", "sigma"}},
		{"y ~ sigma + Intercept", "", []string{"Intercept", "`sigma`", "`Intercept`", "sigma"}},
		{"sigma ~ 1", "", []string{"Intercept", "sigma"}},
		{"shop ~ y", "bernoulli", []string{"Intercept", "y"}},
		{`factor(size, c("low", "mid", "high")) ~ y`, "ordinal", []string{"cutpoint[low|mid]", "cutpoint[mid|high]", "y"}},
		{"n ~ (price | shop)", "poisson", []string{
			"Intercept", "sd(Intercept|shop)", "sd(price|shop)", "cor(Intercept,price|shop)",
			"Intercept|shop[a]", "Intercept|shop[b]", "price|shop[a]", "price|shop[b]",
		}},
		{"y ~ 0 + same + (0 + price || lone:odd)", "", []string{
			"same", "sigma", "sd(price|lone:odd)", "price|lone:odd[a:a]", "price|lone:odd[a:a,b]", `price|lone:odd[a:"a:b"]`,
		}},
	} {
		assert.Equal(t, c.want, variableNames(t, build(t, data, c.formula, c.family)), c.formula)
	}
}

func TestDotFollowsTheTablesSpellings(t *testing.T) {
	data := newTable(t, numbers("Y", 1, 3, 2, 5), numbers("ID", 1, 2, 3, 4), numbers("x", 0, 1, 1, 4))
	assert.Equal(t, []string{"Intercept", "x", "sigma"}, variableNames(t, build(t, data, "y ~ . - id", "")))
}

func TestResponseLevels(t *testing.T) {
	grades := table.Strings("grade", []string{"low", "high", "mid", "low"}, "low", "mid", "high")
	data := newTable(t, grades, words("sold", "yes", "no", "no", "yes"), numbers("stars", 10, 2, 1, 2))
	assert.Contains(t, build(t, data, "grade ~ 1", "ordinal").Design.String(), "low < mid < high")
	assert.Contains(t, build(t, data, "sold ~ 1", "bernoulli").Design.String(), `probability of "yes"`)
	assert.Equal(t, []string{"1", "2", "10"}, build(t, data, "stars ~ 1", "ordinal").Design.ResponseLevels())
	assert.Nil(t, build(t, data, "stars ~ 1", "").Design.ResponseLevels())
}

// logDensity evaluates a model at an arbitrary point.
func logDensity(t testing.TB, r *Regression) float64 {
	p, err := target.Of(r.Model, target.Plain)
	require.NoError(t, err)
	position := make([]float64, p.Dim())
	for i := range position {
		position[i] = float64(i%7-3) / 10
	}
	density := p.NewEvaluator().LogDensityGradient(position, make([]float64, p.Dim()))
	require.False(t, !vec.Finite(density))
	return density
}

func TestSpellingsOfOneModel(t *testing.T) {
	data := shops(t)
	for a, b := range map[string]string{
		"hits | trials(n) ~ x":                "cbind(hits, n - hits) ~ x",
		"real ~ (1 | store/till)":             "real ~ (1 | store) + (1 | store:till)",
		"real ~ (x || store)":                 "real ~ (1 | store) + (0 + x | store)",
		"real ~ offset(x) + offset(z) + n":    "I(real - x - z) ~ n",
		"real ~ center(x) + factor(till)":     "real ~ I(scale(x) * 0 + center(x)) + I(till == 1)",
		"flag | trials(1) ~ season":           "cbind(flag, 1 - flag) ~ season",
		"real ~ (1 | store + factor(week))":   "real ~ (1 | store) + (1 | week)",
		"real ~ x + (season | store) - x + z": "real ~ z + (1 + season | store)",
	} {
		assert.InEpsilon(t, logDensity(t, build(t, data, a, "")), logDensity(t, build(t, data, b, "")), 1e-12, a)
	}
}

func restored(t testing.TB, d *Design) *Design {
	text, err := json.Marshal(d)
	require.NoError(t, err)
	var back Design
	require.NoError(t, json.Unmarshal(text, &back))
	return &back
}

func TestStoredDesignRebuildsTheModel(t *testing.T) {
	data := shops(t)
	for formula, family := range map[string]string{
		"sold ~ scale(x) * season + (z | store/till)": "student",
		"scale(sold) ~ . - store + factor(store)":     "gaussian",
		"grade ~ x + (1 | week)":                      "ordinal",
		"season ~ x":                                  "bernoulli",
	} {
		first := build(t, data, formula, family)
		back := restored(t, first.Design)
		assert.Equal(t, first.Design.String(), back.String())
		again, err := back.Rebuild(data, false)
		require.NoError(t, err)
		assert.Equal(t, logDensity(t, first), logDensity(t, again), formula)

		two, err := data.Select([]int{5, 5})
		require.NoError(t, err)
		part, err := back.Rebuild(two, false)
		require.NoError(t, err)
		assert.Equal(t, variableNames(t, first), variableNames(t, part), "the levels are the design's")
	}
}

func TestDamagedDesignIsAnError(t *testing.T) {
	data := shops(t)
	text, err := json.Marshal(build(t, data, "sold ~ scale(x) + factor(week) + (z | store)", "").Design)
	require.NoError(t, err)
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(text, &fields))
	for _, lost := range []string{"version", "formula", "priors", "levels", "groups", "scales"} {
		kept := fields[lost]
		fields[lost] = nil
		damaged, err := json.Marshal(fields)
		require.NoError(t, err)
		var d Design
		if err = json.Unmarshal(damaged, &d); err == nil {
			_, err = d.Rebuild(data, false)
		}
		assert.Error(t, err, lost)
		fields[lost] = kept
	}
	for _, empty := range []*Design{nil, {}} {
		_, err := empty.ForPrediction(data, false)
		assert.Error(t, err)
		assert.Empty(t, empty.ResponseLevels(), empty.String())
		assert.Empty(t, empty.Response()+empty.Formula()+empty.Family())
	}
}
