package drawstore

import (
	"cmp"
	"io/fs"
	"maps"
	"os"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Contents returns what [Save] needs to make the store anew, with its checkpoints, data and groups.
func (s *Store) Contents() (posterior Resumable, options Options, err error) {
	if posterior, err = s.resumable(); err != nil {
		return posterior, options, err
	}
	options = Options{Attributes: s.Attributes(), BlockDraws: s.schema.BlockDraws, Groups: map[string]trace.Source{}, Files: map[string][]byte{}}
	observed, errObserved := s.Observed()
	constant, errConstant := s.Constant()
	entries, err := os.ReadDir(s.root.record())
	if err = cmp.Or(errObserved, errConstant, prefixed(err)); err != nil {
		return posterior, options, err
	}
	options.Observed, options.Constant = observed, constant
	for _, entry := range entries {
		switch name := entry.Name(); {
		case isAttachment(name):
			options.Files[name], err = s.File(name)
		case name != Posterior && checkGroupName(name) == nil:
			options.Groups[name], err = s.OpenGroup(name)
		}
		if err != nil {
			return posterior, options, err
		}
	}
	return posterior, options, nil
}

// resumable pairs the draws with their checkpoints. It fails if a chain has moved on since the group was opened.
func (g *Group) resumable() (Resumable, error) {
	r := Resumable{Source: g}
	for chain, then := range g.chains {
		var state []byte
		now, err := g.readManifest(chain, &state)
		if err != nil {
			return r, prefixed(err)
		}
		if now.Draws != then.Draws || now.Work != then.Work {
			return r, failure.Errorf("store", "%s is still being sampled into; try again when that has ended", g.root.path)
		}
		r.Checkpoints = append(r.Checkpoints, now.checkpoint(state))
	}
	return r, nil
}

// Replace makes the store anew in its own place, in one step. It refuses if that would lose
// a file that Kurumi did not write, or draws that were added meanwhile.
func (s *Store) Replace(posterior trace.Source, options Options) error {
	losesNothing := func() error {
		if name, err := s.root.firstForeign(); err != nil {
			return err
		} else if name != "" {
			return failure.Errorf("store", "%s holds %s, which Kurumi did not write and would lose; make a copy instead", s.root.path, name)
		}
		if err := s.checkCurrent(); err != nil {
			return err
		}
		_, err := s.resumable()
		return err
	}
	if err := losesNothing(); err != nil {
		return err
	}
	options.Overwrite = true
	_, err := create(s.root.path, contentsOf(posterior), options, losesNothing)
	return err
}

// firstForeign names a file or folder that Kurumi did not write, at the top of the store
// or in one of its groups, as ArviZ does when it appends a variable.
func (r *root) firstForeign() (string, error) {
	own := r.metadata()
	groups, err := r.groups()
	if err != nil {
		return "", err
	}
	for _, name := range groups {
		g, err := r.openGroup(name)
		if err != nil {
			return "", err
		}
		maps.Copy(own, g.metadata(0))
	}
	foreign := ""
	err = fs.WalkDir(os.DirFS(r.path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".", entry.Name() == ".DS_Store", name == zarr.ConsolidatedFile, own[name] != nil, own[name+"/"+zarr.GroupFile] != nil:
			return nil
		case name == recordsFolder, own[name+"/"+zarr.ArrayFile] != nil:
			return fs.SkipDir
		}
		foreign = name
		return fs.SkipAll
	})
	return foreign, err
}
