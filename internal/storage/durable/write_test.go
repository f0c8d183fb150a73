package durable

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAFloodLeavesThePageCache(t *testing.T) {
	chunk := File{Content: make([]byte, 3<<20)}
	assert.True(t, isFlood([]File{chunk, chunk}, 100*time.Millisecond))
	assert.False(t, isFlood([]File{chunk, chunk}, time.Second), "made slowly")
	assert.False(t, isFlood([]File{chunk}, 0), "small")
}
