package plot

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// maxText bounds the characters that are measured. No line has room for more.
const maxText = 600

// The built-in font covers Latin, Greek and Cyrillic. It is keyed by boldness.
var (
	builtinFiles = map[bool][]byte{false: liberationsansregular.TTF, true: liberationsansbold.TTF}
	builtinFonts = sync.OnceValue(func() map[bool]*sfnt.Font {
		fonts := map[bool]*sfnt.Font{}
		for bold, file := range builtinFiles {
			fonts[bold], _ = sfnt.Parse(file) // the files are compiled in
		}
		return fonts
	})
)

func (s textStyle) face() font.Face {
	return font.Face{Font: font.Font{Size: s.size}, Face: builtinFonts()[s.bold]}
}

// isBuiltin reports whether the built-in font can set r by itself, from left to right.
func isBuiltin(r rune) bool {
	if r < unicode.MaxASCII {
		return true
	}
	glyph, err := builtinFonts()[false].GlyphIndex(nil, r)
	return err == nil && glyph != 0 && r <= 0xffff && !unicode.Is(unicode.Hebrew, r)
}

// A label is one line of text, ready to be placed.
type label struct {
	textStyle
	text  string
	width vg.Length
	// outline holds the glyphs of text that the built-in font cannot set.
	outline vg.Path

	at      vg.Point  // a point on the baseline
	anchor  vg.Length // the share of the width that lies before that point
	upright bool      // it reads upwards
}

// place moves a point from the label's own frame, whose origin starts the baseline, to the page.
func (l label) place(p vg.Point) vg.Point {
	p.X -= l.anchor * l.width
	if l.upright {
		p = vg.Point{X: -p.Y, Y: p.X}
	}
	return l.at.Add(p)
}

// A typesetter turns text into labels.
type typesetter struct {
	viewerFonts bool // whoever opens the file will set the text
	fallback    *fallback
}

func newTypesetter(fontFile []byte, viewerFonts bool) (*typesetter, error) {
	fallback, err := newFallback(fontFile)
	return &typesetter{viewerFonts, fallback}, err
}

// set spells out as \u5207 any character that cannot be shown, so that none is silently lost.
func (t *typesetter) set(text string, style textStyle) label {
	var shown, builtin strings.Builder
	foreign := 0
	for _, r := range text {
		switch {
		case !unicode.IsGraphic(r) && r != '\u200c' && r != '\u200d', !isBuiltin(r) && !t.viewerFonts && !t.fallback.has(r):
			escape := strings.Trim(fmt.Sprintf("%+q", r), "'")
			shown.WriteString(escape)
			builtin.WriteString(escape)
		case isBuiltin(r):
			shown.WriteRune(r)
			builtin.WriteRune(r)
		default:
			shown.WriteRune(r)
			foreign++
		}
	}
	l := label{textStyle: style, text: shown.String()}
	if foreign > 0 && !t.viewerFonts {
		l.outline, l.width = t.fallback.shape(l.text, style)
		return l
	}
	// In the viewer's font, a character is seldom wider than it is tall.
	face := style.face()
	l.width = face.Width(builtin.String()) + vg.Length(foreign)*style.size
	return l
}

// fit shortens text in the middle, since names tend to differ at their ends.
func (t *typesetter) fit(text string, style textStyle, room vg.Length) label {
	runes := []rune(text)
	cut := func(keep int) label {
		if keep == len(runes) {
			return t.set(text, style)
		}
		return t.set(string(slices.Concat(runes[:(keep+1)/2], []rune("…"), runes[len(runes)-keep/2:])), style)
	}
	keep := min(len(runes), maxText)
	l := cut(keep)
	for l.width > room && keep > 0 {
		keep = max(0, min(keep-1, int(vg.Length(keep)*room/l.width)))
		l = cut(keep)
	}
	return l
}

// wrap breaks text at spaces into a few lines.
func (t *typesetter) wrap(text string, style textStyle, room vg.Length) []label {
	const maxLines = 6
	var lines []label
	for words := strings.Fields(text); len(words) > 0; {
		n := 1
		for n < len(words) && (len(lines) == maxLines-1 || t.set(strings.Join(words[:n+1], " "), style).width <= room) {
			n++
		}
		lines = append(lines, t.fit(strings.Join(words[:n], " "), style, room))
		words = words[n:]
	}
	return lines
}
