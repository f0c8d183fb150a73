package durable

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
)

// File is a path and what it should hold.
type File struct {
	Path    string
	Content []byte
}

// Intercept is for tests. If set, it is called before each "stage", "write", "sync",
// "syncfs" and "rename". The step fails with any error that it returns.
var Intercept atomic.Pointer[func(step, path string) error]

func attempt(step, path string, do func() error) error {
	if intercept := Intercept.Load(); intercept != nil {
		if err := (*intercept)(step, path); err != nil {
			return &fs.PathError{Op: step, Path: path, Err: err}
		}
	}
	return do()
}

// Open opens a regular file and returns its size. It refuses a pipe or a device,
// which might never end.
func Open(path string) (*os.File, int64, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, 0, err
	} else if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.OpenFile(path, os.O_RDONLY|openFlags, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat() // The path may have been replaced since.
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
}

// Read returns the content of a regular file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	f, size, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size > limit {
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d", path, size, limit)
	}
	content := make([]byte, size)
	_, err = f.ReadAt(content, 0)
	return content, err
}
