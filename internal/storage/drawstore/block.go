package drawstore

import (
	"encoding/binary"
	"math"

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
func (s *schema) putDraw(block []byte, i int, values, logPriors []float64, stats *trace.Stats) {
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
}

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
