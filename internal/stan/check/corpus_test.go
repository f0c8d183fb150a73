package check_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

// verdicts has what became of the programs in a folder.
type verdicts struct {
	accepted []string
	rejected []error
	// unsupported counts the refusals of each feature.
	unsupported map[string]int
	refused     int
}

func checkFolder(t *testing.T, dir string) verdicts {
	t.Helper()
	v := verdicts{unsupported: map[string]int{}}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".stan" {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		p, err := syntax.Parse(path, string(text), []string{filepath.Dir(path), filepath.Join(dir, "..", "included")})
		if err == nil {
			err = check.Program(p)
		}
		var mistake *syntax.Error
		switch {
		case err == nil:
			v.accepted = append(v.accepted, path)
		case !errors.As(err, &mistake):
			return err
		case mistake.Unsupported != "":
			v.unsupported[mistake.Unsupported]++
			v.refused++
		default:
			v.rejected = append(v.rejected, err)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%d accepted, %d rejected, %d refused as unsupported", len(v.accepted), len(v.rejected), v.refused)
	for _, name := range slices.Sorted(maps.Keys(v.unsupported)) {
		t.Logf("unsupported: %s in %d", name, v.unsupported[name])
	}
	return v
}

func requireShare(t *testing.T, right, wrong int, least float64) {
	t.Helper()
	if right == 0 || float64(right) < least*float64(right+wrong) {
		t.Errorf("%d of %d verdicts are right, which is under %g%%", right, right+wrong, 100*least)
	}
}

// KURUMI_STANC3 names a clone of stan-dev/stanc3. Programs that use what is left out are counted apart.
func TestAgreesWithStancOnItsIntegrationTests(t *testing.T) {
	clone := os.Getenv("KURUMI_STANC3")
	if clone == "" {
		t.Skip("set KURUMI_STANC3 to a clone of stan-dev/stanc3")
	}
	t.Run("good", func(t *testing.T) {
		v := checkFolder(t, filepath.Join(clone, "test", "integration", "good"))
		for _, err := range v.rejected {
			t.Log("wrongly rejected:", err)
		}
		requireShare(t, len(v.accepted), len(v.rejected), 0.97)
	})
	t.Run("bad", func(t *testing.T) {
		v := checkFolder(t, filepath.Join(clone, "test", "integration", "bad"))
		for _, path := range v.accepted {
			t.Log("wrongly accepted:", path)
		}
		requireShare(t, len(v.rejected), len(v.accepted), 0.95)
	})
}
