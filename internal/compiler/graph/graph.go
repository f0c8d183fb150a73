package graph

import (
	"math"
	"slices"
)

// Kind says how a node's value follows from its arguments.
type Kind uint8

// The kinds of node.
const (
	Const       Kind = iota // Data
	Input                   // the evaluator's inputs from Offset on
	Hole                    // a placeholder inside the step of a scan
	Elementwise             // Fn of each element; scalar arguments repeat
	Broadcast               // a scalar repeated
	Slice                   // Args[0] from Offset on
	Concat                  // the arguments end to end
	Gather                  // out[i] = Args[0][Index.At[i]]
	Scatter                 // out[Index.At[i]] += Args[0][i]
	Sum                     // Σ Args[0][i]
	Dot                     // Σ Args[0][i]·Args[1][i]
	MatVec                  // A·x
	MatTVec                 // A'·x
	Whole                   // Routine, on whole arguments
)

// Node is an immutable vector-valued expression.
type Node struct {
	ID      int // larger than that of any argument
	Kind    Kind
	degree  uint8   // how many numbers of ordinary size it is the product of, roughly
	addend  float32 // the size of the largest constant among its terms
	Len     int
	Args    []*Node
	Offset  int
	Data    []float64
	Fn      *Function
	Index   *Index
	Routine *Routine

	bounds interval
}

// Graph makes and owns nodes.
type Graph struct {
	// Literal turns off every rewrite that changes the arithmetic, which gives
	// tests something to compare the rewritten graph with.
	Literal bool
	// Stable asks for the stable fallback: the slower forms that rare inputs need,
	// and a NaN-safe gradient.
	Stable bool

	inStep bool // its inputs are values of another graph, so they need not be finite

	nodes   []*Node
	spare   []Node  // memory for the next nodes
	firsts  []int32 // by ID, the first node of which it is the newest argument, or 0
	table   table   // of all other nodes
	entries int     // in the table
	live    []*Node // the last result of Live for one root
	users   []int32 // and of Users for that root, or nil
	indexes map[uint64][]*Index
	totals  map[[2]*Node]*Node
	splits  map[*Node]int // how many totals of each node have been split

	variable *Node           // of the gradient being taken
	pinned   map[*Node]*Node // the pins found for it so far
}

// New returns an empty graph.
func New() *Graph {
	return &Graph{table: make(table, 16), indexes: map[uint64][]*Index{}, totals: map[[2]*Node]*Node{}, splits: map[*Node]int{}}
}

// Size returns the number of nodes made so far, which exceeds every ID.
func (g *Graph) Size() int { return len(g.nodes) }

// Input returns length inputs, starting at offset.
func (g *Graph) Input(offset, length int) *Node {
	return g.intern(Node{Kind: Input, Offset: offset, Len: length})
}

// Scalar returns a constant of length 1.
func (g *Graph) Scalar(value float64) *Node {
	if known := g.find(&Node{Kind: Const, Data: []float64{value}, Len: 1}); known != nil {
		return known // with nothing allocated
	}
	return g.Const([]float64{value})
}

// Const returns a constant, which keeps data without copying it.
func (g *Graph) Const(data []float64) *Node {
	if len(data) > 1 && !slices.ContainsFunc(data, func(v float64) bool { return v != data[0] }) {
		return g.Broadcast(g.Scalar(data[0]), len(data))
	}
	return g.intern(Node{Kind: Const, Data: data, Len: len(data)})
}

// Fixed reports whether n depends on no input.
func (n *Node) Fixed() bool {
	return n.Kind == Const || n.Kind == Broadcast && n.Args[0].Kind == Const
}

// Values returns the elements of a fixed node. The caller must not change them.
func (n *Node) Values() []float64 {
	if n.Kind == Broadcast {
		return slices.Repeat(n.Args[0].Data, n.Len)
	}
	return n.Data
}

// Is reports whether n applies fn to each element.
func (n *Node) Is(fn *Function) bool { return n.Fn == fn }

// Equals reports whether n is the scalar constant value.
func (n *Node) Equals(value float64) bool {
	return n.Kind == Const && n.Len == 1 && n.Data[0] == value
}

// intern returns the graph's one node like n, or its value if that is known.
func (g *Graph) intern(n Node) *Node {
	if n.Len == 0 {
		n = Node{Kind: Const}
	}
	if len(n.Args) > 0 && n.Kind != Broadcast && !slices.ContainsFunc(n.Args, varies) {
		escaping := n // so that n itself stays off the heap
		return g.constant(&escaping)
	}
	if other := g.find(&n); other != nil {
		return other
	}
	made := g.allocate()
	*made = n
	made.ID = len(g.nodes)
	made.bounds = boundsOf(made)
	if g.inStep && made.Kind == Input {
		made.bounds = unknown
	}
	made.degree = degreeOf(made)
	made.addend = addendOf(made)
	g.record(made)
	return made
}

// allocate takes memory for many nodes at a time, which keeps neighbours together.
func (g *Graph) allocate() *Node {
	if len(g.spare) == 0 {
		g.spare = make([]Node, min(1+len(g.nodes)/8, 512))
	}
	n := &g.spare[0]
	g.spare = g.spare[1:]
	return n
}

func varies(n *Node) bool { return !n.Fixed() }

// Mix folds a value into a running hash.
func Mix(hash, value uint64) uint64 {
	hash = (hash ^ value) * 0x9E3779B97F4A7C15
	return hash ^ hash>>32
}

// sampleStride spaces the elements that go into the hash of a long array.
func sampleStride(length int) int { return 1 + length/256 }

func (n *Node) hash() uint64 {
	hash := Mix(Mix(uint64(n.Kind)+1, uint64(n.Len)), uint64(n.Offset))
	for _, arg := range n.Args {
		hash = Mix(hash, uint64(arg.ID))
	}
	for i := 0; i < len(n.Data); i += sampleStride(len(n.Data)) {
		hash = Mix(hash, math.Float64bits(n.Data[i]))
	}
	if n.Index != nil {
		hash = Mix(hash, n.Index.hash)
	}
	return hash
}

func (n *Node) same(o *Node) bool {
	return n.Kind == o.Kind && n.Len == o.Len && n.Offset == o.Offset && n.Fn == o.Fn && n.Index == o.Index &&
		slices.Equal(n.Args, o.Args) && n.Routine.same(o.Routine) &&
		slices.EqualFunc(n.Data, o.Data, sameBits)
}
