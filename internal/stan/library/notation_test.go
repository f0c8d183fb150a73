package library

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

func spell(sig types.Signature) string {
	var params []string
	for _, p := range sig.Params {
		if p.DataOnly {
			params = append(params, "data "+p.String())
		} else {
			params = append(params, p.String())
		}
	}
	return "(" + strings.Join(params, ", ") + ") => " + sig.Result.String()
}

func TestNotation(t *testing.T) {
	for notation, want := range map[string][]string{
		"=> real":                             {"() => real"},
		"ints, data real => int?":             {"(int, data real) => int", "(array[] int, data real) => array[] int"},
		"T=vec: T[,] => (T, int[])":           {"(array[,] vector) => tuple(vector, array[] int)", "(array[,] row_vector) => tuple(row_vector, array[] int)"},
		"int => int; int|real => real":        {"(int) => int", "(real) => real"},
		"T=real U=int|T: function, U => U[] ": {"(function, int) => array[] int", "(function, real) => array[] real"},
	} {
		var got []string
		for _, sig := range expand(notation) {
			got = append(got, spell(sig))
		}
		assert.Equal(t, want, got, notation)
	}
	deep := expand("real[*] => int[*][]")
	assert.Len(t, deep, maxDims+1)
	assert.Equal(t, "(array[,] real) => array[,,] int", spell(deep[2]))
}

func TestEveryNotationExpands(t *testing.T) {
	for _, name := range Names() {
		assert.NotEmpty(t, Signatures(name), name)
	}
}
