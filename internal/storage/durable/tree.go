package durable

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Tree is a folder that is made within a stage, and can then appear whole or not at all.
// Writing it never waits for the disk: [Tree.Sync] does, once.
type Tree struct {
	stage *Stage
	root  string
	path  string
	// These are relative to the root.
	files   []string
	folders map[string]bool
	// originals has a file for each small content. It is nil unless equal files are linked.
	originals map[string]string
}

// NewTree begins a folder that is meant for path.
func (s *Stage) NewTree(path string) *Tree {
	return &Tree{stage: s, root: s.Scratch(), path: path, folders: map[string]bool{}}
}

// LinkEqualFiles makes the small files that are written from now on hard links of each other where
// they are equal, and the system allows. A link costs a fraction of a file, in time and in space.
func (t *Tree) LinkEqualFiles() { t.originals = map[string]string{} }

// Root returns where the tree is until it is moved.
func (t *Tree) Root() string { return t.root }

// Write adds or replaces files, whose paths are relative to the tree.
func (t *Tree) Write(files ...File) error {
	root, err := t.open()
	if err != nil {
		return t.explain(".", err)
	}
	defer root.close()
	for _, file := range files {
		if !filepath.IsLocal(file.Path) {
			return fmt.Errorf("cannot write %s: it is not within %s", file.Path, t.path)
		}
		name := filepath.Clean(file.Path)
		if err := t.makeFolder(root, filepath.Dir(name)); err != nil {
			return t.explain(name, err)
		}
		if err := attempt("write", t.staged(name), func() error { return t.put(root, name, file.Content) }); err != nil {
			return t.explain(name, err)
		}
		t.files = append(t.files, name)
	}
	return nil
}

func (t *Tree) staged(name string) string {
	if name == "." {
		return t.root
	}
	return t.root + string(filepath.Separator) + name
}

// open makes the root, but not the stage, which os.MkdirAll would bring back after it was revoked.
func (t *Tree) open() (within, error) {
	if !t.folders["."] {
		if err := os.Mkdir(t.root, 0o777); err != nil {
			return within{}, err
		}
		t.folders["."] = true
	}
	return openWithin(t.root)
}

func (t *Tree) makeFolder(root within, name string) error {
	if t.folders[name] {
		return nil
	}
	if err := t.makeFolder(root, filepath.Dir(name)); err != nil {
		return err
	}
	t.folders[name] = true
	if err := root.mkdir(name); !errors.Is(err, fs.ErrExist) { // It may exist in another case.
		return err
	}
	return nil
}

func (t *Tree) put(root within, name string, content []byte) error {
	const smallBytes = 4096
	linkable := t.originals != nil && len(content) <= smallBytes
	if linkable {
		// Writing the file gets round any failure to link it, or else reports the cause.
		if original, found := t.originals[string(content)]; found && root.link(original, name) == nil {
			return nil
		}
	}
	err := root.create(name, content)
	if errors.Is(err, fs.ErrExist) { // Its links must keep what they have.
		clear(t.originals)
		if err = os.Remove(t.staged(name)); err == nil {
			err = root.create(name, content)
		}
	}
	if linkable && err == nil {
		t.originals[string(content)] = name
	}
	return err
}

// explain names a file of the tree by the place that it is meant for.
func (t *Tree) explain(name string, err error) error {
	return t.stage.explain(naming(filepath.Join(t.path, name), err))
}

// Sync returns once all of the tree is on disk.
func (t *Tree) Sync() error {
	err := together(len(t.files), func(i int) error { return t.explain(t.files[i], syncFile(t.staged(t.files[i]))) })
	if err != nil {
		return err
	}
	folders := map[string]bool{}
	for name := range t.folders {
		folders[t.staged(name)] = true
	}
	return t.stage.explain(syncFolders(folders))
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
