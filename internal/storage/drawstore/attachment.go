package drawstore

import (
	"cmp"
	"math"
	"path/filepath"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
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

// Attachment reads a file that [Attach] wrote. The caller keeps its checksum.
func Attachment(path, name string) ([]byte, error) {
	return durable.Read(filepath.Join(path, recordsFolder, name), math.MaxInt)
}
