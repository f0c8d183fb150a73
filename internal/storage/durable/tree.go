package durable

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Tree is a folder that is made within a stage, and can then appear whole or not at all.
// Writing it never waits for the disk: [Tree.Sync] does, once.
type Tree struct {
	stage   *Stage
	root    string
	path    string
	files   []string
	folders map[string]bool
}

// NewTree begins a folder that is meant for path.
func (s *Stage) NewTree(path string) *Tree {
	return &Tree{stage: s, root: s.Scratch(), path: path, folders: map[string]bool{}}
}

// Root returns where the tree is until it is moved.
func (t *Tree) Root() string { return t.root }

// Write adds or replaces files, whose paths are relative to the tree.
func (t *Tree) Write(files ...File) error {
	const largeBytes = 256 << 10
	for _, file := range files {
		if !filepath.IsLocal(file.Path) {
			return fmt.Errorf("cannot write %s: it is not within %s", file.Path, t.path)
		}
		path := filepath.Join(t.root, file.Path)
		if err := t.makeFolder(filepath.Dir(path)); err != nil {
			return t.explain(path, err)
		}
		f, err := create(path, file.Content)
		if err != nil {
			return t.explain(path, err)
		}
		if len(file.Content) >= largeBytes {
			startWriteback(f)
		}
		if err := f.Close(); err != nil {
			return t.explain(path, err)
		}
		t.files = append(t.files, path)
	}
	return nil
}

// makeFolder stops short of the stage itself, which os.MkdirAll would bring back
// after it was revoked.
func (t *Tree) makeFolder(folder string) error {
	if folder == t.stage.folder || t.folders[folder] {
		return nil
	}
	if err := t.makeFolder(filepath.Dir(folder)); err != nil {
		return err
	}
	t.folders[folder] = true
	if err := os.Mkdir(folder, 0o777); !errors.Is(err, fs.ErrExist) { // It may exist in another case.
		return err
	}
	return nil
}

// explain names a file of the tree by the place that it is meant for.
func (t *Tree) explain(file string, err error) error {
	return t.stage.explain(naming(t.path+strings.TrimPrefix(file, t.root), err))
}

// Sync returns once all of the tree is on disk.
func (t *Tree) Sync() error {
	err := together(len(t.files), func(i int) error { return t.explain(t.files[i], syncFile(t.files[i])) })
	if err != nil {
		return err
	}
	return t.stage.explain(syncFolders(t.folders))
}

func syncFile(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|openFlags, 0) // Windows syncs only what is open for writing.
	if err != nil {
		return err
	}
	return cmp.Or(attempt("sync", path, f.Sync), f.Close())
}

// Publish syncs the tree and moves it to its path. With replace set, it takes the place of what is there.
func (t *Tree) Publish(replace bool) error {
	if err := t.Sync(); err != nil {
		return err
	}
	return t.stage.Move(t.root, t.path, replace)
}
