package syntax

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestIncludesAreInlinedFromTheFirstFolderThatHasThem(t *testing.T) {
	first := folderWith(t, map[string]string{"a.stan": "real a;\n#include <sub/b.stan>\nreal c; // no line break"})
	second := folderWith(t, map[string]string{"a.stan": "real hidden;", "sub/b.stan": "real b;"})
	p, err := Parse("main.stan", "data {\n#include \"a.stan\" real d; }", []string{first, second})
	if err != nil {
		t.Fatal(err)
	}
	for _, program := range []*Program{p, mustParse(t, p.Text)} {
		names := ""
		for _, d := range program.Declarations(Data) {
			names += d.Variable.Name
		}
		if names != "abcd" {
			t.Errorf("the variables are %s", names)
		}
	}
}

func TestIncludesThatAreRefused(t *testing.T) {
	files := map[string]string{
		"outside.stan":   "model {}",
		"in/wrong.stan":  "\nmodel { $ }",
		"in/circle.stan": "#include circle.stan",
		"in/wide.stan":   strings.Repeat("#include empty.stan\n", MaxIncludes),
		"in/empty.stan":  "",
		"in/large.stan":  strings.Repeat(" ", MaxSize),
		"in/sub/x":       "",
	}
	for i := range MaxIncludeDepth {
		files[fmt.Sprintf("in/deep%d", i)] = fmt.Sprintf("#include deep%d", i+1)
	}
	dir := filepath.Join(folderWith(t, files), "in")
	cases := map[string]string{
		"absent.stan":     "no such file",
		"../outside.stan": "outside the folders",
		"sub":             "not a regular file",
		"wrong.stan":      "^\nincluded from main.stan:1",
		"circle.stan":     "includes itself",
		"wide.stan":       "more than 1000 includes",
		"deep0":           "nested more than 16 deep",
		"large.stan":      "over the limit",
	}
	if os.Symlink(filepath.Join("..", "outside.stan"), filepath.Join(dir, "link.stan")) == nil {
		cases["link.stan"] = "cannot include"
	}
	for name, want := range cases {
		if _, err := Parse("main.stan", "#include "+name, []string{dir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", name, want, err)
		}
	}
	if _, err := Parse("main.stan", "#include empty.stan", nil); err == nil || !strings.Contains(err.Error(), "no folder") {
		t.Errorf("without folders, got %v", err)
	}
}
