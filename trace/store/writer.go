package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/durable"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Checkpoint is what a chain commits together with its draws.
type Checkpoint struct {
	// Wanted is the number of draws that every chain needs for the group to be complete.
	Wanted int
	Work   trace.Work
	// Note is a few bytes for other chains and readers to see.
	Note []byte
	// State is all that the chain needs to go on. It is read only when asked for.
	State []byte
}

func (m *manifest) checkpoint(state []byte) Checkpoint {
	return Checkpoint{Wanted: m.Wanted, Work: trace.Work(m.Work), Note: m.Note, State: state}
}

// Checkpoint reads a chain's latest checkpoint, and leaves its writer alone.
func (g *Group) Checkpoint(chain int) (Checkpoint, error) {
	if err := g.checkChain(chain); err != nil {
		return Checkpoint{}, err
	}
	var state []byte
	m, err := g.readManifest(chain, &state)
	if err != nil {
		return Checkpoint{}, prefixed(err)
	}
	return m.checkpoint(state), nil
}

// Writer adds draws to one chain. It is for one goroutine at a time.
//
// It writes in the background, and holds at most two blocks of 8 MiB, or two
// draws if those are larger. A failed write is returned by a later call, and by
// every call after that; the store keeps the last commit that succeeded.
type Writer struct {
	group   *Group
	chain   int
	stage   *durable.Stage
	resumed Checkpoint

	draws  int
	block  []byte // the one being filled
	handed int    // draws handed to the background

	// These belong to the background until done is closed.
	done      chan struct{}
	spare     []byte
	checksums []byte
	err       error
}

var errClosed = errors.New("store: the writer is not open")

// Writer takes over a chain at its last commit. From then on any earlier writer,
// in any process, can change nothing and gets [ErrTakenOver].
func (g *Group) Writer(chain int) (*Writer, error) {
	if err := g.checkChain(chain); err != nil {
		return nil, err
	}
	if err := g.checkCurrent(); err != nil {
		return nil, prefixed(err)
	}
	stage, err := durable.TakeOver(g.root.record(g.name), ".writing-"+manifestFile(chain)+"-")
	if err != nil {
		return nil, prefixed(err)
	}
	w := &Writer{group: g, chain: chain, stage: stage}
	if err := w.resume(); err != nil {
		return nil, prefixed(errors.Join(err, stage.Close()))
	}
	return w, nil
}

// checkCurrent makes sure that the group has not been replaced since it was opened.
func (g *Group) checkCurrent() error {
	records := map[string]any{g.root.record(headerFile): g.root.header, g.root.record(g.name, layoutFile): g.schema.layoutRecord}
	for path, record := range records {
		content, err := durable.Read(path, maxRecordBytes)
		if err != nil {
			return needed(path, err)
		}
		if !bytes.Equal(content, seal(filepath.Base(path), record)) {
			return fmt.Errorf("%s has changed since it was opened", path)
		}
	}
	return nil
}

func (w *Writer) resume() error {
	var state []byte
	m, err := w.group.readManifest(w.chain, &state)
	if err != nil {
		return err
	}
	w.resumed = m.checkpoint(state)
	w.draws, w.handed, w.checksums = m.Draws, m.Draws, m.Checksums
	s := w.group.schema
	if m.Draws%s.BlockDraws == 0 {
		return nil
	}
	w.block = make([]byte, s.blockBytes)
	return w.group.readBlock(w.block, s.arrays, &m, w.chain, m.Draws/s.BlockDraws)
}

// Resumed returns the checkpoint at which the writer took over.
func (w *Writer) Resumed() Checkpoint { return w.resumed }

// Len returns the number of draws in the chain, committed or not.
func (w *Writer) Len() int { return w.draws }

// Append adds a draw, as [trace.ChainRecorder.Append] does. Readers see it, and
// a crash spares it, once it is committed.
func (w *Writer) Append(values, logPriors []float64, stats trace.Stats) error {
	if w == nil || w.stage == nil {
		return errClosed
	}
	s := w.group.schema
	if width := totalSize(s.values); len(values) != width || len(logPriors) != len(s.priors) {
		return fmt.Errorf("store: draw %d has %d values and %d log priors; want %d and %d",
			w.draws, len(values), len(logPriors), width, len(s.priors))
	}
	if w.done == nil && w.err != nil {
		return w.err
	}
	if w.block == nil {
		w.block = make([]byte, s.blockBytes)
	}
	i, step := w.draws%s.BlockDraws, 8*s.BlockDraws
	at := 8 * i
	put := func(v float64) {
		binary.LittleEndian.PutUint64(w.block[at:], math.Float64bits(v))
		at += step
	}
	for _, a := range s.values {
		if len(a.Dims) < 2 {
			for _, v := range values[:a.size] {
				put(v)
			}
		} else {
			for _, element := range a.order() {
				put(values[element])
			}
		}
		values = values[a.size:]
	}
	for _, v := range logPriors {
		put(v)
	}
	row := statRowOf(&stats)
	for k, a := range s.stats {
		a.kind.Put(w.block[a.offset+i*a.kind.Size():], row[k])
	}
	if w.draws++; i+1 == s.BlockDraws {
		return w.start(nil)
	}
	return nil
}

// Commit makes the draws so far and the checkpoint permanent, all or nothing.
// It waits only for the write before it; [Writer.Wait] waits for this one. The
// checkpoint's slices must not change until then.
func (w *Writer) Commit(c Checkpoint) error {
	if w == nil || w.stage == nil {
		return errClosed
	}
	return w.start(&c)
}

// Busy reports whether a write is under way, so that a commit would have to wait.
func (w *Writer) Busy() bool {
	select {
	case <-w.done:
		return false
	default:
		return w.done != nil
	}
}

// Wait returns once everything that was committed is on disk, or has failed.
func (w *Writer) Wait() error {
	if w.done != nil {
		<-w.done
		w.done = nil
	}
	return w.err
}

// Close waits for the last commit and gives up the chain. Draws that were not
// committed are dropped.
func (w *Writer) Close() error {
	if w == nil || w.stage == nil {
		return errClosed
	}
	if w.Wait() == nil {
		w.err = prefixed(w.group.root.publish(w.stage, w.group, true))
	}
	err := cmp.Or(w.err, prefixed(w.stage.Close()))
	w.stage, w.block, w.spare = nil, nil, nil
	return err
}

// start hands the new draws, and any checkpoint, to the background.
func (w *Writer) start(c *Checkpoint) error {
	if err := w.Wait(); err != nil {
		return err
	}
	draws, fresh := w.draws, w.draws > w.handed
	if fresh && draws%w.group.schema.BlockDraws == 0 {
		w.block, w.spare = w.spare, w.block
		clear(w.block)
	} else if fresh {
		w.spare = append(w.spare[:0], w.block...)
	}
	done := make(chan struct{})
	w.done, w.handed = done, draws
	go func() {
		defer close(done)
		var err error
		if fresh {
			err = w.writeBlock(draws)
		}
		if err == nil && c != nil {
			err = w.writeManifest(draws, c)
		}
		w.err = prefixed(err)
	}()
	return nil
}

// writeBlock publishes the spare block, which holds the last of so many draws.
func (w *Writer) writeBlock(draws int) error {
	s := w.group.schema
	block := s.blocks(draws) - 1
	w.checksums = w.checksums[:4*block*s.blockBands]
	var files []durable.File
	for _, a := range s.arrays {
		if chunk := s.chunk(a, w.spare); len(chunk) > 0 {
			s.eachBand(a, chunk, s.drawsIn(block, draws), func(sum uint32) {
				w.checksums = binary.LittleEndian.AppendUint32(w.checksums, sum)
			})
			files = append(files, durable.File{Path: w.group.root.file(a.chunkName(w.chain, block)), Content: chunk})
		}
	}
	return w.stage.Publish(files...)
}

func (w *Writer) writeManifest(draws int, c *Checkpoint) error {
	g := w.group
	m := manifest{
		Draws: draws, Wanted: c.Wanted, Work: workRecord(c.Work),
		Checksums: w.checksums, Note: c.Note, StateChecksum: checksum(c.State),
	}
	name := manifestFile(w.chain)
	err := w.stage.Publish(durable.File{Path: g.root.record(g.name, name), Content: slices.Concat(seal(name, m), c.State)})
	if err != nil {
		return err
	}
	return g.root.publish(w.stage, g, false)
}
