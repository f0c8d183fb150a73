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
		files = w.blockFiles(draws)
	}
	if c != nil {
		files = append(files, w.manifestFile(draws, c))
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

// blockFiles returns the chunks of the spare block, which holds the last of so many draws.
func (w *Writer) blockFiles(draws int) (files []durable.File) {
	s := w.group.schema
	block := s.blocks(draws) - 1
	w.checksums = w.checksums[:4*block*s.blockBands]
	for _, a := range s.arrays {
		if chunk := s.chunk(a, w.spare); len(chunk) > 0 {
			s.eachBand(a, chunk, s.drawsIn(block, draws), func(sum uint32) {
				w.checksums = binary.LittleEndian.AppendUint32(w.checksums, sum)
			})
			files = append(files, durable.File{Path: w.group.root.file(a.chunkName(w.chain, block)), Content: chunk})
		}
	}
	return files
}

func (w *Writer) manifestFile(draws int, c *Checkpoint) durable.File {
	m := manifest{
		Draws: draws, Wanted: c.Wanted, Work: workRecord(c.Work),
		Checksums: w.checksums, Note: c.Note, StateChecksum: checksum(c.State),
	}
	name := manifestFile(w.chain)
	return durable.File{Path: w.group.root.record(w.group.name, name), Content: slices.Concat(seal(name, m), c.State)}
}
