package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A source is a module, or Go itself, and the folders of it that a binary links.
type source struct {
	files   fs.FS
	folders []string
}

// preamble has the credit that the FreeType License asks for.
const preamble = `This program includes the following software, under the terms that come with each.

It is based in part on the work of the FreeType Team. Of the two licences that
Freetype-Go offers, it takes the FreeType License, and not the GPL.
`

// notices returns Kurumi's licence, and the notices of all else that a package links.
func (t target) notices(pkg string) (own, others []byte, err error) {
	sources, err := t.sources(pkg)
	if err != nil {
		return nil, nil, err
	}
	own, err = fs.ReadFile(sources[module].files, "LICENSE")
	if err != nil {
		return nil, nil, err
	}
	delete(sources, module)
	others = []byte(preamble)
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		text, err := sources[name].notices(name)
		if err != nil {
			return nil, nil, err
		}
		others = append(others, text...)
	}
	return own, others, nil
}

// sources are by name and version.
func (t target) sources(pkg string) (map[string]source, error) {
	listed, err := t.goTool("list", "-deps", "-json=Dir,Root,Module,EmbedFiles", pkg)
	if err != nil {
		return nil, err
	}
	sources := map[string]source{}
	for packages := json.NewDecoder(bytes.NewReader(listed)); packages.More(); {
		var p struct {
			Dir, Root  string
			Module     struct{ Path, Version string }
			EmbedFiles []string
		}
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		name := strings.TrimSpace(p.Module.Path + " " + p.Module.Version)
		if name == "" {
			name = "Go"
		}
		folder, err := filepath.Rel(p.Root, p.Dir)
		if err != nil {
			return nil, err
		}
		folder = filepath.ToSlash(folder)
		s := source{os.DirFS(p.Root), sources[name].folders}
		s.folders = append(s.folders, folder)
		for _, embedded := range p.EmbedFiles {
			s.folders = append(s.folders, path.Dir(path.Join(folder, embedded)))
		}
		sources[name] = s
	}
	return sources, nil
}

var noticeName = regexp.MustCompile(`(?i)^(third.?party.?)?((un)?licen[cs]e|copying|copyright|notice|patents|ofl)`)

// notices gathers those in the linked folders and above them, since fonts and borrowed code have their own.
func (s source) notices(name string) (text []byte, err error) {
	folders := map[string]bool{".": true}
	for _, folder := range s.folders {
		for ; folder != "."; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	err = fs.WalkDir(s.files, ".", func(file string, entry fs.DirEntry, err error) error {
		isNotice := slices.ContainsFunc(strings.Split(file, "/"), noticeName.MatchString)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !folders[file] && !isNotice:
			return fs.SkipDir
		case entry.IsDir() || !isNotice || path.Ext(file) == ".go":
			return nil
		}
		content, err := fs.ReadFile(s.files, file)
		text = fmt.Appendf(text, "\n%s\n%s: %s\n\n%s\n", strings.Repeat("=", 80), name, file, bytes.TrimSpace(content))
		return err
	})
	if err == nil && text == nil {
		err = fmt.Errorf("%s has no licence file, so it cannot be shipped", name)
	}
	return text, err
}
