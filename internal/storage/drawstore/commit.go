package drawstore

import (
	"encoding/binary"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
)

// start hands the new draws, and any checkpoint, to the background.
func (w *Writer) start(c *Checkpoint) error {
	if !w.canQueue() {
		if err := w.Wait(); err != nil {
			return err
		}
	}
	s, draws, fresh := w.group.schema, w.draws, w.draws > w.handed
	if fresh && draws%s.BlockDraws == 0 {
		w.block, w.spare = w.spare, w.block
	} else if fresh {
		if w.spare == nil {
			w.spare = s.newBlock()
		}
		s.copyDraws(w.spare, w.block, draws%s.BlockDraws)
	}
	earlier, done := w.done, make(chan struct{})
	w.done, w.handed, w.committing = done, draws, c != nil
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		if w.err == nil {
			w.err = prefixed(w.write(draws, fresh, c))
		}
	}()
	return nil
}

// write syncs the chunks and any manifest together. Only a commit installs them,
// the manifest last.
func (w *Writer) write(draws int, fresh bool, c *Checkpoint) error {
	var files []durable.File
	if fresh {
		files = w.group.schema.blockFiles(w.spare, w.chain, draws, &w.checksums)
	}
	if c != nil {
		files = append(files, w.group.manifestFile(w.chain, c.manifest(draws, w.checksums), c.State))
	}
	for i := range files {
		files[i].Path = w.group.root.file(files[i].Path)
	}
	pending, err := w.stage.Prepare(files...)
	if w.pending = append(w.pending, pending...); err != nil || c == nil {
		return err
	}
	chunks := len(w.pending) - 1
	if err := w.stage.Install(w.pending[:chunks]...); err != nil {
		return err
	}
	if err := w.stage.Install(w.pending[chunks]); err != nil {
		return err
	}
	before := w.committed
	w.pending, w.committed = nil, draws
	if c.Final {
		return nil
	}
	return w.show(before)
}

// show publishes a commit, if it has added to the draws that all chains have.
func (w *Writer) show(before int) error {
	g := w.group
	for c := range g.chains {
		// Later chains are the likeliest to be behind.
		if m, err := g.readManifest(len(g.chains)-1-c, nil); err != nil || m.Draws <= before {
			return err
		}
	}
	return g.root.publish(w.stage, g, false)
}

// blockFiles returns the chunks of a block that holds the last of so many draws of a chain,
// and puts their checksums after those of the earlier blocks.
func (s *schema) blockFiles(content []byte, chain, draws int, checksums *[]byte) (files []durable.File) {
	block := s.blocks(draws) - 1
	*checksums = (*checksums)[:4*block*s.blockBands]
	for _, a := range s.arrays {
		if chunk := s.chunk(a, content); len(chunk) > 0 {
			s.eachBand(a, chunk, s.drawsIn(block, draws), func(sum uint32) {
				*checksums = binary.LittleEndian.AppendUint32(*checksums, sum)
			})
			files = append(files, durable.File{Path: a.chunkName(chain, block), Content: chunk})
		}
	}
	return files
}

func (c *Checkpoint) manifest(draws int, checksums []byte) manifest {
	return manifest{
		Draws: draws, Wanted: c.Wanted, Work: workRecord(c.Work),
		Checksums: checksums, Note: c.Note, StateChecksum: checksum(c.State),
	}
}

func (g *Group) manifestFile(chain int, m manifest, state []byte) durable.File {
	name := manifestFile(chain)
	return durable.File{Path: g.records() + "/" + name, Content: slices.Concat(seal(name, m), state)}
}

// records returns the folder of the group's records, within the store.
func (g *Group) records() string { return recordsFolder + "/" + g.name }
