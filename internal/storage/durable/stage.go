package durable

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrRevoked is returned by a stage that another writer has taken away.
var ErrRevoked = errors.New("another writer has taken over")

// Stage is a folder in which one writer prepares files. It is for one goroutine
// at a time.
type Stage struct {
	folder  string
	files   int
	written time.Time // when it last had nothing to write
}

// NewStage makes a stage in a folder, with a name that starts with prefix and
// is never used again.
func NewStage(parent, prefix string) (*Stage, error) {
	s := &Stage{folder: filepath.Join(parent, prefix+rand.Text()), written: time.Now()}
	return s, os.Mkdir(s.folder, 0o777)
}

// TakeOver is like [NewStage], and revokes every other stage with that prefix.
// Once it returns, they can publish nothing more. Of two simultaneous calls, at
// most one keeps its stage.
func TakeOver(parent, prefix string) (*Stage, error) {
	s, err := NewStage(parent, prefix)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(parent)
	for _, entry := range entries {
		if other := filepath.Join(parent, entry.Name()); strings.HasPrefix(entry.Name(), prefix) && other != s.folder {
			err = errors.Join(err, s.revoke(other))
		}
	}
	if err != nil {
		return nil, errors.Join(s.explain(err), s.Close())
	}
	return s, nil
}

// revoke moves a stage before deleting it, so that its writer cannot refill it.
func (s *Stage) revoke(other string) error {
	moved := s.Scratch()
	if err := os.Rename(other, moved); err != nil && !gone(other) {
		return err
	}
	_ = os.RemoveAll(moved) // What is left is out of its writer's reach, and goes with this stage.
	return nil
}

// Scratch returns an unused path within the stage.
func (s *Stage) Scratch() string {
	s.files++
	return filepath.Join(s.folder, strconv.Itoa(s.files))
}

func gone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (s *Stage) explain(err error) error {
	if err != nil && gone(s.folder) {
		return ErrRevoked
	}
	return err
}

// Publish creates or replaces each file atomically. When it returns nil, all of
// them are on disk.
func (s *Stage) Publish(files ...File) error {
	pending, err := s.Prepare(files...)
	if err != nil {
		return err
	}
	return s.Install(pending...)
}

// Prepare is the first half of [Stage.Publish]: it writes and syncs files within
// the stage. Files that must appear one after another can share this wait.
func (s *Stage) Prepare(files ...File) ([]Pending, error) {
	pending := make([]Pending, len(files))
	for i, f := range files {
		pending[i] = Pending{s.Scratch(), f.Path}
	}
	if err := s.writeAll(pending, files, nil); err != nil {
		return nil, s.explain(err)
	}
	return pending, nil
}

// Install is the second half of [Stage.Publish]: it renames prepared files into
// place, and syncs their folders.
func (s *Stage) Install(pending ...Pending) error {
	folders := map[string]bool{}
	for _, p := range pending {
		if err := rename(p.from, p.to); err != nil {
			return s.explain(naming(p.to, err))
		}
		folders[filepath.Dir(p.to)] = true
	}
	return s.explain(syncFolders(folders))
}

// PrepareTree makes a synced folder within the stage, which [Stage.Move] can then put at
// path, whole or not at all. The files' paths are relative to it.
func (s *Stage) PrepareTree(path string, files []File) (root string, err error) {
	root = s.Scratch()
	pending, folders := make([]Pending, len(files)), map[string]bool{}
	for i, f := range files {
		if !filepath.IsLocal(f.Path) {
			return "", fmt.Errorf("cannot write %s: it is not within %s", f.Path, path)
		}
		pending[i] = Pending{filepath.Join(root, f.Path), filepath.Join(path, f.Path)}
		if err := s.makeFolder(filepath.Dir(pending[i].from), folders); err != nil {
			return "", s.explain(naming(path, err))
		}
	}
	return root, s.explain(s.writeAll(pending, files, slices.Collect(maps.Keys(folders))))
}

// makeFolder stops short of the stage itself, which os.MkdirAll would bring back
// after it was revoked.
func (s *Stage) makeFolder(folder string, made map[string]bool) error {
	if folder == s.folder || made[folder] {
		return nil
	}
	if err := s.makeFolder(filepath.Dir(folder), made); err != nil {
		return err
	}
	made[folder] = true
	if err := os.Mkdir(folder, 0o777); !errors.Is(err, fs.ErrExist) { // It may exist in another case.
		return err
	}
	return nil
}

// Move renames a folder of the stage's into place. With replace set, it takes the
// place of what is there.
func (s *Stage) Move(from, to string, replace bool) error {
	old := s.Scratch()
	if replace = replace && !gone(to); replace {
		if err := rename(to, old); err != nil {
			return s.explain(naming(to, err))
		}
	}
	if err := rename(from, to); err != nil {
		if replace {
			_ = os.Rename(old, to) // The first error is the one to report.
		}
		return s.explain(naming(to, err))
	}
	return syncFolder(filepath.Dir(to))
}

// FoldsCase reports whether the file system takes "a" and "A" for one name.
func (s *Stage) FoldsCase() bool {
	parent, name := filepath.Split(s.folder)
	return !gone(parent + strings.ToLower(name)) // The random part is in upper case.
}

// Discard takes a file or folder away atomically. It is deleted with the stage.
func (s *Stage) Discard(path string) error {
	if gone(path) {
		return nil
	}
	if err := rename(path, s.Scratch()); err != nil {
		return s.explain(naming(path, err))
	}
	return syncFolder(filepath.Dir(path))
}

// Close deletes the stage.
func (s *Stage) Close() error { return os.RemoveAll(s.folder) }

// rename tries again on Windows, which cannot replace a file that a reader has open.
func rename(from, to string) error {
	for wait := time.Millisecond; ; wait *= 2 {
		err := attempt("rename", to, func() error { return os.Rename(from, to) })
		if runtime.GOOS != "windows" || !errors.Is(err, fs.ErrPermission) || wait > 2*time.Second {
			return err
		}
		time.Sleep(wait)
	}
}

// naming puts the path that was being written in place of the staged one.
func naming(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
