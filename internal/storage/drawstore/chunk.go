package drawstore

import (
	"encoding/binary"
	"errors"
	"os"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
)

// openChunk opens a chunk that must have the given size.
func openChunk(path string, size int64) (*os.File, error) {
	f, found, err := durable.Open(path)
	if err != nil {
		return nil, needed("chunk "+path, err)
	}
	if found != size {
		return nil, errors.Join(damaged("chunk "+path, "has %d bytes, and should have %d", found, size), f.Close())
	}
	return f, nil
}

func altered(path string) error {
	return damaged("chunk "+path, "has been altered: it does not match its checksum")
}

// readSeries fills dst with a chunk's series from first on, which must be whole
// bands, and checks them against the chain's manifest.
func (g *Group) readSeries(dst []byte, a *array, m *manifest, chain, block, first int) error {
	if len(dst) == 0 {
		return nil
	}
	s, path := g.schema, g.root.file(a.chunkName(chain, block))
	f, err := openChunk(path, int64(s.chunkBytes(a)))
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.ReadAt(dst, int64(first*s.seriesBytes(a))); err != nil {
		return err
	}
	sums := m.Checksums[4*(block*s.blockBands+a.firstBand+first/s.bandSeries):]
	s.eachBand(a, dst, s.drawsIn(block, m.Draws), func(sum uint32) {
		if sum != binary.LittleEndian.Uint32(sums) {
			err = altered(path)
		}
		sums = sums[4:]
	})
	if err != nil && g.rewound(chain, m) {
		return ErrRewound
	}
	return err
}

// rewound reports whether a chain has gone back to warm-up since its manifest was read.
func (g *Group) rewound(chain int, then *manifest) bool {
	now, err := g.readManifest(chain, nil)
	return err == nil && now.Work.Restarts > then.Work.Restarts
}

// readBlock reads the chunks of some arrays into their places in a block.
func (g *Group) readBlock(dst []byte, arrays []*array, m *manifest, chain, block int) error {
	for _, a := range arrays {
		if err := g.readSeries(g.schema.chunk(a, dst), a, m, chain, block, 0); err != nil {
			return err
		}
	}
	return nil
}

// Verify reads every checkpoint and draw, and returns an error that names the first damaged file.
func (g *Group) Verify() error {
	for chain := range g.NumChains() {
		if _, err := g.Checkpoint(chain); err != nil {
			return err
		}
	}
	if g == nil || g.schema == nil {
		return errNotOpen
	}
	var content []byte
	for c := range g.chains {
		for block := range g.schema.blocks(g.chains[c].Draws) {
			if content == nil {
				content = make([]byte, g.schema.blockBytes)
			}
			if err := g.readBlock(content, g.schema.arrays, &g.chains[c], c, block); err != nil {
				return prefixed(err)
			}
		}
	}
	return nil
}
