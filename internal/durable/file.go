package durable

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
)

// File is a path and what it should hold.
type File struct {
	Path    string
	Content []byte
}

// Intercept is for tests. If set, it is called before each "write", "sync" and
// "rename". The step fails with any error that it returns.
var Intercept atomic.Pointer[func(step, path string) error]

func attempt(step, path string, do func() error) error {
	if intercept := Intercept.Load(); intercept != nil {
		if err := (*intercept)(step, path); err != nil {
			return &fs.PathError{Op: step, Path: path, Err: err}
		}
	}
	return do()
}

// write makes a new file and syncs it.
func write(path string, content []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	err = attempt("write", path, func() error {
		_, err := f.Write(content)
		return err
	})
	if err == nil {
		err = attempt("sync", path, f.Sync)
	}
	return cmp.Or(err, f.Close())
}

// syncFolder makes a folder's entries survive a power cut, where the system can.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	err = attempt("sync", path, f.Sync)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}

// together calls do(0) to do(n-1), several at once, since a file system serves
// syncs that wait together with one flush.
func together(n int, do func(i int) error) error {
	const atOnce = 16
	failures := make([]error, min(n, atOnce))
	var wg sync.WaitGroup
	for w := range failures {
		wg.Go(func() {
			for i := w; i < n && failures[w] == nil; i += atOnce {
				failures[w] = do(i)
			}
		})
	}
	wg.Wait()
	return cmp.Or(failures...)
}

// Open opens a regular file and returns its size. It refuses a pipe or a device,
// which might never end.
func Open(path string) (*os.File, int64, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, 0, err
	} else if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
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
