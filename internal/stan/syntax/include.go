package syntax

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	directive     = "#include"
	byteOrderMark = "\uFEFF"
)

// includes is what the lexer knows of included files.
type includes struct {
	dirs []string
	// files has those that were given, and those that have been found in the folders.
	files map[string]File
	// open has the files that are being read, outermost first.
	open []fs.FileInfo
	// count and size are totals over the program.
	count, size int
	// inlined is the program without its directives, as far as the offset copied in the present file.
	inlined strings.Builder
	copied  int
}

// enterFile reads a directive, and goes to the start of its file.
func (l *lexer) enterFile() {
	at := l.here
	name := l.includedName()
	l.count++
	if l.count > MaxIncludes {
		fail(at, "the program has more than %d includes, which is the limit", MaxIncludes)
	}
	if len(l.resume) == MaxIncludeDepth {
		fail(at, "includes are nested more than %d deep, which is the limit", MaxIncludeDepth)
	}
	file, err := l.find(name)
	if err != nil {
		fail(at, "cannot include %q: %v", Abridge(name), err)
	}
	if slices.ContainsFunc(l.open, func(other fs.FileInfo) bool { return os.SameFile(file.info, other) }) {
		fail(at, "%q includes itself", name)
	}
	l.files[name] = file.File
	l.size += len(file.Text)
	if l.size > MaxSize {
		fail(at, "with %q the program is over the limit of %d bytes", name, MaxSize)
	}
	l.inlined.WriteString(at.source.text[l.copied:at.offset])
	l.copied = 0
	l.open = append(l.open, file.info)
	l.resume = append(l.resume, l.here)
	l.here = Pos{source: &source{name: file.Path, text: strings.TrimPrefix(file.Text, byteOrderMark), includedAt: at}}
}

// leaveFile goes back to the end of the directive.
func (l *lexer) leaveFile() {
	// The line break ends any comment or word that the file ends with.
	l.inlined.WriteString(l.here.source.text[l.copied:] + "\n")
	last := len(l.resume) - 1
	l.here, l.resume, l.open = l.resume[last], l.resume[:last], l.open[:last]
	l.copied = l.here.offset
}

// wholeText returns the program with its includes inlined, once it has been read to its end.
func (l *lexer) wholeText() string { return l.inlined.String() + l.here.source.text[l.copied:] }

// includedName passes a directive. Its name is bare, in quotes or in angle brackets.
func (l *lexer) includedName() string {
	const blanks = " \t\r\n\f"
	at := l.here
	after := l.rest()[len(directive):]
	rest := strings.TrimLeft(after, blanks)
	size := sizeBefore(rest, blanks)
	name := rest[:size]
	if isAny(rest, 0, `"'<`) {
		closing := strings.Replace(rest[:1], "<", ">", 1)
		size = 2 + sizeBefore(rest[1:], closing+"\r\n")
		if !isAny(rest, size-1, closing) {
			fail(at, "the name of the file is not closed by %s", closing)
		}
		name = rest[1 : size-1]
	} else if len(rest) == len(after) && rest != "" {
		l.refuseCharacter()
	}
	if name == "" {
		fail(at, "#include needs the name of a file")
	}
	l.here.offset = len(l.here.source.text) - len(rest) + size
	return name
}

// A File is a source, with the path that messages show.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

type includedFile struct {
	File
	info fs.FileInfo
}

// find reads a file from the first folder that has it. As in Stan, a leading slash also means such a folder.
func (in *includes) find(name string) (includedFile, error) {
	if len(in.dirs) == 0 {
		if file, given := in.files[name]; given {
			return includedFile{File: file}, nil
		}
		return includedFile{}, errors.New("no folder to include from was given")
	}
	name = filepath.FromSlash(strings.TrimLeft(name, "/"))
	if !filepath.IsLocal(name) {
		return includedFile{}, errors.New("it is outside the folders to include from\nGive its folder as one of them, and name the file from there.") //nolint:revive,staticcheck // the second line is advice
	}
	for _, dir := range in.dirs {
		file, err := readWithin(dir, name)
		if !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return includedFile{}, fmt.Errorf("there is no such file in %s", strings.Join(in.dirs, " or "))
}

// readWithin reads a file, or enough to show that it is too long. No link leads it out of the folder.
func readWithin(dir, name string) (includedFile, error) {
	root, err := os.OpenRoot(filepath.Clean(dir))
	if err != nil {
		return includedFile{}, err
	}
	defer root.Close()
	// Opening a pipe could wait for ever.
	info, err := root.Stat(name)
	if err != nil {
		return includedFile{}, err
	}
	if !info.Mode().IsRegular() {
		return includedFile{}, errors.New("it is not a regular file")
	}
	file, err := root.Open(name)
	if err != nil {
		return includedFile{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	return includedFile{File{filepath.Join(dir, name), string(text)}, info}, err
}
