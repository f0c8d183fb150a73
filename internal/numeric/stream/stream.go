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
