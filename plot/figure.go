package plot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Format is a kind of picture file.
type Format string

// The formats that a figure can be written in.
const (
	PNG Format = "png"
	SVG Format = "svg"
	PDF Format = "pdf"
)

const minWidth, defaultWidth, maxWidth = 240, 640, 2000

// A Figure is a picture that is ready to be written. Its fields may be set first. A mistake in
// making it is kept, and returned by Err, Save and Write.
type Figure struct {
	Title string
	// XLabel and YLabel replace the axis labels of a figure that has one panel.
	XLabel, YLabel string
	// Width is in points, from 240 to 2000. Zero suits the content. The height follows from it,
	// and a PNG has two pixels to the point.
	Width float64
	// Font holds a TrueType or OpenType file. PNG and PDF try it before the system's fonts for
	// characters that the built-in font lacks.
	Font []byte

	panels  []*panel  // row by row; nil leaves a gap
	columns []float64 // their relative widths; nil fits in as many as the width allows
	stacks  bool      // a narrow figure has one column instead
	shares  bool      // neighbours with the same axis label it once
	natural float64   // the width that suits the content
	legend  []key
	notes   []string
	err     error
}

func failed(err error) *Figure { return &Figure{err: fmt.Errorf("plot: %w", err)} }

func single(p *panel) *Figure {
	return &Figure{panels: []*panel{p}, columns: []float64{1}, natural: 480}
}

func (f *Figure) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.notes, text) {
		f.notes = append(f.notes, text)
	}
}

// explain adds keys to the legend, unless it has them.
func (f *Figure) explain(keys ...key) {
	for _, k := range keys {
		if !slices.Contains(f.legend, k) {
			f.legend = append(f.legend, k)
		}
	}
}

// Err returns the mistake, if any, that keeps the figure from being drawn.
func (f *Figure) Err() error {
	switch {
	case f != nil && f.err != nil:
		return f.err
	case f == nil || len(f.panels) == 0:
		return errors.New("plot: the figure is empty")
	case f.Width != 0 && !(f.Width >= minWidth && f.Width <= maxWidth):
		return fmt.Errorf("plot: the width is %g points; it must be from %d to %d", f.Width, minWidth, maxWidth)
	}
	return nil
}

// Titled sets the title and returns f.
func (f *Figure) Titled(title string) *Figure {
	if f != nil {
		f.Title = title
	}
	return f
}

// Mark puts a named cross at (x, y) in each panel that has two numeric axes, and returns f.
func (f *Figure) Mark(name string, x, y float64) *Figure {
	if f.Err() != nil {
		return f
	}
	for _, p := range f.panels {
		if p != nil && !p.x.hidden && !p.y.hidden && p.y.names == nil {
			p.add(func(a *area) {
				if at := a.at(x, y); a.Contains(at) {
					a.cross(at, ink)
				}
			})
		}
	}
	f.explain(key{name, crossKey, ink})
	return f
}

// Save writes the figure to a file whose name ends in .png, .svg or .pdf.
func (f *Figure) Save(path string) error {
	var picture bytes.Buffer
	if err := f.Write(&picture, Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))); err != nil {
		return err
	}
	return os.WriteFile(path, picture.Bytes(), 0o666)
}

// Write writes the figure to w.
func (f *Figure) Write(w io.Writer, format Format) error {
	if err := f.Err(); err != nil {
		return err
	}
	open, ok := devices[format]
	if !ok {
		return fmt.Errorf("plot: unknown format %q: use png, svg or pdf", format)
	}
	if w == nil {
		return errors.New("plot: the writer is nil")
	}
	letters, err := newTypesetter(f.Font, format == SVG)
	if err != nil {
		return err
	}
	l := f.layOut(letters)
	out := open(l.width, l.height)
	l.paint(out)
	return out.finish(w)
}
