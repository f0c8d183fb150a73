package evidence_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/evidence"
)

func TestAnErrorThatIsNotFiniteIsNullInJSON(t *testing.T) {
	text, err := json.Marshal(evidence.Estimate{Log: -2.5, MCSE: math.Inf(1)})
	require.NoError(t, err)
	assert.JSONEq(t, `{"log": -2.5, "mcse": null}`, string(text))

	var read evidence.Estimate
	require.NoError(t, json.Unmarshal(text, &read))
	assert.Equal(t, "-2.500 ± NaN", read.String())
}
