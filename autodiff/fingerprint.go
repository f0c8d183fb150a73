package autodiff

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
)

// Fingerprints returns a function that digests an expression's operations,
// shapes and constants, alike in every process. An expression in named counts
// only by its name there. It cannot see into Go functions, nor tell apart
// operations that differ only in a Go argument, such as At(0) and At(1).
func Fingerprints(named map[Expr]string) func(Expr) [sha256.Size]byte {
	known := map[Expr][sha256.Size]byte{}
	var digest func(Expr) [sha256.Size]byte
	digest = func(x Expr) [sha256.Size]byte {
		sum, done := known[x]
		if name, isNamed := named[x]; isNamed {
			return sha256.Sum256([]byte(name))
		} else if done || x.node == nil {
			return sum
		}
		h := sha256.New()
		text := fmt.Appendf(nil, "%q %d %d ", x.node.name, []int(x.node.dims), len(x.node.args))
		for _, arg := range x.node.args {
			part := digest(arg)
			text = append(text, part[:]...)
		}
		for _, v := range x.node.data {
			if text = binary.LittleEndian.AppendUint64(text, math.Float64bits(v)); len(text) >= 1<<14 {
				h.Write(text)
				text = text[:0]
			}
		}
		h.Write(text)
		h.Sum(sum[:0])
		known[x] = sum
		return sum
	}
	return digest
}
