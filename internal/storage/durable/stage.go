package durable

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// ErrRevoked is returned by a stage that another writer has taken away.
var ErrRevoked = errors.New("another writer has taken over")

// Stage is a folder in which one writer prepares files. It is for one goroutine
// at a time, though any number may each make a [Tree] in it.
type Stage struct {
	folder  string
	files   atomic.Int64
	written time.Time // when it last had nothing to write
}

// NewStage makes a stage in a folder, with a name that starts with prefix and
// is never used again.
func NewStage(parent, prefix string) (*Stage, error) {
	s := &Stage{folder: filepath.Join(parent, prefix+rand.Text()), written: time.Now()}
	return s, attempt("stage", parent, func() error { return os.Mkdir(s.folder, 0o777) })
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
	if err := rename(other, moved); err != nil && !gone(other) {
		return err
	}
	_ = os.RemoveAll(moved) // What is left is out of its writer's reach, and goes with this stage.
	return nil
}

// Scratch returns an unused path within the stage.
func (s *Stage) Scratch() string {
	return filepath.Join(s.folder, strconv.FormatInt(s.files.Add(1), 10))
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
	if err := s.writeAll(pending, files); err != nil {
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

// Move renames a folder of the stage's into place. With replace set, it takes the
// place of what is there.
func (s *Stage) Move(from, to string, replace bool) error {
	if err := s.move(from, to, replace); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(to))
}

func (s *Stage) move(from, to string, replace bool) error {
	if !replace || gone(to) {
		return s.explain(naming(to, rename(from, to)))
	}
	if old, err := os.Stat(to); err == nil && old.IsDir() {
		_ = os.Chmod(from, old.Mode()|0o700) // A private folder stays so, where the file system has modes.
	}
	err := attempt("rename", to, func() error { return exchange(from, to) })
	if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return s.explain(naming(to, err))
	}
	// Without an exchange there is a moment when both folders are in the stage.
	old := s.Scratch()
	if err := rename(to, old); err != nil {
		return s.explain(naming(to, err))
	}
	if err = rename(from, to); err != nil {
		_ = rename(old, to) // The first error is the one to report.
	}
	return s.explain(naming(to, err))
}

// Accepts reports whether the file system lets a name hold these characters.
func (s *Stage) Accepts(characters string) bool {
	return os.Mkdir(s.Scratch()+characters, 0o777) == nil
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

// rename tries again while another program has one of the files open, where that matters.
func rename(from, to string) error {
	for wait := time.Millisecond; ; wait *= 2 {
		err := attempt("rename", to, func() error { return os.Rename(from, to) })
		if !isInUse(err, runtime.GOOS) || wait > 2*time.Second {
			return err
		}
		time.Sleep(wait)
	}
}

// isInUse reports whether an error is one that Windows gives while a reader, an indexer
// or a virus scanner has a file open.
func isInUse(err error, system string) bool {
	const accessDenied, sharingViolation, lockViolation = 5, 32, 33
	number, _ := errors.AsType[syscall.Errno](err)
	return system == "windows" && (number == accessDenied || number == sharingViolation || number == lockViolation)
}

// IsReadOnly reports whether an error says that a folder cannot be written at all.
func IsReadOnly(err error) bool {
	const writeProtected = syscall.Errno(19) // on Windows
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || runtime.GOOS == "windows" && errors.Is(err, writeProtected)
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
