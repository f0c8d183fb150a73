package jobs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
)

// A folder holds a batch's results, as files named after their keys.
type folder string

const (
	// recordsFolder marks a batch's folder. It holds the latest job, and the checkpoints
	// of long fits whose draws are not to be kept.
	recordsFolder = ".kurumi-batch"

	resultEnding  = ".json"
	failureEnding = ".failed"
	storeEnding   = ".zarr"
)

// fileName is safe on every system, and differs from key to key.
func fileName(key string) string {
	name := zarr.Escape(key)
	if strings.HasSuffix(name, "~") { // It may have been cut short.
		name += fmt.Sprintf("%.8x", sha256.Sum256([]byte(key)))
	}
	return name
}

func (f folder) file(key, ending string) string {
	return filepath.Join(string(f), fileName(key)+ending)
}
func (f folder) records() folder { return folder(filepath.Join(string(f), recordsFolder)) }

// IsFolder reports whether a path is the folder of a batch.
func IsFolder(path string) bool { return exists(string(folder(path).records())) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// claim makes a batch's folder. It refuses one with other files, which results might replace.
func claim(path string) (folder, error) {
	if path == "" {
		return "", errors.New("the folder's path is empty")
	}
	path, err := filepath.Abs(path)
	if err != nil || IsFolder(path) {
		return folder(path), err
	}
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	foreign := func(e fs.DirEntry) bool { return e.Name() != "lost+found" && e.Name() != ".DS_Store" }
	if slices.ContainsFunc(entries, foreign) && !IsFolder(path) { // Another run may just have claimed it.
		return "", fmt.Errorf("%s has other files, and is not the folder of a batch; choose a new or empty one", path)
	}
	return folder(path), durable.MakeFolders(string(folder(path).records()))
}

// checkKeys makes sure that each data set has files of its own.
func checkKeys(places []place, foldsCase bool) error {
	if len(places) == 0 {
		return errors.New("there are no data sets")
	}
	seen := make(map[string]string, len(places))
	for i, p := range places {
		if p.Key == "" || !utf8.ValidString(p.Key) {
			return fmt.Errorf("the key of data set %d is %q; it must be UTF-8 text, and not empty", i, p.Key)
		}
		name := fileName(p.Key)
		if foldsCase {
			name = strings.ToLower(name)
		}
		if other, taken := seen[name]; taken && other == p.Key {
			return fmt.Errorf("two data sets have the key %q", p.Key)
		} else if taken {
			return fmt.Errorf("the keys %q and %q would name the same files here; rename one", other, p.Key)
		}
		seen[name] = p.Key
	}
	return nil
}
