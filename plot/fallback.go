package plot

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"
)

var (
	// systemFonts is read only when a character needs it. It is nil if there are none.
	systemFonts = sync.OnceValue(func() *fontscan.FontMap {
		fonts := fontscan.NewFontMap(log.New(io.Discard, "", 0))
		if fonts.UseSystemFonts("") != nil {
			return nil
		}
		fonts.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
		return fonts
	})
	// systemFontsLock guards the map and its faces, which cache as they are used.
	systemFontsLock sync.Mutex
)

// A fallback sets text that is beyond the built-in font, in the user's font or the system's.
type fallback struct {
	user    []*font.Face
	builtin map[bool]*font.Face
	bold    bool
	shaper  shaping.HarfbuzzShaper
}

func newFallback(file []byte) (*fallback, error) {
	f := &fallback{builtin: map[bool]*font.Face{}}
	if len(file) > 0 {
		var err error
		if f.user, err = font.ParseTTC(bytes.NewReader(file)); err != nil {
			return nil, fmt.Errorf("plot: the font is not a TrueType or OpenType file: %w", err)
		}
	}
	return f, nil
}

// find returns a face that has an outline for r, or nil.
func (f *fallback) find(r rune) *font.Face {
	draws := func(face *font.Face) bool {
		glyph, ok := face.NominalGlyph(r)
		if ok {
			_, ok = face.GlyphData(glyph).(font.GlyphOutline)
		}
		return ok
	}
	if f.builtin[f.bold] == nil {
		f.builtin[f.bold], _ = font.ParseTTF(bytes.NewReader(builtinFiles[f.bold])) // the file is compiled in
	}
	if draws(f.builtin[f.bold]) {
		return f.builtin[f.bold]
	}
	if i := slices.IndexFunc(f.user, draws); i >= 0 {
		return f.user[i]
	}
	if fonts := systemFonts(); fonts != nil {
		if face := fonts.ResolveFace(r); face != nil && draws(face) {
			return face
		}
	}
	return nil
}

func (f *fallback) has(r rune) bool {
	systemFontsLock.Lock()
	defer systemFontsLock.Unlock()
	return f.find(r) != nil
}

// ResolveFace implements [shaping.Fontmap].
func (f *fallback) ResolveFace(r rune) *font.Face {
	if face := f.find(r); face != nil {
		return face
	}
	return f.builtin[f.bold]
}

// shape returns the outline and width of one line, with letters joined and ordered as their script needs.
func (f *fallback) shape(text string, style textStyle) (outline vg.Path, width vg.Length) {
	systemFontsLock.Lock()
	defer systemFontsLock.Unlock()
	f.bold = style.bold

	const em = 1000
	runes := []rune(text)
	runs := new(shaping.Segmenter).Split(shaping.Input{Text: runes, RunEnd: len(runes), Direction: di.DirectionLTR, Size: fixed.I(em)}, f)
	for start := 0; start < len(runs); start++ {
		end := start
		for end < len(runs) && runs[end].Direction == di.DirectionRTL {
			end++
		}
		slices.Reverse(runs[start:end])
		start = end
	}

	points := func(v fixed.Int26_6) vg.Length { return vg.Length(v) / 64 / em * style.size }
	outline = vg.Path{}
	for _, run := range runs {
		scale := style.size / vg.Length(run.Face.Upem())
		for _, glyph := range f.shaper.Shape(run).Glyphs {
			if drawn, ok := run.Face.GlyphData(glyph.GlyphID).(font.GlyphOutline); ok {
				appendGlyph(&outline, drawn, vg.Point{X: width + points(glyph.XOffset), Y: points(glyph.YOffset)}, scale)
			}
			width += points(glyph.Advance)
		}
	}
	return outline, width
}

func appendGlyph(path *vg.Path, glyph font.GlyphOutline, origin vg.Point, scale vg.Length) {
	var last vg.Point
	for _, segment := range glyph.Segments {
		var p [3]vg.Point
		for i, arg := range segment.Args {
			p[i] = origin.Add(vg.Point{X: vg.Length(arg.X), Y: vg.Length(arg.Y)}.Scale(scale))
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			path.Move(p[0])
		case opentype.SegmentOpLineTo:
			path.Line(p[0])
		case opentype.SegmentOpQuadTo: // PDF has only cubic curves
			path.CubeTo(last.Add(p[0].Scale(2)).Scale(1.0/3), p[1].Add(p[0].Scale(2)).Scale(1.0/3), p[1])
		case opentype.SegmentOpCubeTo:
			path.CubeTo(p[0], p[1], p[2])
		}
		last = (*path)[len(*path)-1].Pos
	}
}
