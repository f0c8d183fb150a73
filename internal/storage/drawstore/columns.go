package drawstore

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	// batchValues bounds a batch of more than one column (32 MiB).
	batchValues = 1 << 22
	// visitedDraws bounds the draws that visitors have at once: 64 MiB, at a summary's 200 bytes for each.
	visitedDraws = 64 << 20 / 200
)

var _ trace.Draws = (*Group)(nil)

// Values returns the draws of a scalar or of one element, chain after chain.
func (g *Group) Values(name string) ([]float64, error) {
	column, err := trace.Column(g.Variables(), name)
	if err != nil {
		return nil, err
	}
	values, err := g.newColumns(1)
	if err != nil {
		return nil, prefixed(err)
	}
	if err := g.ReadColumns(values, column); err != nil {
		return nil, err
	}
	return values[0], nil
}

// ReadColumns implements [trace.Draws].
func (g *Group) ReadColumns(dst [][]float64, first int) error {
	if g == nil || g.schema == nil {
		return errNotOpen
	}
	width, n := totalSize(g.shown), g.Len()
	if first < 0 || first > width-len(dst) {
		return failure.Errorf("store", "no %d columns from column %d: a draw has %d", len(dst), first, width)
	}
	if slices.ContainsFunc(dst, func(column []float64) bool { return len(column) != n }) {
		return failure.Errorf("store", "each column needs room for %d draws", n)
	}
	for _, a := range g.shown {
		if err := g.readElements(dst, a, first); err != nil {
			return prefixed(err)
		}
		first -= a.size
	}
	return nil
}

// readElements fills dst[j] with element first+j, where the array has that. Elements whose
// series are neighbours in a chunk are read together.
func (g *Group) readElements(dst [][]float64, a *array, first int) error {
	if first >= a.size || first+len(dst) <= 0 {
		return nil
	}
	var run [][]float64
	var scratch []byte
	order := a.order()
	wanted := func(series int) bool {
		return series < a.size && order[series] >= first && order[series] < first+len(dst)
	}
	for series, element := range order {
		if !wanted(series) {
			continue
		}
		run = append(run, dst[element-first])
		if wanted(series + 1) {
			continue
		}
		if err := g.readColumns(run, a, series+1-len(run), &scratch); err != nil {
			return err
		}
		run = run[:0]
	}
	return nil
}

// ScanColumns implements [trace.Draws].
func (g *Group) ScanColumns(workers int, newVisitor func() trace.Visitor) error {
	visitors := make([]trace.Visitor, max(1, min(workers, visitedDraws/max(1, g.Len()))))
	return g.EachColumn(func(columns []int, draws [][]float64) error {
		var claimed atomic.Int64
		var busy sync.WaitGroup
		for w := range min(len(visitors), len(columns)) {
			busy.Go(func() {
				if visitors[w] == nil {
					visitors[w] = newVisitor()
				}
				for j := claimed.Add(1) - 1; j < int64(len(columns)); j = claimed.Add(1) - 1 {
					visitors[w](columns[j], draws[j])
				}
			})
		}
		busy.Wait()
		return nil
	})
}

// LogPrior returns the log density of a top-level prior at each draw, with one slice for each chain.
func (g *Group) LogPrior(name string) ([][]float64, error) {
	if g == nil || g.schema == nil {
		return nil, errNotOpen
	}
	at := slices.IndexFunc(g.schema.priors, func(a *array) bool { return a.Name == name })
	if at < 0 {
		return nil, failure.Errorf("store", "no top-level prior %q", name)
	}
	pooled, err := g.readColumn(g.schema.priors[at], 0)
	if err != nil {
		return nil, err
	}
	return perChain(g, func(m *manifest) (chain []float64) {
		chain, pooled = pooled[:m.Draws:m.Draws], pooled[m.Draws:]
		return chain
	}), nil
}

// Divergent returns the places of the divergent draws in the slices that [Group.Values] returns.
func (g *Group) Divergent() ([]int, error) {
	if !g.HasStats() {
		return nil, nil
	}
	flags, err := g.readColumn(g.schema.stats[divergingStat], 0)
	var places []int
	for i, flag := range flags {
		if flag != 0 {
			places = append(places, i)
		}
	}
	return places, err
}

func (g *Group) readColumn(a *array, series int) ([]float64, error) {
	columns, err := g.newColumns(1)
	if err == nil {
		err = g.readColumns(columns, a, series, new([]byte))
	}
	if err != nil {
		return nil, prefixed(err)
	}
	return columns[0], nil
}

// EachColumn reads every element once, a batch at a time, and stops at visit's first error.
func (g *Group) EachColumn(visit func(columns []int, draws [][]float64) error) error {
	if g == nil || g.schema == nil {
		return errNotOpen
	}
	// Reading more than this of a chunk at once gains nothing.
	const mostBands, enoughColumns = 16, 64
	band := g.schema.bandSeries
	room := max(1, min(totalSize(g.shown), max(enoughColumns, mostBands*band), batchValues/max(1, g.Len())))
	if room > band && room < totalSize(g.shown) {
		room -= room % band // so that no band is read twice
	}
	draws, err := g.newColumns(room)
	if err != nil {
		return prefixed(err)
	}
	var columns []int
	var scratch []byte
	left, first := totalSize(g.shown), 0
	for _, a := range g.shown {
		for series := 0; series < a.size; {
			count := min(a.size-series, room-len(columns))
			if err := g.readColumns(draws[len(columns):][:count], a, series, &scratch); err != nil {
				return prefixed(err)
			}
			for _, element := range a.order()[series:][:count] {
				columns = append(columns, first+element)
			}
			series, left = series+count, left-count
			if len(columns) == room || left == 0 {
				if err := visit(columns, slices.Clone(draws[:len(columns)])); err != nil {
					return err
				}
				columns = columns[:0]
			}
		}
		first += a.size
	}
	return nil
}

func (g *Group) newColumns(count int) ([][]float64, error) {
	n := g.Len()
	if err := fitsMemory("an element's draws", 8*float64(n)); err != nil {
		return nil, err
	}
	values, columns := make([]float64, count*n), make([][]float64, count)
	for j := range columns {
		columns[j] = values[j*n:][:n:n]
	}
	return columns, nil
}

// readColumns fills dst[j] with series first+j of every chunk of an array.
func (g *Group) readColumns(dst [][]float64, a *array, first int, scratch *[]byte) error {
	s := g.schema
	from := first - first%s.bandSeries
	to := min(a.size, (first+len(dst)+s.bandSeries-1)/s.bandSeries*s.bandSeries)
	length, done := s.seriesBytes(a), 0
	for c := range g.chains {
		m := &g.chains[c]
		for block := range s.blocks(m.Draws) {
			*scratch = slices.Grow((*scratch)[:0], (to-from)*length)[:(to-from)*length]
			if err := g.readSeries(*scratch, a, m, c, block, from); err != nil {
				return err
			}
			n := s.drawsIn(block, m.Draws)
			for j, column := range dst {
				a.kind.Decode(column[done:][:n], (*scratch)[(first-from+j)*length:])
			}
			done += n
		}
	}
	return nil
}
