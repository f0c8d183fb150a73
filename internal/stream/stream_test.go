package stream_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/stream"
)

func Example() {
	first, again, other := stream.New(1, 0), stream.New(1, 0), stream.New(1, 1)
	x := first.Float64()
	fmt.Println(x == again.Float64(), x == other.Float64())
	// Output: true false
}

func TestNeighbouringStreamsShareNoValue(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(10) {
		for index := range 10 {
			s := stream.New(seed, index)
			for range 100 {
				seen[s.Uint64()] = true
			}
		}
	}
	assert.Len(t, seen, 10*10*100)
}

func TestRestoredStreamContinues(t *testing.T) {
	s := stream.New(7, 3)
	s.NormFloat64()
	state, err := s.MarshalBinary()
	require.NoError(t, err)

	var restored stream.Stream
	require.NoError(t, restored.UnmarshalBinary(state))
	for range 10 {
		assert.Equal(t, s.NormFloat64(), restored.NormFloat64())
	}
	assert.ErrorContains(t, restored.UnmarshalBinary(state[1:]), "15 bytes")
}
