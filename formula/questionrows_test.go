package formula

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnErrorNamesTheValueThatAQuestionSet(t *testing.T) {
	r := build(t, rightModels[0].simulate(t, 30, 1), additive, "")
	q, query := r.Describe("").Ask(sample(t, r)), Query{At: map[string][]string{"f": {"a", "d"}}}
	_, err := q.Average(t.Context(), query)
	require.ErrorContains(t, err, "with f set to a and d: ")
	_, err = q.Marginal(t.Context(), query, "f")
	assert.ErrorContains(t, err, "with f set to d: ")
}
