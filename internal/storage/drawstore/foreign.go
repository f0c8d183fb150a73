package drawstore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// foreign is a group of draws in a Zarr folder that another program wrote.
type foreign struct {
	path, group   string
	decompressors []zarr.Decompressor
	names         []string
	arrays        []*zarr.Reader
}

// openForeign refuses arrays that Kurumi wrote, whose own files may count other
// draws than were committed. A program that copies a store copies its attributes
// too, so Kurumi's files are known by their exact text.
func openForeign(path, group string, decompressors ...zarr.Decompressor) (*foreign, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	lost := damaged(filepath.Join(path, recordsFolder), "is missing or empty, and without it Kurumi's draws cannot be checked")
	if exists(filepath.Join(path, Posterior)) && !(&root{path: path}).isForeign(Posterior) {
		return nil, lost
	}
	entries, _ := os.ReadDir(filepath.Join(path, group)) // With none, it is no trace.
	f := &foreign{path: path, group: group, decompressors: decompressors}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		r, err := f.open(f.group, entry.Name())
		if err != nil {
			return nil, err
		}
		if r.Lead("chain", "draw") {
			if holds(filepath.Join(path, group, entry.Name(), zarr.ArrayFile), marshal(r.Array)) {
				return nil, lost
			}
			f.names, f.arrays = append(f.names, entry.Name()), append(f.arrays, r)
		}
	}
	if len(f.arrays) == 0 && group != Posterior {
		return nil, fmt.Errorf("%s has no group %q with draws%.0w", path, group, fs.ErrNotExist)
	} else if len(f.arrays) == 0 {
		return nil, fmt.Errorf("%s is not a trace: it has no posterior group with draws", path)
	}
	return f, nil
}

func (f *foreign) open(group, name string) (*zarr.Reader, error) {
	r, err := zarr.Open(filepath.Join(f.path, group, name), f.decompressors...)
	switch codec, unknown := errors.AsType[zarr.CodecError](err); {
	case codec.Name == "zstd":
		return nil, fmt.Errorf("%w here; Load in package trace/arviz reads it", err)
	case unknown:
		return nil, fmt.Errorf("%w; save it with the defaults of ArviZ 1.x, or with zlib, gzip or no compressor", err)
	}
	return r, err
}

func loadForeign(path, group string, decompressors []zarr.Decompressor) (*trace.Trace, error) {
	f, err := openForeign(path, group, decompressors...)
	if err != nil {
		return nil, err
	}
	layout, err := f.layout()
	if err != nil {
		return nil, err
	}
	recorder, err := trace.NewRecorder(layout)
	if err != nil {
		return nil, err
	}
	values := make([][]float64, len(f.arrays))
	for k, r := range f.arrays {
		if values[k], err = r.Numbers(); err != nil {
			return nil, err
		}
	}
	stats, err := f.stats(layout)
	if err != nil {
		return nil, err
	}
	var row []float64
	for i := range layout.Chains * layout.Draws {
		row = row[:0]
		for k, v := range layout.Variables {
			row = append(row, values[k][i*v.Size():][:v.Size()]...)
		}
		var stat statRow
		for k, column := range stats {
			if column != nil {
				stat[k] = column[i]
			} else if statKinds[k] == zarr.Float {
				stat[k] = math.NaN()
			}
		}
		if err := recorder.Chain(i/layout.Draws).Append(row, nil, stat.stats()); err != nil {
			return nil, err
		}
	}
	return recorder.Trace(), nil
}

func (f *foreign) layout() (trace.Layout, error) {
	path, size := f.path, f.arrays[0].Sizes()[:2]
	layout := trace.Layout{Chains: size[0], Draws: size[1], HasStats: f.statName(divergingStat) != "" || f.statName(maxDepthStat) != ""}
	for k, r := range f.arrays {
		if !slices.Equal(r.Sizes()[:2], size) {
			return layout, fmt.Errorf("%s: %q has %v chains and draws, but %q has %v", path, f.names[k], r.Sizes()[:2], f.names[0], size)
		}
		v := trace.Variable{Name: f.names[k]}
		for axis, name := range r.Dimensions[2:] {
			labels, err := f.labels(name)
			if err != nil {
				return layout, err
			}
			v.Dims = append(v.Dims, trace.Dim{Name: name, Size: r.Sizes()[2+axis], Labels: labels})
		}
		layout.Variables = append(layout.Variables, v)
	}
	return layout, fitsMemory(path, 2*float64(layout.DrawBytes())*float64(layout.Chains)*float64(layout.Draws))
}

// labels returns nil for a dimension that merely counts from 0, or whose labels repeat.
func (f *foreign) labels(dimension string) ([]string, error) {
	if dimension == "" || !filepath.IsLocal(dimension) || !exists(filepath.Join(f.path, f.group, dimension)) {
		return nil, nil
	}
	r, err := f.open(f.group, dimension)
	if err != nil {
		return nil, err
	}
	labels, err := r.Labels()
	if err != nil || len(slices.Compact(slices.Sorted(slices.Values(labels)))) < len(labels) {
		return nil, err
	}
	for i, label := range labels {
		if label != strconv.Itoa(i) {
			return labels, nil
		}
	}
	return nil, nil
}

// nutpieStats has nutpie's names for statistics, where they are not ArviZ's.
var nutpieStats = map[string]string{
	"lp": "logp", "acceptance_rate": "mean_tree_accept", "tree_depth": "depth", "reached_max_treedepth": "maxdepth_reached",
}

// statName returns the name under which the store has statNames[k], or "".
func (f *foreign) statName(k int) string {
	for _, name := range []string{statNames[k], nutpieStats[statNames[k]]} {
		if name != "" && f.group == Posterior && exists(filepath.Join(f.path, statsGroup, name)) {
			return name
		}
	}
	return ""
}

// stats returns a column for each of statNames, or nil where there is none.
func (f *foreign) stats(layout trace.Layout) ([][]float64, error) {
	stats := make([][]float64, len(statNames))
	for k := range statNames {
		name := f.statName(k)
		if name == "" {
			continue
		}
		folder := filepath.Join(f.path, statsGroup, name)
		r, err := f.open(statsGroup, name)
		if err != nil {
			return nil, err
		}
		r.Lead("chain", "draw") // Without those names it is taken as it lies.
		if !slices.Equal(r.Sizes(), []int{layout.Chains, layout.Draws}) {
			return nil, fmt.Errorf("%s has the shape %v, but there are %d chains of %d draws", folder, r.Sizes(), layout.Chains, layout.Draws)
		}
		if stats[k], err = r.Numbers(); err != nil {
			return nil, err
		}
	}
	return stats, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// holds reports whether a file can be read, and has just this content.
func holds(path string, content []byte) bool {
	found, err := durable.Read(path, int64(len(content)))
	return err == nil && bytes.Equal(found, content)
}
