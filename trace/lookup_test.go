package trace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/trace"
)

func labelled(labels ...string) trace.Dim { return trace.Dim{Size: len(labels), Labels: labels} }

var variables = []trace.Variable{
	{Name: "sigma"}, // column 0
	{Name: "beta", Dims: []trace.Dim{{Size: 3}}},                                  // 1 to 3
	{Name: "level", Dims: []trace.Dim{labelled("Kyoto", "Paris, TX", "[0, 5)")}},  // 4 to 6
	{Name: "L", Dims: []trace.Dim{{Size: 2}, {Size: 2}}},                          // 7 to 10
	{Name: "month", Dims: []trace.Dim{labelled("2", "1")}},                        // 11 and 12
	{Name: "pair", Dims: []trace.Dim{labelled("a", "a,b"), labelled("b,c", "c")}}, // 13 to 16
	{Name: "none", Dims: []trace.Dim{{Size: 0}}},
	{Name: "切片"}, // 17
}

func TestColumn(t *testing.T) {
	for name, want := range map[string]int{
		"sigma": 0, "beta[2]": 3, "level[Kyoto]": 4, "level[Paris, TX]": 5, "level[[0, 5)]": 6, "level[1]": 5,
		"L[1,0]": 9, "L[0, 1]": 8, "month[1]": 12, "month[2]": 11, "pair[a,b,b,c]": 15, "pair[1,1]": 16, "切片": 17,
	} {
		got, err := trace.Column(variables, name)
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
}

func TestUnknownNamesSayWhatExists(t *testing.T) {
	for name, want := range map[string]string{
		"Sigma":        `did you mean "sigma"?`,
		"betas[0]":     `did you mean "beta"?`,
		"":             "there are sigma, beta, level",
		"beta":         `such as "beta[0]"`,
		"beta[3]":      `from "beta[0]" to "beta[2]"`,
		"beta[-1]":     "no element",
		"beta[":        "no variable",
		"beta[]":       "no element",
		"L[1]":         `from "L[0,0]" to "L[1,1]"`,
		"L[0,0,0]":     "no element",
		"sigma[0]":     "is a scalar",
		"level[kyoto]": `did you mean "level[Kyoto]"?`,
		"month[0]":     "no element", // as an index it would be the month labelled 2
		"pair[a,b,c]":  "more than one element",
		"none[0]":      "has no elements",
	} {
		assert.ErrorContains(t, errorOf(trace.Column(variables, name)), want, name)
	}
}

func TestElementName(t *testing.T) {
	assert.Equal(t, "sigma", variables[0].ElementName(0))
	assert.Equal(t, "level[Kyoto]", variables[2].ElementName(0))
	assert.Equal(t, "L[1,0]", variables[3].ElementName(2))
	assert.Empty(t, variables[3].ElementName(4))
}

func TestAnElementsNameFindsItOrIsAmbiguous(t *testing.T) {
	label := rapid.StringOfN(rapid.RuneFrom([]rune("a01,[] 切")), 0, 3, -1)
	rapid.Check(t, func(t *rapid.T) {
		v := trace.Variable{Name: "v"}
		for range rapid.IntRange(0, 3).Draw(t, "rank") {
			dim := labelled(rapid.SliceOfNDistinct(label, 1, 3, rapid.ID).Draw(t, "labels")...)
			if rapid.Bool().Draw(t, "unlabelled") {
				dim.Labels = nil
			}
			v.Dims = append(v.Dims, dim)
		}
		for i := range v.Size() {
			got, err := trace.Column([]trace.Variable{v}, v.ElementName(i))
			if err != nil && len(v.Dims) > 1 {
				require.ErrorContains(t, err, "more than one element")
				continue
			}
			require.NoError(t, err)
			require.Equal(t, i, got)
		}
	})
}
