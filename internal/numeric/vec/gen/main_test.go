package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestCommittedOutputIsCurrent(t *testing.T) {
	dir := t.TempDir()
	if err := generate(dir); err != nil {
		t.Fatal(err)
	}
	files, err := os.ReadDir(dir)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing was generated: %v", err)
	}
	for _, file := range files {
		if !bytes.Equal(read(t, dir, file.Name()), read(t, "..", file.Name())) {
			t.Errorf("%s is out of date: run go generate", file.Name())
		}
	}
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}
