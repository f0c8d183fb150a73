//go:build !linux

package durable

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
)

// within makes files inside a folder.
type within struct{ folder string }

func openWithin(folder string) (within, error) { return within{folder}, nil }

func (within) close() {}

func (w within) mkdir(name string) error { return os.Mkdir(filepath.Join(w.folder, name), 0o777) }

// link would gain nothing where each name is synced on its own.
func (within) link(_, _ string) error { return errors.ErrUnsupported }

// create writes a new file.
func (w within) create(name string, content []byte) error {
	f, err := os.OpenFile(filepath.Join(w.folder, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return cmp.Or(err, f.Close())
}
