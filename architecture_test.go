package kurumi_test

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/kurumi-mcmc/kurumi/"

// layers reads the table of packages in docs/architecture.md, and gives each folder its row.
func layers(t *testing.T) map[string]int {
	page, err := os.ReadFile("docs/architecture.md")
	require.NoError(t, err)
	_, table, _ := strings.Cut(string(page), "\n## Packages\n")
	table, _, _ = strings.Cut(table, "\n## ")
	rows := map[string]int{}
	for row, cell := range regexp.MustCompile(`(?m)^\|[^|]*\|([^|]*)\|`).FindAllStringSubmatch(table, -1) {
		for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell[1], -1) {
			require.DirExists(t, name[1])
			rows[name[1]] = row
		}
	}
	return rows
}

func TestImportsPointDownTheTableOfPackages(t *testing.T) {
	rows := layers(t)
	rowOf := func(folder string) int {
		for f := folder; f != "."; f = path.Dir(f) {
			if row, listed := rows[f]; listed {
				return row
			}
		}
		t.Fatalf("%s is not in the table", folder)
		return 0
	}
	checked := 0
	require.NoError(t, filepath.WalkDir(".", func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || folder == "." {
			return err
		}
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata" {
			return filepath.SkipDir
		}
		pkg, _ := build.ImportDir(folder, 0) // A folder without Go files has no imports.
		for _, imported := range pkg.Imports {
			if target, ours := strings.CutPrefix(imported, module); ours {
				checked++
				assert.LessOrEqual(t, rowOf(filepath.ToSlash(folder)), rowOf(target), "%s imports %s, which is above it", folder, target)
			}
		}
		return nil
	}))
	assert.Greater(t, checked, 100)
}
