// Snippets builds the Go code of the README and docs/ against a checkout, from a module of
// its own, and runs it. The names that a fragment takes for granted are declared in given.md.
//
//	go run ./internal/testing/snippets               # today's pages
//	go run ./internal/testing/snippets -at c4f31e9   # the pages and the examples of a release
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	commit := flag.String("at", "", "take the pages and the examples from this `commit`")
	flag.Parse()
	log.SetFlags(0)
	if err := check(*commit); err != nil {
		log.Fatal(err)
	}
}

func check(commit string) error {
	checkout, err := os.Getwd()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "snippets-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	pages := checkout
	if commit != "" {
		pages = scratch
		if err := unpack(checkout, commit, scratch); err != nil {
			return err
		}
	}
	snippets, err := readPages(pages)
	if err != nil {
		return err
	}
	return buildAndRun(snippets, scratch, checkout)
}

func unpack(checkout, commit, folder string) error {
	archive := filepath.Join(folder, "release.tar")
	if _, err := command(checkout, "git", "archive", "-o", archive, commit, "README.md", "docs", "examples"); err != nil {
		return err
	}
	_, err := command(folder, "tar", "xf", archive)
	return err
}

// buildAndRun makes a module of the snippets, and runs every program in it.
func buildAndRun(snippets []snippet, folder, checkout string) error {
	for _, args := range [][]string{{"mod", "init", "example.com/reader"}, {"work", "init", ".", checkout}} {
		if _, err := command(folder, "go", args...); err != nil {
			return err
		}
	}
	imports, err := importPaths(folder)
	if err != nil {
		return err
	}
	files, err := sources(snippets, imports)
	if err != nil {
		return err
	}
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			return err
		}
	}
	if _, err := command(folder, "go", "build", "-gcflags=-e", "./unrun"); err != nil {
		return err
	}
	bin := filepath.Join(folder, "bin")
	if _, err := command(folder, "go", "build", "-gcflags=-e", "-o", bin+"/", "./..."); err != nil {
		return err
	}
	programs, err := os.ReadDir(bin)
	for _, program := range programs {
		_, failure := command(folder, filepath.Join(bin, program.Name()))
		err = errors.Join(err, failure)
	}
	if err == nil {
		fmt.Printf("%d snippets built, and %d programs ran\n", len(snippets), len(programs))
	}
	return err
}

// importPaths returns the packages that a fragment may name, by name.
func importPaths(folder string) (map[string]string, error) {
	listed, err := command(folder, "go", "list", "-e", "-f", "{{.ImportPath}}", "github.com/kurumi-mcmc/kurumi/...")
	const others = "context errors fmt io log maps math os slices strings time encoding/json gonum.org/v1/gonum/mat "
	paths := map[string]string{"rand": "math/rand/v2"}
	for path := range strings.FieldsSeq(others + listed) {
		if !strings.Contains(path, "/internal/") && !strings.Contains(path, "/examples/") {
			paths[filepath.Base(path)] = path
		}
	}
	return paths, err
}

// command returns a program's standard output. Its temporary files go into the folder that is removed.
func command(folder, name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir = folder
	cmd.Stderr = &stderr
	if filepath.IsAbs(name) {
		cmd.Env = append(os.Environ(), "TMPDIR="+folder)
	}
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", filepath.Base(name), strings.Join(args, " "), err, &stderr)
	}
	return string(output), nil
}
