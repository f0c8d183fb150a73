package durable

import (
	"os"
	"path/filepath"
)

// A Volume publishes many small trees of one stage at a time. Syncing each of their files
// would take far longer than writing it, so where it can it syncs the file system instead.
type Volume struct {
	stage *Stage
	// folder is nil unless the file system can be synced. A sync reports the failures
	// since it was opened.
	folder *os.File
}

// OpenVolume must be called before the trees are written.
func (s *Stage) OpenVolume() *Volume { return &Volume{s, openVolume(s.folder)} }

// Publish is [Tree.Publish] for each tree, in place of anything at its path, and then [Stage.Publish]
// for the files. None of those is on disk before all of the trees are.
func (v *Volume) Publish(trees []*Tree, files []File) error {
	pending, err := v.prepare(trees, files)
	if err != nil {
		return err
	}
	parents := map[string]bool{}
	for _, t := range trees {
		if err := v.stage.move(t.root, t.path, true); err != nil {
			return err
		}
		parents[filepath.Dir(t.path)] = true
	}
	if err := syncFolders(parents); err != nil {
		return v.stage.explain(err)
	}
	return v.stage.Install(pending...)
}

// prepare returns once the trees and the files are on disk, within the stage.
func (v *Volume) prepare(trees []*Tree, files []File) ([]Pending, error) {
	// A few trees are not worth waiting for all that other programs have written.
	const fewestTrees = 3
	if v.folder != nil && len(trees) >= fewestTrees {
		pending, err := v.stage.writeUnsynced(files)
		if err != nil {
			return nil, err
		}
		if attempt("syncfs", v.stage.folder, func() error { return syncVolume(v.folder) }) == nil {
			return pending, nil
		}
		// The failure may be another program's, or be in a tree that is still to come.
		// From now on each file answers for itself.
		v.Close()
	}
	for _, t := range trees {
		if err := t.Sync(); err != nil {
			return nil, err
		}
	}
	return v.stage.Prepare(files...)
}

func (s *Stage) writeUnsynced(files []File) ([]Pending, error) {
	pending := make([]Pending, len(files))
	for i, file := range files {
		pending[i] = Pending{s.Scratch(), file.Path}
		f, err := create(pending[i].from, file.Content)
		if err == nil {
			err = f.Close()
		}
		if err != nil {
			return nil, s.explain(naming(file.Path, err))
		}
	}
	return pending, nil
}

// Close leaves the stage as it is.
func (v *Volume) Close() {
	if v.folder != nil {
		_ = v.folder.Close() // It was only read.
		v.folder = nil
	}
}
