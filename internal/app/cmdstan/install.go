package cmdstan

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

//go:embed folder
var folder embed.FS

// Install writes the folder. It replaces an earlier one of Kurumi's, and refuses any other that is not empty.
func Install(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	makefile, _ := os.ReadFile(filepath.Join(dir, "makefile"))
	if len(entries) > 0 && !bytes.HasPrefix(makefile, []byte("# Written by Kurumi")) {
		return fmt.Errorf("%s holds files that Kurumi did not write; name a new or empty folder", dir)
	}
	for _, inner := range []string{"bin", "make", "examples/bernoulli"} {
		if err := os.MkdirAll(filepath.Join(dir, inner), 0o777); err != nil {
			return err
		}
	}
	for _, name := range []string{"makefile", "examples/bernoulli/bernoulli.stan", "examples/bernoulli/bernoulli.data.json"} {
		text, _ := folder.ReadFile("folder/" + name)
		text = bytes.ReplaceAll(text, []byte("@VERSION@"), []byte(stanVersion))
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			return err
		}
	}
	for name := range tools {
		if err := (&Cargo{Tool: name}).write(filepath.Join(dir, "bin", name+executableSuffix())); err != nil {
			return err
		}
	}
	return nil
}

func executableSuffix() string {
	if runtime.GOOS == "windows" {
		return ".exe"
	}
	return ""
}

// withoutExtension returns a path less its extension, and that.
func withoutExtension(path string) (stem, extension string) {
	extension = filepath.Ext(path)
	return strings.TrimSuffix(path, extension), extension
}
