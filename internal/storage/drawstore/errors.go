package drawstore

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
)

var (
	// ErrCorrupt marks a file of a store that is missing, cut short or altered.
	ErrCorrupt = errors.New("the store is damaged")
	// ErrTakenOver is returned by a [Writer] whose chain has a newer writer.
	ErrTakenOver = durable.ErrRevoked
	// ErrRewound is returned for draws that their run has discarded since the store was opened.
	ErrRewound = errors.New("the run has retuned and is sampling afresh; open the store again")

	errNotOpen = failure.Errorf("store", "nothing is open; use Open or Create")
)

func damaged(path, format string, args ...any) error {
	return fmt.Errorf("%w: %s %s", ErrCorrupt, path, fmt.Sprintf(format, args...))
}

// needed explains the failure to open a file that the store should have.
func needed(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return damaged(path, "is missing")
	}
	return err
}

// prefixed marks an error as this package's.
func prefixed(err error) error { return failure.In("store", err) }
