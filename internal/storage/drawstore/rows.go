package drawstore

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// EachDraw implements [trace.Source].
func (g *Group) EachDraw(chain int, visit func(trace.Draw) error) error {
	if err := g.checkChain(chain); err != nil {
		return err
	}
	s, width := g.schema, totalSize(g.shown)
	return g.eachRow(chain, slices.Concat(g.shown, s.priors, s.stats), func(row []float64) error {
		end := width + len(s.priors)
		draw := trace.Draw{Values: row[:width:width], LogPriors: row[width:end:end]}
		if s.HasStats {
			draw.Stats = (*statRow)(row[end:]).stats()
		}
		return visit(draw)
	})
}

// Stats returns the sampler's statistics for each draw of one chain, or [trace.ErrNoStats].
func (g *Group) Stats(chain int) ([]trace.Stats, error) {
	if err := g.checkChain(chain); err != nil {
		return nil, err
	}
	if !g.HasStats() {
		return nil, trace.ErrNoStats
	}
	n := g.chains[chain].Draws
	if err := fitsMemory("the statistics", 8*float64(len(statNames)*n)); err != nil {
		return nil, prefixed(err)
	}
	stats := make([]trace.Stats, 0, n)
	err := g.eachRow(chain, g.schema.stats, func(row []float64) error {
		stats = append(stats, (*statRow)(row).stats())
		return nil
	})
	if err != nil {
		return nil, err
	}
	return stats, nil
}

// eachRow gives the elements of some arrays, side by side, for each draw.
func (g *Group) eachRow(chain int, arrays []*array, visit func(row []float64) error) error {
	s, m := g.schema, &g.chains[chain]
	if m.Draws == 0 {
		return nil
	}
	content, row := s.newBlock(), make([]float64, totalSize(arrays))
	defer s.freeBlocks(content)
	for block := range s.blocks(m.Draws) {
		if err := g.readBlock(content, arrays, m, chain, block); err != nil {
			return prefixed(err)
		}
		for i := range s.drawsIn(block, m.Draws) {
			rest := row
			for _, a := range arrays {
				at, step := a.offset+i*a.kind.Size(), s.seriesBytes(a)
				for series, element := range a.order() {
					rest[element] = a.kind.Get(content[at+series*step:])
				}
				rest = rest[a.size:]
			}
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return nil
}

func totalSize(arrays []*array) int {
	total := 0
	for _, a := range arrays {
		total += a.size
	}
	return total
}

// Load reads the group into memory.
func (g *Group) Load() (*trace.Trace, error) {
	if g == nil || g.schema == nil {
		return nil, errNotOpen
	}
	layout := layoutOf(g)
	if err := fitsMemory("all of "+g.root.path, float64(layout.DrawBytes())*float64(g.Len())); err != nil {
		return nil, failure.Errorf("store", "%w; select fewer variables", err)
	}
	recorder, err := trace.NewRecorder(layout)
	if err != nil {
		return nil, err
	}
	recorder.Want(wantedOf(g))
	for c, work := range g.Work() {
		chain := recorder.Chain(c)
		chain.SetWork(work)
		if err := g.EachDraw(c, func(d trace.Draw) error { return chain.Append(d.Values, d.LogPriors, d.Stats) }); err != nil {
			return nil, err
		}
	}
	return recorder.Trace(), nil
}

// Load reads the posterior of a store into memory.
func Load(path string, decompressors ...zarr.Decompressor) (*trace.Trace, error) {
	return LoadGroup(path, Posterior, decompressors...)
}

// LoadGroup is like [Load] for any group of draws.
func LoadGroup(path, name string, decompressors ...zarr.Decompressor) (*trace.Trace, error) {
	if err := checkGroupName(name); err != nil {
		return nil, prefixed(err)
	}
	if !isStore(path) {
		tr, err := loadForeign(path, name, decompressors)
		return tr, prefixed(err)
	}
	s, err := Open(path)
	if err != nil {
		return nil, err
	}
	g, err := s.OpenGroup(name)
	if err != nil {
		return nil, err
	}
	return g.Load()
}
