package drawstore

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	// blockValues bounds a block of more than one draw (8 MiB).
	blockValues = 1 << 20
	// fewestBlockDraws keeps blocks useful when a short run is extended.
	fewestBlockDraws = 64
	// bandValues is about how many values share a checksum (32 KiB), and so the
	// least that is read at once.
	bandValues = 1 << 12
	// maxWidth bounds the values in a draw.
	maxWidth = 1 << 24
)

// schema says where a group's numbers are. A block is a run of one chain's
// draws, and has one chunk in each array. In a chunk, each element's draws lie
// together as a series; a band is a few neighbouring series.
type schema struct {
	layoutRecord
	datasets []*dataset

	arrays                []*array // all of them, in the order of the three parts
	values, priors, stats []*array
	integers              []*array // among the values

	width                  int // values in a draw
	blockBytes, blockBands int
	bandSeries             int

	free sync.Pool // blocks that are no longer in use
}

type array struct {
	node
	kind      zarr.Type
	size      int // elements
	offset    int // of its chunk in a block
	firstBand int // among a block's
	// order gives the element that each series holds.
	order func() []int
}

func layoutRecordOf(layout trace.Layout, blockDraws int) layoutRecord {
	r := layoutRecord{HasStats: layout.HasStats, Chains: layout.Chains}
	for _, v := range layout.Variables {
		r.Variables = append(r.Variables, recordOf(v))
	}
	for _, p := range layout.Priors {
		r.Priors = append(r.Priors, priorRecordOf(p))
	}
	r.BlockDraws = min(max(blockDraws, fewestBlockDraws), mostBlockDraws(layout))
	return r
}

// mostBlockDraws is part of the format, so it must not follow the size of a
// trace.Stats in memory: if that grew, older stores would be refused.
func mostBlockDraws(layout trace.Layout) int {
	const statsBytes = 64
	var bytes int64
	if layout.HasStats {
		bytes, layout.HasStats = statsBytes, false
	}
	return int(max(1, 8*blockValues/max(8, bytes+layout.DrawBytes())))
}

func (r layoutRecord) layout() trace.Layout {
	layout := trace.Layout{Chains: r.Chains, HasStats: r.HasStats}
	for _, v := range r.Variables {
		layout.Variables = append(layout.Variables, v.variable())
	}
	for _, p := range r.Priors {
		layout.Priors = append(layout.Priors, p.prior())
	}
	return layout
}

func (r layoutRecord) check() error {
	layout := r.layout()
	width, err := layout.Width()
	switch {
	case err != nil:
		return err
	case layout.DrawBytes() == 0:
		return errors.New("a draw has no values")
	case width > maxWidth:
		return fmt.Errorf("a draw has %d values, and the limit is %d", width, maxWidth)
	case r.BlockDraws < 1 || r.BlockDraws > mostBlockDraws(layout):
		return fmt.Errorf("a chunk has %d draws, and the limit is %d", r.BlockDraws, mostBlockDraws(layout))
	}
	if !arePlaces(r.Integers, len(r.Variables)) || !arePlaces(r.Derived, len(r.Variables)) {
		return errors.New("it lists variables that it lacks, or out of order")
	}
	for _, v := range append(r.priorVariables(), r.Variables...) {
		if err := v.check(); err != nil {
			return err
		}
	}
	return nil
}

func arePlaces(places []int, count int) bool {
	least := 0
	for _, at := range places {
		if at < least || at >= count {
			return false
		}
		least = at + 1
	}
	return true
}

func (r layoutRecord) priorVariables() []variableRecord {
	variables := make([]variableRecord, len(r.Priors))
	for k, p := range r.Priors {
		variables[k].Name = p.Name
	}
	return variables
}

func newSchema(group string, r layoutRecord, how naming) (*schema, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	s := &schema{layoutRecord: r, bandSeries: max(1, bandValues/r.BlockDraws)}
	names := datasetNames(group)
	s.values = s.add(s.valueNodes(names[0], names[3], how), nil)
	s.width = totalSize(s.values)
	for _, at := range r.Integers {
		s.values[at].kind = zarr.Int // as large as a float
		s.integers = append(s.integers, s.values[at])
	}
	if len(r.Priors) > 0 {
		s.priors = s.add(s.addDataset(names[1], r.priorVariables(), how), nil)
	}
	if r.HasStats {
		s.stats = s.add(s.addDataset(names[2], statVariables(), how), statKinds[:])
	}
	return s, nil
}

// datasetNames returns the Zarr groups of a group's values, log priors, statistics and derived values.
func datasetNames(group string) [4]string {
	if group == Posterior {
		return [4]string{group, logPriorGroup, statsGroup, derivedPrefix + group}
	}
	return [4]string{group, logPriorGroup + "_" + group, statsGroup + "_" + group, derivedPrefix + group}
}

func (s *schema) addDataset(name string, variables []variableRecord, how naming) []node {
	d := newDataset(name, variables, how)
	s.datasets = append(s.datasets, d)
	return d.nodes
}

// valueNodes shares the variables between two Zarr groups, and returns them in their own order.
func (s *schema) valueNodes(group, derivedGroup string, how naming) []node {
	var own, derived []variableRecord
	for at, v := range s.Variables {
		if _, found := slices.BinarySearch(s.Derived, at); found {
			derived = append(derived, v)
		} else {
			own = append(own, v)
		}
	}
	nodes := slices.Clone(s.addDataset(group, own, how))
	if len(derived) > 0 {
		for k, n := range s.addDataset(derivedGroup, derived, how) {
			nodes = slices.Insert(nodes, s.Derived[k], n)
		}
	}
	return nodes
}

func (s *schema) add(nodes []node, kinds []zarr.Type) []*array {
	first := len(s.arrays)
	for i, n := range nodes {
		v := n.variable()
		a := &array{node: n, kind: zarr.Float, size: v.Size(), offset: s.blockBytes, firstBand: s.blockBands, order: sync.OnceValue(func() []int { return draws.ColumnMajor(v) })}
		if kinds != nil {
			a.kind = kinds[i]
		}
		s.arrays = append(s.arrays, a)
		s.blockBytes += s.chunkBytes(a)
		s.blockBands += (a.size + s.bandSeries - 1) / s.bandSeries
	}
	return s.arrays[first:len(s.arrays):len(s.arrays)]
}

func (s *schema) seriesBytes(a *array) int { return s.BlockDraws * a.kind.Size() }

func (s *schema) chunkBytes(a *array) int { return a.size * s.seriesBytes(a) }

// chunk returns an array's part of a block.
func (s *schema) chunk(a *array, block []byte) []byte { return block[a.offset:][:s.chunkBytes(a)] }

func (s *schema) blocks(draws int) int { return (draws + s.BlockDraws - 1) / s.BlockDraws }

// drawsIn returns how many of a chain's draws are in a block.
func (s *schema) drawsIn(block, draws int) int { return min(s.BlockDraws, draws-block*s.BlockDraws) }

// eachBand gives the checksum of each of the whole bands in content. It covers
// only the first draws of each series. So it still holds once the chunk has been
// replaced by one with more draws, whether or not those were ever committed.
func (s *schema) eachBand(a *array, content []byte, draws int, visit func(sum uint32)) {
	length, used := s.seriesBytes(a), draws*a.kind.Size()
	for len(content) > 0 {
		band := content[:min(len(content), s.bandSeries*length)]
		content = content[len(band):]
		if used == length {
			visit(checksum(band))
			continue
		}
		var sum uint32
		for ; len(band) > 0; band = band[length:] {
			sum = crc32.Update(sum, castagnoli, band[:used])
		}
		visit(sum)
	}
}

func (a *array) chunkName(chain, block int) string {
	return a.folder + "/" + zarr.ChunkName(2+len(a.Dims), chain, block)
}
