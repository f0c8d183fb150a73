package stream

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	pcg "golang.org/x/exp/rand" //nolint:staticcheck // Deprecated upstream, so only this file imports it.
)

const (
	stateBytes = 16
	cacheLine  = 64
)

// A Stream is one sequence of random numbers. It must not be copied or shared
// between goroutines.
type Stream struct {
	*rand.Rand

	// Every draw writes the source, so it has a cache line to itself.
	_      [cacheLine]byte
	source pcg.PCGSource
	_      [cacheLine]byte
}

// New returns stream number index of a seed. The pair is hashed, so that
// neighbouring seeds and indices give unrelated streams.
func New(seed uint64, index int) *Stream {
	key := binary.BigEndian.AppendUint64(nil, seed)
	key = binary.BigEndian.AppendUint64(key, uint64(index))
	state := sha256.Sum256(key)

	s := new(Stream)
	s.Rand = rand.New(&s.source)
	_ = s.UnmarshalBinary(state[:stateBytes]) // Only a wrong length fails.
	return s
}

// Restart makes s the stream that a seed and two counts name. It is for one of many short
// streams, and so hashes them by SplitMix64, which allocates nothing.
func (s *Stream) Restart(seed uint64, index, count int) {
	var state [stateBytes]byte
	for half := range 2 {
		hash := uint64(half)
		for _, word := range [...]uint64{seed, uint64(index), uint64(count)} {
			hash += word + 0x9E3779B97F4A7C15
			hash = (hash ^ hash>>30) * 0xBF58476D1CE4E5B9
			hash = (hash ^ hash>>27) * 0x94D049BB133111EB
			hash ^= hash >> 31
		}
		binary.BigEndian.PutUint64(state[8*half:], hash)
	}
	_ = s.UnmarshalBinary(state[:]) // Only a wrong length fails.
}

// MarshalBinary returns the stream's whole state.
func (s *Stream) MarshalBinary() ([]byte, error) {
	return s.source.MarshalBinary()
}

// UnmarshalBinary restores a state that MarshalBinary returned. It also works
// on a zero Stream.
func (s *Stream) UnmarshalBinary(state []byte) error {
	if len(state) != stateBytes {
		return fmt.Errorf("stream: state has %d bytes, want %d", len(state), stateBytes)
	}
	if s.Rand == nil {
		s.Rand = rand.New(&s.source)
	}
	return s.source.UnmarshalBinary(state)
}
