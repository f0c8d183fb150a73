package store

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/durable"
	"github.com/kurumi-mcmc/kurumi/internal/zarr"
)

// metadata holds Zarr's own files, by their paths in the store. They are for
// other programs, and follow from the store's records.
type metadata map[string]json.RawMessage

// nameAttribute has the true name of a variable whose folder has another.
const nameAttribute = "long_name"

func (m metadata) addGroup(prefix string, attributes map[string]any) {
	m[prefix+zarr.GroupFile] = marshal(map[string]int{"zarr_format": 2})
	m[prefix+zarr.AttributesFile] = marshal(attributes)
}

func (m metadata) addArray(folder string, a zarr.Array, attributes map[string]any) {
	m[folder+"/"+zarr.ArrayFile], m[folder+"/"+zarr.AttributesFile] = marshal(a), marshal(attributes)
}

func (m metadata) addAxis(d *dataset, key string, kind zarr.Type, size, chunk int) {
	m.addArray(d.name+"/"+key, zarr.NewArray(kind, []int{size}, []int{chunk}), map[string]any{zarr.DimensionsAttribute: []string{key}})
}

func datasetAttributes() map[string]any { return map[string]any{"inference_library": "kurumi"} }

func (m metadata) addDataset(d *dataset) {
	m.addGroup(d.name+"/", datasetAttributes())
	for _, a := range d.axes {
		if len(a.Labels) > 0 {
			m.addAxis(d, a.key, zarr.Text, a.Size, a.Size)
		}
	}
}

func (m metadata) addNode(n node, a zarr.Array, leading ...string) {
	attributes := map[string]any{zarr.DimensionsAttribute: append(append([]string{}, leading...), n.axes...)}
	if path.Base(n.folder) != n.Name {
		attributes[nameAttribute] = n.Name
	}
	m.addArray(n.folder, a, attributes)
}

func (m metadata) files() []durable.File {
	var files []durable.File
	for _, name := range slices.Sorted(maps.Keys(m)) {
		files = append(files, durable.File{Path: name, Content: m[name]})
	}
	return files
}

func (m metadata) consolidated() []byte {
	return marshal(map[string]any{"zarr_consolidated_format": 1, "metadata": m})
}

// metadata describes the store itself and its data.
func (r *root) metadata() metadata {
	m, attributes := metadata{}, map[string]any{}
	for key, value := range r.Attributes {
		attributes[key] = value
	}
	attributes["kurumi_format_version"] = Version
	m.addGroup("", attributes)
	for group, records := range map[string][]dataRecord{observedGroup: r.Observed, constantGroup: r.Constant} {
		if len(records) == 0 {
			continue
		}
		d := r.dataset(group, records)
		m.addDataset(d)
		for i, n := range d.nodes {
			m.addNode(n, zarr.NewArray(records[i].kind(), n.shape(), n.shape()))
		}
	}
	return m
}

// metadata describes the first draws of every chain.
func (g *Group) metadata(draws int) metadata {
	m, s := metadata{}, g.schema
	for _, d := range s.datasets {
		m.addDataset(d)
		m.addAxis(d, "chain", zarr.Int, s.Chains, s.Chains)
		m.addAxis(d, "draw", zarr.Int, draws, s.countingChunk())
	}
	for _, a := range s.arrays {
		array := zarr.NewArray(a.kind, append([]int{s.Chains, draws}, a.shape()...), append([]int{1, s.BlockDraws}, a.shape()...))
		array.Order = "F"
		m.addNode(a.node, array, "chain", "draw")
	}
	return m
}

// countingChunk is the length of a chunk of draw numbers.
func (s *schema) countingChunk() int { return max(s.BlockDraws, 512) }

// countingFile returns a chunk of the array 0, 1, 2, ...
func countingFile(folder string, chunk, length int) durable.File {
	numbers := make([]float64, length)
	for i := range numbers {
		numbers[i] = float64(chunk*length + i)
	}
	return durable.File{Path: folder + "/" + zarr.ChunkName(1, chunk), Content: zarr.Int.Encode(numbers)}
}

func (d *dataset) labelFiles() []durable.File {
	var files []durable.File
	for _, a := range d.axes {
		if len(a.Labels) > 0 {
			files = append(files, durable.File{Path: d.name + "/" + a.key + "/" + zarr.ChunkName(1), Content: zarr.EncodeText(a.Labels)})
		}
	}
	return files
}

// publish shows Zarr readers the draws that all chains have committed. They
// prefer the consolidated file, which changes every shape at once; the arrays'
// own files are brought up to date only if thorough is set. own, if not nil,
// is the group that is being written.
//
// Another writer may publish an older view just after this one. So each looks
// again after writing, and the last to write finds what is true.
func (r *root) publish(stage *durable.Stage, own *Group, thorough bool) error {
	const attempts = 8 // If the chains are still ahead by then, they will publish again.
	for range attempts {
		numbers, views, err := r.outdated(own, thorough)
		if err != nil || len(numbers)+len(views) == 0 {
			return err
		}
		if err := stage.Publish(numbers...); err != nil {
			return err
		}
		if err := stage.Publish(views...); err != nil {
			return err
		}
	}
	return nil
}

// outdated returns the chunks of draw numbers that are missing, and the metadata
// that is not as it should be.
func (r *root) outdated(own *Group, thorough bool) (numbers, views []durable.File, err error) {
	names, err := r.groups()
	if err != nil {
		return nil, nil, err
	}
	all := r.metadata()
	for _, name := range names {
		g, err := r.reopen(name, own)
		if err != nil && own != nil && name == own.name {
			return nil, nil, err
		} else if err != nil {
			continue // A damaged group is not shown, and is no reason to stop writing another.
		}
		draws := slices.Min(g.Lengths())
		m := g.metadata(draws)
		maps.Copy(all, m)
		numbers = append(numbers, g.missingNumbers(draws)...)
		if thorough && name == own.name {
			views = m.files()
		}
	}
	views = append(views, durable.File{Path: zarr.ConsolidatedFile, Content: all.consolidated()})
	for i := range views {
		views[i].Path = r.file(views[i].Path)
	}
	return numbers, slices.DeleteFunc(views, func(f durable.File) bool {
		content, err := durable.Read(f.Path, int64(len(f.Content)))
		return err == nil && bytes.Equal(content, f.Content)
	}), nil
}

func (r *root) reopen(name string, own *Group) (*Group, error) {
	if own != nil && own.name == name {
		return r.readChains(name, own.schema)
	}
	return r.openGroup(name)
}

func (g *Group) missingNumbers(draws int) []durable.File {
	var files []durable.File
	length := g.schema.countingChunk()
	for _, d := range g.schema.datasets {
		folder := g.root.file(d.name + "/draw")
		for chunk := 0; chunk*length < draws; chunk++ {
			if _, err := os.Stat(folder + "/" + zarr.ChunkName(1, chunk)); err != nil {
				files = append(files, countingFile(folder, chunk, length))
			}
		}
	}
	return files
}
