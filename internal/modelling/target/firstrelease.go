package target

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// FirstRelease returns what the first release knew a stored run's model by: its digests
// of the parts, and its posterior, in whose coordinates it took a test point. Those
// digests cannot tell At(0) from At(1), and data did not narrow those coordinates.
func (d Definition) FirstRelease() ([]Digest, *Posterior, error) {
	posterior, err := Compile(d.Sites, firstRelease)
	if err != nil {
		return nil, nil, err
	}
	return d.digests(firstReleaseDigests, dist.Distribution.Name), posterior, nil
}

func firstReleaseDigests(named map[*ir.Node]string) func(*ir.Node) ir.Digest {
	known := map[*ir.Node]ir.Digest{}
	of := func(n *ir.Node) ir.Digest {
		if name, isNamed := named[n]; isNamed {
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
	return func(root *ir.Node) ir.Digest {
		ir.Walk(root, enter, func(n *ir.Node) {
			args := make([]ir.Digest, len(n.Args))
			for i, arg := range n.Args {
				args[i] = of(arg)
			}
			known[n] = fingerprint(n, args)
		})
		return of(root)
	}
}

var minusOne = hashed("Const", nil, []float64{-1})

// fingerprint spells each operation as that release did.
func fingerprint(n *ir.Node, args []ir.Digest) ir.Digest {
	name := n.Name()
	switch {
	case n.Op == ir.Rename, n.Op == ir.Compose && name == ir.Negligible:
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
