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

// Publish is [Tree.Publish] for each tree, in place of anything at its path.
func (v *Volume) Publish(trees ...*Tree) error {
	if err := v.sync(trees); err != nil {
		return err
	}
	parents := map[string]bool{}
	for _, t := range trees {
		if err := v.stage.move(t.root, t.path, true); err != nil {
			return err
		}
		parents[filepath.Dir(t.path)] = true
	}
	return v.stage.explain(syncFolders(parents))
}

func (v *Volume) sync(trees []*Tree) error {
	// A few trees are not worth waiting for all that other programs have written.
	const fewestTrees = 3
	if v.folder != nil && len(trees) >= fewestTrees {
		if attempt("syncfs", v.stage.folder, func() error { return syncVolume(v.folder) }) == nil {
			return nil
		}
		// The failure may be another program's, or be in a tree that is still to come.
		// From now on each file answers for itself.
		v.Close()
	}
	for _, t := range trees {
		if err := t.Sync(); err != nil {
			return err
		}
	}
	return nil
}

// Close leaves the stage as it is.
func (v *Volume) Close() {
	if v.folder != nil {
		_ = v.folder.Close() // It was only read.
		v.folder = nil
	}
}
