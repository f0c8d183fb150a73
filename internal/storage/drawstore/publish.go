package drawstore

import (
	"encoding/json"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
)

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
		u, err := r.outdated(own, thorough)
		if err != nil || len(u.numbers)+len(u.views) == 0 {
			return err
		}
		if err := durable.Settle(u.sources...); err != nil {
			return err
		}
		if err := stage.Publish(u.numbers...); err != nil {
			return err
		}
		if err := stage.Publish(u.views...); err != nil {
			return err
		}
	}
	return nil
}

// An update brings Zarr's files up to date. Each part must be on disk before the next.
type update struct {
	sources []string       // folders with the manifests and draw numbers that the views rely on
	numbers []durable.File // chunks of draw numbers that are missing
	views   []durable.File // metadata that is not as it should be
}

func (r *root) outdated(own *Group, thorough bool) (u update, err error) {
	names, err := r.groups()
	if err != nil {
		return u, err
	}
	all := r.metadata()
	for _, name := range names {
		g, err := r.reopen(name, own)
		if err != nil && own != nil && name == own.name {
			return u, err
		} else if err != nil {
			continue // A damaged group is not shown, and is no reason to stop writing another.
		}
		draws := slices.Min(g.Lengths())
		m := g.metadata(draws)
		maps.Copy(all, m)
		u.addSources(g, draws)
		if thorough && name == own.name {
			u.views = slices.DeleteFunc(m.files(), func(f durable.File) bool { return path.Base(f.Path) != zarr.ArrayFile })
		}
	}
	r.addForeign(all, "")
	u.views = append(u.views, durable.File{Path: zarr.ConsolidatedFile, Content: all.consolidated()})
	for i := range u.views {
		u.views[i].Path = r.file(u.views[i].Path)
	}
	u.views = slices.DeleteFunc(u.views, func(f durable.File) bool { return holds(f.Path, f.Content) })
	return u, nil
}

func (r *root) reopen(name string, own *Group) (*Group, error) {
	if own != nil && own.name == name {
		return r.readChains(name, own.schema)
	}
	return r.openGroup(name)
}

// addSources adds what a view of a group's first draws needs.
func (u *update) addSources(g *Group, draws int) {
	if draws > 0 {
		u.sources = append(u.sources, g.root.record(g.name))
	}
	length := g.schema.countingChunk()
	for _, d := range g.schema.datasets {
		folder := g.root.file(d.name + "/draw")
		if draws > length { // The first chunk is made with the group.
			u.sources = append(u.sources, folder)
		}
		for chunk := 0; chunk*length < draws; chunk++ {
			if !exists(folder + "/" + zarr.ChunkName(1, chunk)) {
				u.numbers = append(u.numbers, countingFile(folder, chunk, length))
			}
		}
	}
}

// addForeign adds the groups and arrays that other programs have put in a group,
// whose prefix is empty or ends in a slash. What cannot be read is not shown.
func (r *root) addForeign(m metadata, prefix string) {
	entries, _ := os.ReadDir(r.file(prefix))
	for _, entry := range entries {
		folder := prefix + entry.Name()
		if !entry.IsDir() || folder == recordsFolder || m[folder+"/"+zarr.GroupFile] != nil || prefix == "" && !r.isForeign(folder) {
			continue
		}
		add := func(file string) bool {
			content, err := durable.Read(r.file(folder+"/"+file), zarr.MaxMetadataBytes)
			if err != nil || !json.Valid(zarr.StrictJSON(content)) {
				return false
			}
			m[folder+"/"+file] = content
			return true
		}
		if add(zarr.GroupFile) {
			add(zarr.AttributesFile)
			r.addForeign(m, folder+"/")
		} else if add(zarr.ArrayFile) {
			add(zarr.AttributesFile)
		}
	}
}
