package drawstore

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
)

// Attach keeps a file among the records of the store at path, where Zarr readers ignore it.
// Its name must have an extension, so that it is no group's.
func Attach(path, name string, content []byte) error {
	records := filepath.Join(path, recordsFolder)
	stage, err := durable.NewStage(records, ".attaching-")
	if err != nil {
		return err
	}
	return cmp.Or(stage.Publish(durable.File{Path: filepath.Join(records, name), Content: content}), stage.Close())
}

func isAttachment(name string) bool {
	return name != headerFile && zarr.Escape(name) == name && filepath.Ext(name) != ""
}

func attachmentFiles(contents map[string][]byte) (files []durable.File, err error) {
	for name, content := range contents {
		if !isAttachment(name) {
			return nil, fmt.Errorf("%q cannot name a file in a store; use a plain name with an extension", name)
		}
		files = append(files, durable.File{Path: recordsFolder + "/" + name, Content: content})
	}
	return files, nil
}

// File reads one of [Options.Files], or a file that [Attach] wrote. The caller keeps its checksum.
func (s *Store) File(name string) ([]byte, error) {
	if s == nil || s.root == nil {
		return nil, errNotOpen
	}
	if !isAttachment(name) {
		return nil, failure.Errorf("store", "%s has no file %q: %w", s.root.path, name, fs.ErrNotExist)
	}
	return durable.Read(s.root.record(name), math.MaxInt)
}
