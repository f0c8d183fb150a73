package drawstore

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Resumable is draws with a checkpoint for each chain. A store that is made of it keeps those too.
type Resumable struct {
	trace.Source
	Checkpoints []Checkpoint
}

// contents are what a new group is made with.
type contents struct {
	layout      trace.Layout
	blockDraws  int
	source      trace.Source // nil for a group with no draws
	checkpoints []Checkpoint
}

func contentsOf(source trace.Source) contents {
	c := contents{layout: layoutOf(source), source: source}
	if resumable, ok := source.(Resumable); ok {
		c.checkpoints = resumable.Checkpoints
		return c
	}
	for _, work := range source.Work() {
		c.checkpoints = append(c.checkpoints, Checkpoint{Wanted: wantedOf(source), Work: work})
	}
	return c
}

func layoutOf(source trace.Source) trace.Layout {
	lengths := source.Lengths()
	return trace.Layout{
		Variables: source.Variables(), Priors: source.Priors(), HasStats: source.HasStats(),
		Chains: len(lengths), Draws: slices.Max(append(lengths, 0)),
	}
}

// wantedOf returns a number of draws that the source's chains all have if, and
// only if, it is complete.
func wantedOf(source trace.Source) int {
	if source.Incomplete() {
		return slices.Min(source.Lengths()) + 1
	}
	return slices.Min(source.Lengths())
}

// writeGroup writes each file of a new group once, and adds its metadata to all.
func (r *root) writeGroup(tree *durable.Tree, name string, c contents, all metadata) (*Group, error) {
	if _, err := c.layout.Width(); err != nil {
		return nil, err
	}
	record := layoutRecordOf(c.layout, cmp.Or(c.blockDraws, c.layout.Draws))
	if c.source != nil {
		r.matchResponses(name, &record)
	}
	g, err := r.writeChains(tree, name, record, c)
	if errors.Is(err, errNotInteger) { // A simulated count may be NaN, or too large.
		record.Integers = nil
		g, err = r.writeChains(tree, name, record, c)
	}
	if err != nil {
		return nil, err
	}
	draws := slices.Min(g.Lengths())
	own := g.metadata(draws)
	maps.Copy(all, own)
	files := append(own.files(), durable.File{Path: g.records() + "/" + layoutFile, Content: seal(layoutFile, record)})
	length := g.schema.countingChunk()
	for _, d := range g.schema.datasets {
		files = append(append(files, d.labelFiles()...), countingFile(d.name+"/chain", 0, len(g.chains)))
		for chunk := 0; chunk*length < max(1, draws); chunk++ {
			files = append(files, countingFile(d.name+"/draw", chunk, length))
		}
	}
	return g, tree.Write(files...)
}

// matchResponses lays out simulated data as ArviZ expects. It tells counts from measurements
// by their type, and takes every variable of a posterior predictive group for a response.
func (r *root) matchResponses(group string, record *layoutRecord) {
	if group != PosteriorPredictive && group != PriorPredictive && group != Predictions {
		return
	}
	integers := map[string]bool{}
	for _, response := range r.Observed {
		integers[response.Name] = response.Integer
	}
	var others []int
	for at, v := range record.Variables {
		if integer, isResponse := integers[v.Name]; integer {
			record.Integers = append(record.Integers, at)
		} else if !isResponse {
			others = append(others, at)
		}
	}
	if group == PosteriorPredictive && len(others) < len(record.Variables) {
		record.Derived = others
	}
}

func (r *root) writeChains(tree *durable.Tree, name string, record layoutRecord, c contents) (*Group, error) {
	s, err := newSchema(name, record, r.naming)
	if err != nil {
		return nil, err
	}
	g := &Group{root: r, name: name, schema: s, shown: s.values}
	for chain := range s.Chains {
		last := Checkpoint{Wanted: c.layout.Draws}
		if chain < len(c.checkpoints) {
			last = c.checkpoints[chain]
		}
		draws, checksums, err := s.writeDraws(tree, c.source, chain)
		if err != nil {
			return nil, err
		}
		g.chains = append(g.chains, last.manifest(draws, checksums))
		if err := tree.Write(g.manifestFile(chain, g.chains[chain], last.State)); err != nil {
			return nil, err
		}
	}
	return g, nil
}

func (s *schema) writeDraws(tree *durable.Tree, source trace.Source, chain int) (draws int, checksums []byte, err error) {
	if source == nil {
		return 0, nil, nil
	}
	block := s.newBlock()
	defer s.freeBlocks(block)
	err = source.EachDraw(chain, func(d trace.Draw) error {
		if err := s.putDraw(block, draws%s.BlockDraws, d.Values, d.LogPriors, &d.Stats); err != nil {
			return fmt.Errorf("draw %d %w", draws, err)
		}
		draws++
		if draws%s.BlockDraws != 0 {
			return nil
		}
		return tree.Write(s.blockFiles(block, chain, draws, &checksums)...)
	})
	if rest := draws % s.BlockDraws; err == nil && rest > 0 {
		s.copyDraws(block, block, rest)
		err = tree.Write(s.blockFiles(block, chain, draws, &checksums)...)
	}
	return draws, checksums, err
}
