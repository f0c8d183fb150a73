package tape

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// band is a constant matrix less the zeros to the left and right of each tile of
// rows. That is half of a triangular factor, and nearly all of a banded or
// block-diagonal matrix.
//
// A wide band is copied out by rows. Its kernels then need only a few rows at a
// time, which stay in the first-level cache between A·x and A'·r.
type band struct {
	data  []float64 // the whole matrix, by columns
	rows  int
	spans []span // of each stripRows rows
	width int    // their mean
	tiles []strip
}

// span is the columns in [from, to).
type span struct{ from, to int }

// strip is the part of a tile that is not zero.
type strip struct {
	span
	data   []float64
	stride int
}

const (
	stripRows = 16
	// A matrix of fewer columns costs little more than the calls of its kernels.
	minBandColumns = 32
	// Rows of minRowWidth elements are long enough for kernels to run along.
	minRowWidth = 32
)

// findBands gives a band to each product of a loop that gains by one.
func findBands(tasks []*task) {
	bands := map[*value]*band{}
	for _, t := range tasks {
		if !t.multiplies() || t.args[0].storage != inData || t.columns() < minBandColumns {
			continue
		}
		matrix := t.args[0]
		if _, tried := bands[matrix]; !tried {
			bands[matrix] = newBand(matrix.data, t.rows)
		}
		t.band = bands[matrix]
	}
}

// newBand returns nil unless that leaves out a third of the matrix.
func newBand(data []float64, rows int) *band {
	b := &band{data: data, rows: rows}
	cols, kept := len(data)/rows, 0
	for top := 0; top < rows; top += stripRows {
		height := min(stripRows, rows-top)
		zero := func(j int) bool {
			return !slices.ContainsFunc(data[j*rows+top:][:height], func(v float64) bool { return v != 0 })
		}
		s := span{0, cols}
		for s.to > 1 && zero(s.to-1) {
			s.to--
		}
		for s.from < s.to-1 && zero(s.from) {
			s.from++
		}
		b.spans = append(b.spans, s)
		kept += height * (s.to - s.from)
	}
	if 3*kept > 2*len(data) {
		return nil
	}
	b.width = kept / rows
	return b
}

func (b *band) byRows() bool { return b.width >= minRowWidth }

// cut prepares the strips for tiles of the given height: a multiple of stripRows, or all rows.
func (b *band) cut(tile int) {
	if b.tiles != nil {
		return
	}
	for spans := range slices.Chunk(b.spans, roundUp(tile, stripRows)/stripRows) {
		top, hull := len(b.tiles)*tile, spans[0]
		for _, s := range spans {
			hull = span{min(hull.from, s.from), max(hull.to, s.to)}
		}
		if b.byRows() {
			b.tiles = append(b.tiles, b.copyRows(top, min(tile, b.rows-top), hull))
		} else {
			b.tiles = append(b.tiles, strip{hull, b.data[hull.from*b.rows+top:], b.rows})
		}
	}
}

func (b *band) copyRows(top, height int, columns span) strip {
	columns.from -= columns.from % lineLength
	stride := roundUp(columns.to-columns.from, lineLength)
	data := vec.Aligned(height * stride)
	for j := columns.from; j < columns.to; j++ {
		for i, v := range b.data[j*b.rows+top:][:height] {
			data[i*stride+j-columns.from] = v
		}
	}
	return strip{columns, data, stride}
}

// matVec sets out to a tile's rows of A·x.
func (b *band) matVec(out []float64, tile int, x []float64) {
	s := &b.tiles[tile]
	if b.byRows() {
		clear(out)
		vec.MatTVecAdd(out, s.data, s.stride, x[s.from:s.to])
	} else {
		vec.MatVec(out, s.data, s.stride, x[s.from:s.to])
	}
}

// matTVecAdd adds a tile's share of A'·r to total.
func (b *band) matTVecAdd(total []float64, tile int, r []float64) {
	s := &b.tiles[tile]
	if b.byRows() {
		vec.MatVecAdd(total[s.from:s.to], s.data, s.stride, r)
	} else {
		vec.MatTVecAdd(total[s.from:s.to], s.data, s.stride, r)
	}
}
