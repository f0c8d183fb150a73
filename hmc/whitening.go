package hmc

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

// whitening is a metric laid out for the kernels.
//
// With a low-rank metric, points are whitened by the diagonal alone and carry
// their projections on the columns C. The velocity is then momentum +
// C·excess·C'·momentum, and a step reads one matrix twice where full whitening
// would take four products.
type whitening struct {
	kind  MetricKind
	dim   int
	scale []float64

	factor, transposed []float64 // L and L' in tiles, if dense

	plain, scaled matrix          // C and S·C
	rounded       *roundedColumns // nil, or what takes the place of scaled
	stretch       []float64       // if low rank
	excess        []float64       // stretch² - 1
	along         []float64       // scratch, one value for each column
}

// A projection is a point's offset, momentum and force along one column.
type projection struct{ offset, momentum, force float64 }

func (w *whitening) set(m linearMetric) {
	w.kind, w.dim = m.Kind, len(m.Scale)
	if w.scale == nil {
		w.scale = vec.Aligned(vec.Padded(w.dim))
	}
	copy(w.scale, m.Scale)
	w.plain.reset(w.dim, len(m.Columns))
	w.scaled.reset(w.dim, len(m.Columns))
	for j, column := range m.Columns {
		copy(w.plain.column(j), column)
		vec.Mul(w.scaled.column(j), w.scale, w.plain.column(j))
	}
	w.stretch, w.excess, w.along, w.rounded = nil, nil, nil, nil
	switch m.Kind {
	case LowRank:
		rank := len(m.Columns)
		w.stretch, w.excess, w.along = vec.Aligned(rank), vec.Aligned(rank), vec.Aligned(rank)
		for j, stretch := range m.Stretch {
			w.stretch[j], w.excess[j] = stretch, stretch*stretch-1
		}
		w.rounded = w.round()
	case Dense:
		w.plain.transpose(&w.scaled)
		w.factor = vec.Tile(w.factor, w.scaled.data, w.scaled.stride, w.dim)
		w.transposed = vec.Tile(w.transposed, w.plain.data, w.plain.stride, w.dim)
	}
}

// launch turns a standard normal momentum into that of a low-rank metric.
func (w *whitening) launch(p *point) {
	w.plain.project(w.along, p.momentum)
	if w.rounded != nil {
		w.rounded.launch(p, w.along)
	} else {
		for j, z := range w.along {
			momentum := z / w.stretch[j]
			p.along[j].offset, p.along[j].momentum, w.along[j] = 0, momentum, momentum-z
		}
	}
	w.plain.mulVecAdd(p.momentum, w.along)
}

// drift is the first half of a step. It moves the momentum, the offset, and the
// position with it from origin. Next may be last.
func (w *whitening) drift(next, last *point, origin []float64, kick, drift float64) {
	if w.kind == Dense {
		vec.DriftDense(next.phase, last.phase, origin, w.factor, w.dim, kick, drift)
		return
	}
	vec.Drift(next.phase, last.phase, origin, w.scale, w.dim, kick, drift)
	if w.kind == LowRank {
		for j, old := range last.along {
			momentum := old.momentum + kick*old.force
			offset := old.offset + drift*momentum
			next.along[j].offset, next.along[j].momentum, w.along[j] = offset, momentum, w.excess[j]*offset
		}
		if w.rounded != nil {
			vec.MatVecAdd32(next.position, w.rounded.scaled, w.scaled.stride, w.along)
		} else {
			w.scaled.mulVecAdd(next.position, w.along)
		}
	}
}

// kick is the second half of a step. It finds the force from the gradient, moves
// the momentum, and returns twice the kinetic energy.
func (w *whitening) kick(p *point, kick float64) float64 {
	if w.kind == Dense {
		return vec.KickDense(p.phase, w.transposed, w.dim, kick)
	}
	squares := vec.Kick(p.phase, w.scale, w.dim, kick)
	if w.kind == LowRank {
		if w.rounded != nil {
			clear(w.along)
			vec.MatTVecAdd32(w.along, w.rounded.scaled, w.scaled.stride, p.gradient)
		} else {
			w.scaled.project(w.along, p.gradient)
		}
		for j, force := range w.along {
			momentum := p.along[j].momentum + kick*force
			p.along[j].momentum, p.along[j].force = momentum, force
			squares += w.excess[j] * momentum * momentum
		}
	}
	return squares
}
