package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// An archive is the parts of a workbook that its cells need, with their sizes and checksums verified.
type archive struct {
	zipped bytes.Buffer
	// formulas says whether any sheet has one, and size is that of the sheets and their text.
	formulas bool
	size     uint64
}

// Sheets and their text are streamed, but these parts are parsed whole, into many times their size.
var outlineParts = []string{"[content_types].xml", "_rels/.rels", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"}

// openArchive leaves out pictures, charts and caches, which excelize would hold in memory.
func openArchive(file []byte, allowed allowance) (*archive, error) {
	all, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, damaged(err)
	}
	a := &archive{}
	var names []string
	var needed []*zip.File
	var outlineSize uint64
	for _, part := range all.File {
		name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
		names = append(names, name)
		size := min(part.UncompressedSize64, uint64(allowed)+1) // so that no sum overflows
		switch {
		case slices.Contains(outlineParts, name):
			outlineSize += size
		case name == "xl/sharedstrings.xml" || path.Dir(name) == "xl/worksheets":
			a.size += size
		default:
			continue
		}
		needed = append(needed, part)
	}
	switch {
	case !slices.Contains(names, "xl/workbook.xml"):
		return nil, wrongFormat(nameArchive(names))
	case a.size > uint64(allowed):
		return nil, allowed.exceeded()
	case outlineSize > alwaysAllowed:
		return nil, fmt.Errorf("%w of %d MiB for a workbook's styles and names; save the sheet as CSV", ErrTooLarge, alwaysAllowed/mebibyte)
	}
	w := zip.NewWriter(&a.zipped)
	for _, part := range needed {
		if err := a.verify(part); err != nil {
			return nil, damaged(err)
		}
		if err := w.Copy(part); err != nil {
			return nil, damaged(err)
		}
	}
	return a, w.Close()
}

func damaged(err error) error { return fmt.Errorf("the workbook is damaged or cut short: %w", err) }

// verify reads a part to its end, where zip checks it. Excelize would take what came before a flaw for the whole sheet.
func (a *archive) verify(part *zip.File) error {
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	finder := formulaFinder{found: &a.formulas}
	_, err = io.Copy(&finder, r)
	return err
}

// A formulaFinder looks for the tag that ends a formula in what is written to it.
type formulaFinder struct {
	found *bool
	text  []byte
}

func (f *formulaFinder) Write(p []byte) (int, error) {
	const tag = "</f>"
	f.text = append(f.text[:copy(f.text, f.text[max(0, len(f.text)-len(tag)):])], p...)
	*f.found = *f.found || bytes.Contains(f.text, []byte(tag))
	return len(p), nil
}
