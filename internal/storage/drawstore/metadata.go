package drawstore

import (
	"encoding/json"
	"maps"
	"path"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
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
	// Each part is copied as it is, since another program's may not be strict JSON.
	text := []byte(`{"metadata":{`)
	for i, f := range m.files() {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, marshal(f.Path)...), ':'), f.Content...)
	}
	return append(text, `},"zarr_consolidated_format":1}`...)
}

// metadata describes the store itself and its data.
func (r *root) metadata() metadata {
	m, attributes := metadata{}, map[string]any{}
	for key, value := range r.Attributes {
		attributes[key] = value
	}
	attributes["kurumi_format_version"] = versionOf(r.header)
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
