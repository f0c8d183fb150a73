package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"time"
)

type file struct {
	name    string
	content []byte
	mode    fs.FileMode
}

// fileDate is the date of every file, so that one commit and toolchain always give the same archives.
var fileDate = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func tarball(folder string, files []file) (file, error) {
	var content bytes.Buffer
	compressed := gzip.NewWriter(&content)
	w := tar.NewWriter(compressed)
	for _, f := range files {
		header := tar.Header{Name: path.Join(folder, f.name), Size: int64(len(f.content)), Mode: int64(f.mode), ModTime: fileDate}
		if err := w.WriteHeader(&header); err != nil {
			return file{}, err
		}
		if _, err := w.Write(f.content); err != nil {
			return file{}, err
		}
	}
	err := errors.Join(w.Close(), compressed.Close())
	return file{name: folder + ".tar.gz", content: content.Bytes()}, err
}

func zipFile(folder string, files []file) (file, error) {
	var content bytes.Buffer
	w := zip.NewWriter(&content)
	for _, f := range files {
		part, err := w.CreateHeader(&zip.FileHeader{Name: path.Join(folder, f.name), Method: zip.Deflate, Modified: fileDate})
		if err != nil {
			return file{}, err
		}
		if _, err := part.Write(f.content); err != nil {
			return file{}, err
		}
	}
	err := w.Close()
	return file{name: folder + ".zip", content: content.Bytes()}, err
}
