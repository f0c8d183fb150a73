package tape

import "github.com/kurumi-mcmc/kurumi/internal/compiler/graph"

// kernel is an instruction of a loop. In the comments s and t are scalars.
type kernel uint8

const (
	noKernel    kernel = iota
	fill               // s
	duplicate          // x
	add                // x + y
	mul                // x·y
	div                // x/y
	scale              // s·x
	affine             // s·x + t
	axpy               // s·x + y
	axpby              // s·x + t·y
	mulAdd             // x·y + z
	scaledMul          // s·x·y
	scalarDiv          // s/x
	apply              // any other elementwise function
	gather             // x[index]
	matVec             // A·x
	softplusSum        // sigmoid(x), and Σ softplus(x); this and those below reduce
	sum                // Σ x
	dot                // Σ x·y
	sumLog             // Σ log x
	sumLog1p           // Σ log1p x
	scatter            // total[index] += x
	matTVec            // A'·x
)

var kernelNames = [...]string{
	"", "fill", "copy", "add", "mul", "div", "scale", "affine", "axpy", "axpby", "muladd", "scaledmul", "scalardiv",
	"apply", "gather", "matvec", "softplussum", "sum", "dot", "sumlog", "sumlog1p", "scatter", "mattvec",
}

func (k kernel) reduces() bool { return k >= softplusSum }

// readsWhole reports whether the kernel needs all of argument i for any row.
func (k kernel) readsWhole(i int) bool { return k == gather || k == matVec || k == matTVec && i == 0 }

// selector picks kernels, folding a node into its user where a fused kernel exists.
type selector struct {
	graph *graph.Graph
	users []int32
}

// only reports whether n is a vector of fn that has a single user.
func (s selector) only(n *graph.Node, fn *graph.Function) bool {
	return n.Is(fn) && n.Len > 1 && s.users[n.ID] == 1 && !s.graph.Literal
}

func (s selector) isProduct(n *graph.Node) bool { return s.only(n, graph.Mul) && n.Args[0].Len > 1 }

func (s selector) isReciprocal(n *graph.Node) bool {
	return s.only(n, graph.Div) && n.Args[0].Equals(1)
}

func nodes(list ...*graph.Node) []*graph.Node { return list }

// choose returns the kernel for n, if it is loop work, and the nodes it reads.
func (s selector) choose(n *graph.Node) (kernel, []*graph.Node) {
	switch n.Kind {
	case graph.Elementwise:
		return s.chooseElementwise(n)
	case graph.Sum:
		for fn, k := range sumKernels {
			if s.only(n.Args[0], fn) {
				return k, n.Args[0].Args
			}
		}
	}
	return plainKernels[n.Kind], n.Args
}

var (
	sumKernels   = map[*graph.Function]kernel{graph.Log: sumLog, graph.Log1p: sumLog1p, graph.Softplus: softplusSum}
	plainKernels = [graph.Whole + 1]kernel{
		graph.Broadcast: fill, graph.Gather: gather, graph.MatVec: matVec,
		graph.Sum: sum, graph.Dot: dot, graph.Scatter: scatter, graph.MatTVec: matTVec,
	}
)

func (s selector) chooseElementwise(n *graph.Node) (kernel, []*graph.Node) {
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	switch {
	case n.Is(graph.Add):
		return s.chooseAdd(a, b)
	case n.Is(graph.Mul):
		return s.chooseMul(a, b)
	case n.Is(graph.Div) && a.Len == 1:
		return scalarDiv, n.Args
	case n.Is(graph.Div) && b.Len > 1:
		return div, n.Args
	}
	return apply, n.Args
}

func anyNode(*graph.Node) bool { return true }

// A scalar factor costs nothing extra, so it is taken in however many users it has.
func (s selector) chooseAdd(a, b *graph.Node) (kernel, []*graph.Node) {
	factorA, x := a.Scaled()
	factorB, y := b.Scaled()
	switch {
	case a.Len == 1 && factorB == nil:
		return affine, nodes(s.graph.Scalar(1), b, a)
	case a.Len == 1:
		return affine, nodes(factorB, y, a)
	case factorA != nil && factorB != nil:
		return axpby, nodes(factorA, x, factorB, y)
	case factorA != nil:
		return axpy, nodes(factorA, x, b)
	case factorB != nil:
		return axpy, nodes(factorB, y, a)
	case s.isProduct(b):
		return mulAdd, nodes(b.Args[0], b.Args[1], a)
	case s.isProduct(a):
		return mulAdd, nodes(a.Args[0], a.Args[1], b)
	}
	return add, nodes(a, b)
}

func (s selector) chooseMul(a, b *graph.Node) (kernel, []*graph.Node) {
	switch {
	case a.Len == 1 && s.isProduct(b):
		return scaledMul, nodes(a, b.Args[0], b.Args[1])
	case a.Len == 1 && s.isReciprocal(b):
		return scalarDiv, nodes(a, b.Args[1])
	case a.Len == 1:
		return scale, nodes(a, b)
	case s.isReciprocal(b):
		return div, nodes(a, b.Args[1])
	case s.isReciprocal(a) && a != b:
		return div, nodes(b, a.Args[1])
	}
	return mul, nodes(a, b)
}
