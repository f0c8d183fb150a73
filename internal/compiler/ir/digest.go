package ir

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"math"
)

// Digest stands for an expression's structure.
type Digest = [sha256.Size]byte

// Digests returns a function that digests a node's operations, attributes and leaves, alike
// in every process and wherever they were written. A node in named counts only by its name
// there, and named may grow between calls. An input counts by its name and axes, and a Go
// function by its name. The function remembers what it has walked.
func Digests(named map[*Node]string) func(*Node) Digest {
	e := encoder{hash: sha256.New()}
	nesting := map[uint64]uint8{} // tells the placeholders of nested scans apart
	below := func(n *Node) []*Node {
		if _, isNamed := named[n]; isNamed {
			return nil
		}
		if n.Op == Scan || n.Op == ODE {
			nesting[n.Attrs.Scan] = n.scans
		}
		if n.Op == Compose {
			return n.body[:]
		}
		return n.Args
	}
	byName := func(n *Node, sum Digest) Digest {
		if name, isNamed := named[n]; isNamed {
			return sha256.Sum256([]byte(name))
		}
		return sum
	}
	digest := memoised(below, func(n *Node, of map[*Node]Digest) Digest {
		if n.Op == Compose {
			return byName(n.body[0], of[n.body[0]])
		}
		e.operation(n)
		e.int(int(nesting[n.Attrs.Scan]))
		for _, arg := range n.Args {
			sum := byName(arg, of[arg])
			e.text = append(e.text, sum[:]...)
		}
		return e.sum()
	})
	return func(n *Node) Digest { return byName(n, digest(n)) }
}

// An encoder hashes values, each list after its length, so that no two run together.
type encoder struct {
	hash hash.Hash
	text []byte
}

func (e *encoder) operation(n *Node) {
	a := n.Attrs
	e.string(n.Op.String())
	if n.Op == Input || a.Go != nil {
		e.string(a.Name)
	}
	e.int(a.Axis)
	e.int(len(a.Ints))
	for _, v := range a.Ints {
		e.int(v)
	}
	e.int(len(a.Axes))
	for _, axis := range a.Axes {
		e.int(axis.Len)
		e.string(axis.Name)
	}
	e.int(len(a.Data))
	for _, v := range a.Data {
		e.text = binary.LittleEndian.AppendUint64(e.text, math.Float64bits(v))
		if len(e.text) >= 1<<14 {
			e.flush()
		}
	}
}

func (e *encoder) int(v int) { e.text = binary.AppendVarint(e.text, int64(v)) }

func (e *encoder) string(s string) {
	e.int(len(s))
	e.text = append(e.text, s...)
}

func (e *encoder) flush() {
	e.hash.Write(e.text)
	e.text = e.text[:0]
}

func (e *encoder) sum() Digest {
	e.flush()
	sum := Digest(e.hash.Sum(e.text))
	e.hash.Reset()
	return sum
}
