package trace

import (
	"fmt"
	"slices"
	"sort"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// Values returns the draws of a scalar or of one element, chain after chain.
// [Column] says how elements are named.
func (t *Trace) Values(name string) ([]float64, error) {
	if t == nil {
		return nil, errNoTrace
	}
	column, err := Column(t.variables, name)
	if err != nil {
		return nil, err
	}
	values := make([]float64, t.Len())
	t.transpose([][]float64{values}, column)
	return values, nil
}

// Chains is like [Trace.Values], with one slice for each chain.
func (t *Trace) Chains(name string) ([][]float64, error) {
	values, err := t.Values(name)
	if err != nil {
		return nil, err
	}
	return t.split(values), nil
}

// Draws returns all elements of a variable, with one slice for each draw, chain
// after chain.
func (t *Trace) Draws(variable string) ([][]float64, error) {
	if t == nil {
		return nil, errNoTrace
	}
	v, first, err := Locate(t.variables, variable)
	if err != nil {
		return nil, err
	}
	size := v.Size()
	values := make([]float64, t.Len()*size)
	draws := make([][]float64, 0, t.Len())
	for c := range t.chains {
		t.visit(c, func(_ int, b *block, at int) bool {
			draw := values[len(draws)*size:][:size:size]
			b.packing.unpack(draw, b.values(at), first)
			draws = append(draws, draw)
			return true
		})
	}
	return draws, nil
}

// LogPrior returns the log density of a top-level prior at each draw, with one
// slice for each chain.
func (t *Trace) LogPrior(name string) ([][]float64, error) {
	if t == nil {
		return nil, errNoTrace
	}
	names := make([]string, len(t.priors))
	for k, p := range t.priors {
		names[k] = p.Name
	}
	k := slices.Index(names, name)
	if k < 0 {
		return nil, fmt.Errorf("trace: no top-level prior %q%s", name, display.Suggest(name, names))
	}
	chains := t.split(make([]float64, t.Len()))
	for c, densities := range chains {
		t.visit(c, func(i int, b *block, at int) bool {
			densities[i] = b.logPriors(at)[k]
			return true
		})
	}
	return chains, nil
}

// Stats returns the sampler's statistics for each draw of one chain, or
// [ErrNoStats].
func (t *Trace) Stats(chain int) ([]Stats, error) {
	if err := t.checkChain(chain); err != nil {
		return nil, err
	}
	if !t.hasStats {
		return nil, ErrNoStats
	}
	stats := make([]Stats, t.chains[chain].draws)
	t.visit(chain, func(i int, b *block, at int) bool {
		stats[i] = b.stats[at]
		return true
	})
	return stats, nil
}

// Divergent returns the places of the divergent draws in the slices that
// [Trace.Values] returns.
func (t *Trace) Divergent() []int {
	if !t.HasStats() {
		return nil
	}
	var places []int
	start := 0
	for c := range t.chains {
		t.visit(c, func(i int, b *block, at int) bool {
			if b.stats[at].Divergent {
				places = append(places, start+i)
			}
			return true
		})
		start += t.chains[c].draws
	}
	return places
}

// ReadDraw copies one whole draw into dst, whose length must be [Trace.Width].
func (t *Trace) ReadDraw(dst []float64, chain, draw int) error {
	if err := t.checkChain(chain); err != nil {
		return err
	}
	c := &t.chains[chain]
	if draw < 0 || draw >= c.draws {
		return fmt.Errorf("trace: no draw %d in chain %d, which has %d", draw, chain, c.draws)
	}
	if len(dst) != t.width {
		return fmt.Errorf("trace: room for %d values, but a draw has %d", len(dst), t.width)
	}
	at := c.first + draw*c.step
	b := &c.blocks[sort.Search(len(c.blocks), func(k int) bool { return c.blocks[k].first > at })-1]
	b.packing.unpack(dst, b.values(at-b.first), 0)
	return nil
}

// ReadColumns fills dst[j] with the values in column first+j, chain after
// chain. Each dst[j] must have length [Trace.Len]. Reading a few dozen
// neighbouring columns at a time is the fast way through a wide trace.
func (t *Trace) ReadColumns(dst [][]float64, first int) error {
	if t == nil {
		return errNoTrace
	}
	if first < 0 || first > t.width-len(dst) {
		return fmt.Errorf("trace: no %d columns from column %d: a draw has %d", len(dst), first, t.width)
	}
	total := t.Len()
	for _, column := range dst {
		if len(column) != total {
			return fmt.Errorf("trace: room for %d draws, but the trace has %d", len(column), total)
		}
	}
	t.transpose(dst, first)
	return nil
}

func (t *Trace) transpose(dst [][]float64, first int) {
	done := 0
	for c := range t.chains {
		for s := range t.chains[c].spans {
			s.transpose(dst, done, first)
			done += s.draws
		}
	}
}

func (t *Trace) split(pooled []float64) [][]float64 {
	return perChain(t, func(c *chain) []float64 {
		values := slices.Clip(pooled[:c.draws])
		pooled = pooled[c.draws:]
		return values
	})
}

// visit gives the block, and the place in it, of each draw of a chain.
func (t *Trace) visit(chain int, f func(draw int, b *block, at int) bool) {
	draw := 0
	for s := range t.chains[chain].spans {
		for i := range s.draws {
			if !f(draw, s.block, s.at+i*s.step) {
				return
			}
			draw++
		}
	}
}

func (t *Trace) checkChain(chain int) error {
	if chain < 0 || chain >= t.NumChains() {
		return fmt.Errorf("trace: no chain %d among %d, counted from 0", chain, t.NumChains())
	}
	return nil
}
