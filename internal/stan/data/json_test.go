package data_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/stan/data"
)

func TestParseGivesTypedSlices(t *testing.T) {
	inf := math.Inf(1)
	for text, want := range map[string]any{
		`-17`:        -17,
		`17.0`:       17.0,
		`1e2`:        100.0,
		`2147483648`: 2147483648.0,
		`[1, 2]`:     []int{1, 2},
		`[1, 2.5]`:   []float64{1, 2.5},
		`[Inf, "-inf", "Infinity", -Infinity, "+inf"]`: []float64{inf, -inf, inf, -inf, inf},
		`[]`:                           []float64{},
		`[[], []]`:                     [][]float64{{}, {}},
		`[[[1, 2]], [[3, 4]]]`:         [][][]int{{{1, 2}}, {{3, 4}}},
		`{"1": 1.5, "2": [1]}`:         map[string]any{"1": 1.5, "2": []int{1}},
		`[ [{"1": 1}], [{"1": 2.5}] ]`: []any{[]any{map[string]any{"1": 1}}, []any{map[string]any{"1": 2.5}}},
	} {
		got, err := data.Parse([]byte("\ufeff{\r\n\"\\u0078\" : " + text + ", \"last\":0}\n"))
		require.NoError(t, err, text)
		assert.Equal(t, map[string]any{"x": want, "last": 0}, got, text)
	}
	got, err := data.Parse([]byte(`{"x": [NaN, "NaN"]}`))
	require.NoError(t, err)
	assert.Equal(t, "[NaN NaN]", fmt.Sprint(got["x"]))
}

func TestParseNamesTheLineOfAMistake(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   `line 1: expected an object such as {"N": 3}, but the file ends`,
		"N <- 3":                             `line 1: expected an object such as {"N": 3}, but found "N"`,
		"{\"x\": 1,\n\"x\": 2}":              `line 2: "x" is given twice`,
		"{\"x\": [[1, 2],\n[3]]}":            "line 2, in x: the array is ragged: a row of length 1 follows one of length 2",
		`{"x": [[1], 2]}`:                    "line 1, in x: the array is ragged: it mixes numbers and arrays",
		`{"x": [1, [2]]}`:                    "line 1, in x: the array is ragged: it mixes numbers and arrays",
		`{"x": [[], [[]]]}`:                  "line 1, in x: the array is ragged: it mixes numbers and arrays",
		`{"x": [1, null]}`:                   `line 1, in x: expected a number, but found "null"`,
		`{"x": [1,]}`:                        `line 1, in x: expected a number, but found "]"`,
		`{"x": "12"}`:                        `line 1, in x: expected a number, but found "\"12\""`,
		`{"x": 1e999}`:                       `line 1, in x: expected a number, but found "1e999"`,
		`{"x": [1 2]}`:                       `line 1, in x: expected a comma or ], but found "2"`,
		`{"x": [1`:                           "line 1, in x: expected a comma or ], but the file ends",
		`{x: 1}`:                             `line 1: expected a name in double quotes, but found "x"`,
		`{} {}`:                              `line 1: expected the end, but found "{"`,
		`{"x": ` + strings.Repeat("[", 1000): "line 1, in x: arrays and tuples nest over 64 deep",
	} {
		_, err := data.Parse([]byte(text))
		assert.EqualError(t, err, want, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a": [[1, 2], [3, NaN]], "b": [{"1": [], "2": "-inf"}], "c": [[], []]}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := data.Parse([]byte(text))
		assert.NotEqual(t, got == nil, err == nil)
	})
}

func BenchmarkParse(b *testing.B) {
	row := "[" + strings.Repeat("-0.123456789012, ", 9) + "1]"
	text := []byte(`{"X": [` + strings.Repeat(row+",\n", 100_000) + row + "]}")
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := data.Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
