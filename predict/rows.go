package predict

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// A block is the rows [from, to) of the rows of some value.
type block struct{ from, to, rows int }

func (b block) whole() bool { return b.to-b.from == b.rows }

// of returns the block's part of x. Whatever is computed row by row is computed for
// the block alone, so that the time for all blocks is linear in the rows.
func (b block) of(x autodiff.Expr) autodiff.Expr {
	if b.whole() || x.Err() != nil {
		return x
	}
	return ir.As[autodiff.Expr](ir.Cut(ir.Of(x), 0, b.from, b.to))
}

// narrowing replaces the arguments of part, which are slices of those of whole, as
// [block.of] does. It first makes the given replacements in whole.
func (b block) narrowing(whole, part dist.Distribution, first autodiff.Substitution) autodiff.Substitution {
	narrowing, args := autodiff.Substitution{}, whole.Args()
	for i, arg := range part.Args() {
		if arg != args[i] {
			narrowing[arg] = b.of(first.Apply(args[i]))
		}
	}
	return narrowing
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
