package autodiff

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/ir"
)

// Fingerprints returns a function that digests an expression's operations,
// shapes and constants, as stores of format 1 have them. An expression in named counts
// only by its name there. It cannot see into Go functions, nor tell apart
// operations that differ only in a Go argument, such as At(0) and At(1).
func Fingerprints(named map[Expr]string) func(Expr) [sha256.Size]byte {
	known := map[*ir.Node]ir.Digest{}
	of := func(n *ir.Node) ir.Digest {
		if name, isNamed := named[ir.As[Expr](n)]; isNamed {
			return sha256.Sum256([]byte(name))
		}
		return known[n]
	}
	enter := func(n *ir.Node) ([]*ir.Node, bool) {
		if n == nil || of(n) != (ir.Digest{}) {
			return nil, false
		}
		return n.Args, true
	}
	return func(x Expr) [sha256.Size]byte {
		ir.Walk(x.node(), enter, func(n *ir.Node) {
			args := make([]ir.Digest, len(n.Args))
			for i, arg := range n.Args {
				args[i] = of(arg)
			}
			known[n] = fingerprint(n, args)
		})
		return of(x.node())
	}
}

var minusOne = hashed("Const", nil, []float64{-1})

// fingerprint spells each operation as that format does.
func fingerprint(n *ir.Node, args []ir.Digest) ir.Digest {
	name := n.Name()
	switch {
	case n.Op == ir.Rename:
		return args[0]
	case n.Op == ir.Neg:
		return hashed("Mul", n.Axes, nil, minusOne, args[0])
	case n.Op == ir.Sub:
		args[1] = hashed(name, n.Args[1].Axes, nil, minusOne, args[1])
	case n.Op == ir.Sum, n.Op == ir.Count, n.Op == ir.Largest:
		name = n.Op.String()
	case n.Op == ir.Const && len(n.Axes) == 2:
		name = "ConstMatrix"
	}
	return hashed(name, n.Axes, n.Attrs.Data, args...)
}

func hashed(name string, axes ir.Axes, data []float64, args ...ir.Digest) ir.Digest {
	h := sha256.New()
	text := fmt.Appendf(nil, "%q %d %d ", name, axes.Lens(), len(args))
	for _, arg := range args {
		text = append(text, arg[:]...)
	}
	for _, v := range data {
		text = binary.LittleEndian.AppendUint64(text, math.Float64bits(v))
		if len(text) >= 1<<14 {
			h.Write(text)
			text = text[:0]
		}
	}
	h.Write(text)
	return ir.Digest(h.Sum(nil))
}
