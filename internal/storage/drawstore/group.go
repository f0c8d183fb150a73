package drawstore

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Group is a set of chains in a store, with the draws that they had committed
// when it was opened. It is a [trace.Draws], and is safe for concurrent use.
type Group struct {
	root   *root
	name   string
	schema *schema
	shown  []*array // the variables that were selected
	chains []manifest
}

func (r *root) openGroup(name string) (*Group, error) {
	var record layoutRecord
	path := r.record(name, layoutFile)
	if err := readRecord(path, &record, nil); err != nil {
		return nil, err
	}
	s, err := newSchema(name, record, r.naming)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r.readChains(name, s)
}

func (r *root) readChains(name string, s *schema) (*Group, error) {
	g := &Group{root: r, name: name, schema: s, shown: s.values}
	for c := range s.Chains {
		m, err := g.readManifest(c, nil)
		if err != nil {
			return nil, err
		}
		g.chains = append(g.chains, m)
	}
	return g, nil
}

// readManifest also reads the chain's state, if that is not nil.
func (g *Group) readManifest(chain int, state *[]byte) (manifest, error) {
	var m manifest
	path, s := g.root.record(g.name, manifestFile(chain)), g.schema
	if err := readRecord(path, &m, state); err != nil {
		return m, err
	}
	// The checksums bound the draws that a manifest can claim.
	if m.Draws < 0 || m.Draws/s.BlockDraws > len(m.Checksums) || len(m.Checksums) != 4*s.blockBands*s.blocks(m.Draws) {
		return m, damaged(path, "claims %d draws, but has %d checksums", m.Draws, len(m.Checksums)/4)
	}
	if state != nil && checksum(*state) != m.StateChecksum {
		return m, damaged(path, "has a checkpoint that was cut short or altered")
	}
	return m, nil
}

// Variables describes the variables, in the order of their values in a draw.
func (g *Group) Variables() []trace.Variable {
	if g == nil {
		return nil
	}
	var variables []trace.Variable
	for _, a := range g.shown {
		variables = append(variables, a.variable())
	}
	return variables
}

// Priors describes the top-level priors.
func (g *Group) Priors() []trace.Prior {
	if g == nil || g.schema == nil {
		return nil
	}
	return layoutRecord{Priors: g.schema.Priors}.layout().Priors
}

// HasStats reports whether the draws came with sampler statistics.
func (g *Group) HasStats() bool { return g != nil && g.schema != nil && g.schema.HasStats }

// NumChains returns the number of chains, empty ones included.
func (g *Group) NumChains() int { return len(g.Lengths()) }

// Lengths returns the number of draws in each chain.
func (g *Group) Lengths() []int { return perChain(g, func(m *manifest) int { return m.Draws }) }

// Len returns the number of draws in all chains together.
func (g *Group) Len() int {
	total := 0
	for _, n := range g.Lengths() {
		total += n
	}
	return total
}

// Work returns what each chain cost to run.
func (g *Group) Work() []trace.Work {
	return perChain(g, func(m *manifest) trace.Work { return trace.Work(m.Work) })
}

// Notes returns the [Checkpoint.Note] of each chain.
func (g *Group) Notes() [][]byte {
	return perChain(g, func(m *manifest) []byte { return slices.Clone(m.Note) })
}

// Incomplete reports whether some chain has fewer draws than are wanted, because the run has stopped early or is
// still going.
func (g *Group) Incomplete() bool {
	return g.NumChains() > 0 && slices.Min(g.Lengths()) < g.Wanted()
}

// Wanted returns the largest [Checkpoint.Wanted] of any chain.
func (g *Group) Wanted() int {
	return slices.Max(append(perChain(g, func(m *manifest) int { return m.Wanted }), 0))
}

// Select returns the group with only the named variables, so that reading it touches no others.
func (g *Group) Select(variables ...string) (*Group, error) {
	if g == nil || g.schema == nil {
		return nil, errNotOpen
	}
	view := *g
	view.shown = nil
	for _, name := range variables {
		at := slices.IndexFunc(g.shown, func(a *array) bool { return a.Name == name })
		if at < 0 {
			_, _, err := trace.Locate(g.Variables(), name)
			return nil, err
		}
		if !slices.Contains(view.shown, g.shown[at]) {
			view.shown = append(view.shown, g.shown[at])
		}
	}
	return &view, nil
}

func perChain[T any](g *Group, get func(*manifest) T) []T {
	if g == nil {
		return nil
	}
	out := make([]T, len(g.chains))
	for c := range out {
		out[c] = get(&g.chains[c])
	}
	return out
}

func (g *Group) checkChain(chain int) error {
	if g == nil || g.schema == nil {
		return errNotOpen
	}
	if chain < 0 || chain >= len(g.chains) {
		return failure.Errorf("store", "no chain %d among %d, counted from 0", chain, len(g.chains))
	}
	return nil
}
