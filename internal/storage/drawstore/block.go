package drawstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// newBlock returns room for a block, which may hold another's draws.
func (s *schema) newBlock() []byte {
	if block, ok := s.free.Get().(*[]byte); ok {
		return *block
	}
	return make([]byte, s.blockBytes)
}

func (s *schema) freeBlocks(blocks ...[]byte) {
	for _, block := range blocks {
		if block != nil {
			s.free.Put(&block)
		}
	}
}

// putDraw makes a draw the i-th of a block.
func (s *schema) putDraw(block []byte, i int, values, logPriors []float64, stats *trace.Stats) error {
	if len(values) != s.width || len(logPriors) != len(s.priors) {
		return fmt.Errorf("has %d values and %d log priors; want %d and %d", len(values), len(logPriors), s.width, len(s.priors))
	}
	step := 8 * s.BlockDraws
	for _, a := range s.values {
		at := a.offset + 8*i
		if len(a.Dims) < 2 {
			for _, v := range values[:a.size] {
				putFloat(block, at, v)
				at += step
			}
		} else {
			for _, element := range a.order() {
				putFloat(block, at, values[element])
				at += step
			}
		}
		values = values[a.size:]
	}
	for k, a := range s.priors {
		putFloat(block, a.offset+8*i, logPriors[k])
	}
	if s.HasStats {
		s.putStats(block, i, stats)
	}
	for _, a := range s.integers {
		for at := a.offset + 8*i; at < a.offset+a.size*step; at += step {
			v := zarr.Float.Get(block[at:])
			if !draws.IsInteger(v) {
				return fmt.Errorf("has %v in %q%.0w, which holds integers", v, a.Name, errNotInteger)
			}
			zarr.Int.Put(block[at:], v)
		}
	}
	return nil
}

var errNotInteger = errors.New("not an integer")

func putFloat(block []byte, at int, v float64) { putBits(block, at, math.Float64bits(v)) }

func putBits(block []byte, at int, bits uint64) { binary.LittleEndian.PutUint64(block[at:at+8], bits) }

// copyDraws copies the first draws of a block, and zeroes the rest.
func (s *schema) copyDraws(dst, src []byte, draws int) {
	for _, a := range s.arrays {
		length, used := s.seriesBytes(a), draws*a.kind.Size()
		for at := a.offset; at < a.offset+a.size*length; at += length {
			copy(dst[at:at+used], src[at:])
			clear(dst[at+used : at+length])
		}
	}
}
