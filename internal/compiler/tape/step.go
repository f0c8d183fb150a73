package tape

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

// step is a task of a loop, bound to one evaluator's arrays.
type step struct {
	kernel          kernel
	out, a, b, c, d operand
	total           []float64
	*task
}

// operand is an array that a loop moves along (mask −1), or stays on (mask 0).
type operand struct {
	data []float64
	mask int
}

func (o *operand) from(row int) []float64 { return o.data[row&o.mask:] }

func (o *operand) scalar() float64 { return o.data[0] }

// runTile takes count rows, which are tile number tile and start at row,
// through the steps. Totals start afresh if first is set.
func runTile(steps []step, tile, row, count int, first bool) {
	for i := range steps {
		s := &steps[i]
		if s.kernel.reduces() {
			s.reduce(tile, row, count, first)
			continue
		}
		out := s.out.from(row)[:count]
		switch s.kernel {
		case fill:
			vec.Fill(out, s.a.scalar())
		case duplicate:
			copy(out, s.a.from(row))
		case add:
			vec.Add(out, s.a.from(row), s.b.from(row))
		case mul:
			vec.Mul(out, s.a.from(row), s.b.from(row))
		case div:
			vec.Div(out, s.a.from(row), s.b.from(row))
		case scale:
			vec.Scale(out, s.a.scalar(), s.b.from(row))
		case affine:
			vec.Affine(out, s.a.scalar(), s.b.from(row), s.c.scalar())
		case axpy:
			vec.Axpy(out, s.a.scalar(), s.b.from(row), s.c.from(row))
		case axpby:
			vec.Axpby(out, s.a.scalar(), s.b.from(row), s.c.scalar(), s.d.from(row))
		case mulAdd:
			vec.MulAdd(out, s.a.from(row), s.b.from(row), s.c.from(row))
		case scaledMul:
			vec.ScaledMul(out, s.a.scalar(), s.b.from(row), s.c.from(row))
		case scalarDiv:
			vec.ScalarDiv(out, s.a.scalar(), s.b.from(row))
		case apply:
			s.fn.Run(out, s.a.from(row), s.b.from(row), s.c.from(row))
		case matVec:
			if s.band != nil {
				s.band.matVec(out, tile, s.b.data)
			} else {
				vec.MatVec(out, s.a.from(row), s.rows, s.b.data)
			}
		case gather:
			if s.runs != nil {
				gatherRuns(out, s.a.data, s.runs[tile])
			} else {
				vec.Gather(out, s.a.data, s.index.At[row:])
			}
		}
	}
}

func (s *step) reduce(tile, row, count int, first bool) {
	x := s.a.from(row)[:count]
	var part float64
	switch s.kernel {
	case softplusSum:
		part = vec.SoftplusSum(s.out.from(row)[:count], x)
	case sum:
		part = vec.Sum(x)
	case dot:
		part = vec.Dot(x, s.b.from(row))
	case sumLog:
		part = vec.SumLog(x)
	case sumLog1p:
		part = vec.SumLog1p(x)
	default:
		if first {
			clear(s.total)
		}
		switch {
		case s.band != nil:
			s.band.matTVecAdd(s.total, tile, s.b.from(row)[:count])
		case s.kernel == matTVec:
			vec.MatTVecAdd(s.total, s.a.from(row), s.rows, s.b.from(row)[:count])
		case s.runs != nil:
			scatterRuns(s.total, x, s.runs[tile])
		default:
			vec.ScatterAdd(s.total, x, s.index.At[row:][:count])
		}
		return
	}
	if !first {
		part += s.total[0]
	}
	s.total[0] = part
}
