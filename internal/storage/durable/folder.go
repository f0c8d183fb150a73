package durable

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
)

// MakeFolders is [os.MkdirAll] for folders that must survive a power cut.
func MakeFolders(path string) error {
	var parents []string
	for folder := path; gone(folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		parents = append(parents, filepath.Dir(folder))
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	return Settle(parents...)
}

// Settle syncs those of some folders that exist. Call it before relying on a file that
// another writer put there, which can be seen a moment before it is on disk.
func Settle(folders ...string) error {
	return together(len(folders), func(i int) error {
		if err := syncFolder(folders[i]); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

func syncFolders(set map[string]bool) error {
	folders := slices.Collect(maps.Keys(set))
	return together(len(folders), func(i int) error { return syncFolder(folders[i]) })
}

// syncFolder makes a folder's entries survive a power cut, where the system can.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.OpenFile(path, os.O_RDONLY|openFlags, 0)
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
