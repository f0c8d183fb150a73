package main

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/predict"
)

// simulated deliveries take 2 minutes a km after 15, 20, 25 or 30 of loading, give or take 3.
func simulated(t *testing.T, r *rand.Rand, count int) string {
	deliveries := make([]delivery, count)
	for i := range deliveries {
		depot, km := r.IntN(len(depots)), 20*r.Float64()
		deliveries[i] = delivery{depots[depot], km, float64(15+5*depot) + 2*km + 3*r.NormFloat64()}
	}
	text, err := json.Marshal(deliveries)
	require.NoError(t, err)
	return string(text)
}

func TestTheServiceRefitsAndPredicts(t *testing.T) {
	s, r := new(service), rand.New(rand.NewPCG(1, 2))
	call := func(method, path, body string, status int) []byte {
		t.Helper()
		answer := httptest.NewRecorder()
		s.handler().ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)))
		require.Equal(t, status, answer.Code, answer.Body.String())
		return answer.Body.Bytes()
	}
	call("GET", "/minutes?depot=Nara&km=10", "", http.StatusServiceUnavailable)
	call("POST", "/deliveries", simulated(t, r, 400), http.StatusOK)
	cold := s.draws.Work()[0].WarmupGradients
	call("POST", "/deliveries", simulated(t, r, 4), http.StatusOK)
	assert.Less(t, s.draws.Work()[0].WarmupGradients, cold)

	call("POST", "/deliveries", `[{"depot": "Narra", "km": 1, "minutes": 9}]`, http.StatusBadRequest)
	call("POST", "/deliveries", `[{`, http.StatusBadRequest)
	call("POST", "/deliveries", `[{"depot": "Nara", "km": 1, "mins": 9}]`, http.StatusBadRequest)
	assert.Len(t, s.deliveries, 404)
	call("GET", "/minutes?depot=Nara&km=far", "", http.StatusBadRequest)
	assert.Contains(t, string(call("GET", "/minutes?depot=Narra&km=10", "", http.StatusBadRequest)), "did you mean")

	var minutes predict.Interval
	require.NoError(t, json.Unmarshal(call("GET", "/minutes?depot=Nara&km=10", "", http.StatusOK), &minutes))
	assert.InDelta(t, 40, minutes.Mean, 4*3/10.0, "a depot has about 100 deliveries")
	assert.InDelta(t, 3, minutes.SD, 4*3/28.0, "an sd from 400 rows has a relative error of 1/28")
}
