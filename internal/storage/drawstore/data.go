package drawstore

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Observed reads the responses that the model was fitted to.
func (s *Store) Observed() ([]trace.Data, error) {
	if s == nil || s.root == nil {
		return nil, errNotOpen
	}
	return s.root.readData(observedGroup, s.root.Observed)
}

// Constant reads the model's other data.
func (s *Store) Constant() ([]trace.Data, error) {
	if s == nil || s.root == nil {
		return nil, errNotOpen
	}
	return s.root.readData(constantGroup, s.root.Constant)
}

func (r dataRecord) kind() zarr.Type {
	if r.Integer {
		return zarr.Int
	}
	return zarr.Float
}

func (r *root) dataset(group string, records []dataRecord) *dataset {
	variables := make([]variableRecord, len(records))
	for i, record := range records {
		variables[i] = record.variableRecord
	}
	return newDataset(group, variables, r.naming)
}

func (h *header) check() error {
	for _, record := range slices.Concat(h.Observed, h.Constant) {
		if _, err := (trace.Layout{Chains: 1, Variables: []trace.Variable{record.variable()}}).Width(); err != nil {
			return err
		}
		if err := record.check(); err != nil {
			return err
		}
	}
	return nil
}

// addData fills in the header's records of a group, and returns its chunks.
func (r *root) addData(group string, records *[]dataRecord, data []trace.Data) ([]durable.File, error) {
	for _, d := range data {
		*records = append(*records, dataRecord{variableRecord: recordOf(trace.Variable{Name: d.Name, Dims: d.Dims}), Integer: d.Integer})
	}
	if err := r.check(); err != nil {
		return nil, err
	}
	set := r.dataset(group, *records)
	files := set.labelFiles()
	for i, d := range data {
		record := &(*records)[i]
		if size := record.variable().Size(); len(d.Values) != size {
			return nil, fmt.Errorf("the data %q has %d values, but its dimensions make %d", d.Name, len(d.Values), size)
		}
		for at, v := range d.Values {
			if d.Integer && !draws.IsInteger(v) {
				return nil, fmt.Errorf("the data %q is marked Integer, but value %d is %v", d.Name, at, v)
			}
		}
		if chunk := record.kind().Encode(d.Values); len(chunk) > 0 {
			record.Checksum = checksum(chunk)
			files = append(files, durable.File{Path: set.nodes[i].onlyChunk(), Content: chunk})
		}
	}
	return files, nil
}

func (n node) onlyChunk() string { return n.folder + "/" + zarr.ChunkName(len(n.Dims)) }

func (r *root) readData(group string, records []dataRecord) ([]trace.Data, error) {
	var data []trace.Data
	for i, n := range r.dataset(group, records).nodes {
		v := n.variable()
		values, err := readWhole(r.file(n.onlyChunk()), records[i], v.Size())
		if err != nil {
			return nil, prefixed(err)
		}
		data = append(data, trace.Data{Name: v.Name, Dims: v.Dims, Values: values, Integer: records[i].Integer})
	}
	return data, nil
}

func readWhole(path string, record dataRecord, size int) ([]float64, error) {
	if size == 0 {
		return nil, nil
	}
	f, err := openChunk(path, 8*int64(size))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if err := fitsMemory(path, 16*float64(size)); err != nil {
		return nil, err
	}
	chunk, values := make([]byte, 8*size), make([]float64, size)
	if _, err := f.ReadAt(chunk, 0); err != nil {
		return nil, err
	}
	if checksum(chunk) != record.Checksum {
		return nil, altered(path)
	}
	record.kind().Decode(values, chunk)
	return values, nil
}

func fitsMemory(what string, bytes float64) error {
	if err := memory.Check(bytes); err != nil {
		return fmt.Errorf("cannot read %s: %w", what, err)
	}
	return nil
}
