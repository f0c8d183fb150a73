package durable

import (
	"errors"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// within makes files inside a folder. It holds that open, so the kernel does not walk
// the whole path for each, and it spares them the set-up of an [os.File].
type within struct {
	folder string
	fd     int
}

func openWithin(folder string) (w within, err error) {
	w.folder = folder
	err = w.call("open", "", func() (err error) {
		w.fd, err = unix.Open(folder, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		return err
	})
	return w, err
}

func (w within) close() { _ = unix.Close(w.fd) } // Nothing is written through it.

func (w within) mkdir(name string) error {
	return w.call("mkdir", name, func() error { return unix.Mkdirat(w.fd, name, 0o777) })
}

func (w within) link(original, name string) error {
	return w.call("link", name, func() error { return unix.Linkat(w.fd, original, w.fd, name, 0) })
}

// create writes a new file.
func (w within) create(name string, content []byte) error {
	const largeBytes = 256 << 10
	var fd int
	err := w.call("open", name, func() (err error) {
		fd, err = unix.Openat(w.fd, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o666)
		return err
	})
	if err != nil {
		return err
	}
	for rest := content; len(rest) > 0 && err == nil; {
		err = w.call("write", name, func() error {
			n, err := unix.Write(fd, rest)
			rest = rest[max(0, n):]
			return err
		})
	}
	if len(content) >= largeBytes {
		startWriteback(uintptr(fd))
	}
	if closing := unix.Close(fd); err == nil {
		return w.failure("close", name, closing)
	}
	return err
}

// call repeats a system call that a signal has interrupted.
func (w within) call(op, name string, do func() error) error {
	for {
		if err := do(); !errors.Is(err, unix.EINTR) {
			return w.failure(op, name, err)
		}
	}
}

func (w within) failure(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: filepath.Join(w.folder, name), Err: err}
}
