package drawstore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
)

// naming says how names become those of folders.
type naming struct {
	// FoldCase is set if the store was made where "a" and "A" are one file.
	FoldCase bool `json:"fold_case"`
	// PlainNames is set if names keep the characters that Windows refuses.
	PlainNames bool `json:"plain_names,omitempty"`
}

func (n naming) escape(name string) string {
	if n.PlainNames {
		return zarr.EscapeLeast(name)
	}
	return zarr.Escape(name)
}

// node is a variable as Zarr readers see it.
type node struct {
	variableRecord
	folder string   // within the store, with slashes
	axes   []string // the names of its dimensions
}

func (n node) shape() []int {
	shape := make([]int, len(n.Dims))
	for k, d := range n.Dims {
		shape[k] = d.Size
	}
	return shape
}

// axis is a dimension as Zarr readers see it.
type axis struct {
	dimRecord
	key string
}

// dataset is one Zarr group. xarray gives its variables and dimensions one
// namespace, in which each needs a name that is safe for a folder.
type dataset struct {
	name  string
	nodes []node
	axes  []axis

	naming
	taken  map[string]int   // how often each name was asked for
	byName map[string][]int // places in axes, by the dimension's own name
}

func newDataset(name string, variables []variableRecord, how naming) *dataset {
	d := &dataset{name: name, naming: how, taken: map[string]int{"chain": 1, "draw": 1}, byName: map[string][]int{}}
	for _, v := range variables {
		d.nodes = append(d.nodes, node{variableRecord: v, folder: name + "/" + d.claim(v.Name)})
	}
	for i := range d.nodes {
		n := &d.nodes[i]
		for k, dim := range n.Dims {
			if dim.Name == "" {
				dim.Name = n.Name + "_dim_" + strconv.Itoa(k)
			}
			n.axes = append(n.axes, d.axis(dim, n.axes))
		}
	}
	return d
}

// claim returns the name, escaped, with "_2", "_3" and so on after a repeat.
func (d *dataset) claim(name string) string {
	escaped := d.escape(name)
	key := escaped
	for d.taken[d.folded(key)] > 0 {
		d.taken[d.folded(escaped)]++
		key = escaped + "_" + strconv.Itoa(d.taken[d.folded(escaped)])
	}
	d.taken[d.folded(key)] = 1
	return key
}

func (d *dataset) folded(key string) string {
	if d.FoldCase {
		return strings.ToLower(key)
	}
	return key
}

// axis shares a dimension between variables, but never uses one twice in a
// variable, which xarray cannot index.
func (d *dataset) axis(dim dimRecord, used []string) string {
	for _, at := range d.byName[dim.Name] {
		if a := d.axes[at]; a.Size == dim.Size && slices.Equal(a.Labels, dim.Labels) && !slices.Contains(used, a.key) {
			return a.key
		}
	}
	d.byName[dim.Name] = append(d.byName[dim.Name], len(d.axes))
	d.axes = append(d.axes, axis{dim, d.claim(dim.Name)})
	return d.axes[len(d.axes)-1].key
}
