package jobs

import (
	"iter"
	"path/filepath"
	"strings"

	"github.com/kurumi-mcmc/kurumi/stan"
)

// Files is documented as [github.com/kurumi-mcmc/kurumi/batch.Files].
func Files(paths ...string) iter.Seq2[string, Data] {
	keys := keysOf(paths)
	return func(yield func(string, Data) bool) {
		for i, path := range paths {
			values, err := stan.ReadData(path)
			if !yield(keys[i], Data{Values: values, unread: err}) {
				return
			}
		}
	}
}

// keysOf names files by their base names or, if two share one, all by their paths.
func keysOf(paths []string) []string {
	bases, wholes := make([]string, len(paths)), make([]string, len(paths))
	seen := map[string]bool{}
	for i, path := range paths {
		path = strings.TrimSuffix(strings.TrimSuffix(filepath.Clean(path), ".json"), ".data")
		bases[i] = filepath.Base(path)
		wholes[i] = filepath.ToSlash(path)
		seen[bases[i]] = true
	}
	if len(seen) < len(paths) {
		return wholes
	}
	return bases
}
