package predict

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A block is the rows [from, to) of the rows of some value.
type block struct{ from, to, rows int }

func (b block) whole() bool { return b.to-b.from == b.rows }

// of returns the block's part of x.
func (b block) of(x autodiff.Expr) autodiff.Expr {
	if b.whole() {
		return x
	}
	return x.Slice(b.from, b.to)
}

// compileBlock compiles exact, the block's part of the expressions. That would
// compute every row and keep a few. So it also tries cutting the data down
// first, and uses that if it gives the same values from what is now in the
// scope. It does not if one row depends on another.
func (s *scope) compileBlock(b block, exprs, exact, leaves []autodiff.Expr) (func() []float64, error) {
	slow, err := s.compile(exact)
	if err != nil || b.whole() {
		return slow, err
	}
	cuts := autodiff.Substitution{}
	for operation := range operations(exprs...) {
		if operation.IsConst() {
			leaves = append(slices.Clip(leaves), operation)
		}
	}
	for _, x := range leaves {
		if shape := x.Shape(); len(shape) > 0 && shape[0] == b.rows {
			cuts[x] = b.of(x)
		}
	}
	short := make([]autodiff.Expr, len(exprs))
	for i, x := range exprs {
		short[i] = cuts.Apply(x)
	}
	if fast, err := s.compile(short); err == nil && slices.EqualFunc(slow(), fast(), func(a, b float64) bool { return near(a, b, 1e-12) }) {
		return fast, nil
	}
	return slow, nil
}

// near is true of two NaNs.
func near(a, b, tolerance float64) bool {
	return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= tolerance*(1+min(math.Abs(a), math.Abs(b)))
}

// leavesOf lists the values of a model that may have an element for each row.
func leavesOf(inputs []model.Input, sites []model.Site) (leaves []autodiff.Expr) {
	for _, in := range inputs {
		leaves = append(leaves, in.Value)
	}
	for _, site := range sites {
		if isRandom(site) {
			leaves = append(leaves, site.Value, site.Weights)
			leaves = append(leaves, slices.DeleteFunc(site.Dist.Args(), func(x autodiff.Expr) bool { return !x.IsConst() })...)
		}
	}
	return leaves
}

// A transposer turns draws into columns, eight at a time, so that it writes
// whole cache lines.
type transposer struct {
	columns    [][]float64
	tile       []float64
	done, held int
}

const tileDraws = 8

func newTransposer(columns [][]float64) *transposer {
	return &transposer{columns: columns, tile: make([]float64, tileDraws*len(columns))}
}

// next returns the place for a draw. Call flush after the last.
func (t *transposer) next() []float64 {
	if t.held == tileDraws {
		t.flush()
	}
	t.held++
	return t.tile[(t.held-1)*len(t.columns):][:len(t.columns)]
}

func (t *transposer) flush() {
	width, tile := len(t.columns), t.tile
	for j, column := range t.columns {
		out := column[t.done:][:t.held]
		for i := range out {
			out[i] = tile[i*width+j]
		}
	}
	t.done, t.held = t.done+t.held, 0
}

// gather sets dst[i] to src[picks[i]], or copies src if picks is nil.
func gather(dst, src []float64, picks []int) {
	if picks == nil {
		copy(dst, src)
	}
	for i, at := range picks {
		dst[i] = src[at]
	}
}
