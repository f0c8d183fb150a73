package diagnostics

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// wide holds the main blocks of characters that take two terminal columns: East
// Asian scripts, full-width forms and emoji.
var wide = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x1100, Hi: 0x115f, Stride: 1},
		{Lo: 0x2e80, Hi: 0x303e, Stride: 1},
		{Lo: 0x3041, Hi: 0x4dbf, Stride: 1},
		{Lo: 0x4e00, Hi: 0xa4cf, Stride: 1},
		{Lo: 0xa960, Hi: 0xa97f, Stride: 1},
		{Lo: 0xac00, Hi: 0xd7a3, Stride: 1},
		{Lo: 0xf900, Hi: 0xfaff, Stride: 1},
		{Lo: 0xfe30, Hi: 0xfe6f, Stride: 1},
		{Lo: 0xff01, Hi: 0xff60, Stride: 1},
		{Lo: 0xffe0, Hi: 0xffe6, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x1f300, Hi: 0x1f64f, Stride: 1},
		{Lo: 0x1f680, Hi: 0x1f6ff, Stride: 1},
		{Lo: 0x1f900, Hi: 0x1faff, Stride: 1},
		{Lo: 0x20000, Hi: 0x3fffd, Stride: 1},
	},
}

// displayWidth returns the terminal columns that s takes.
func displayWidth(s string) int {
	width := 0
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			width++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case unicode.Is(wide, r):
			width += 2
		default:
			width++
		}
	}
	return width
}

// printable quotes a name that would break a line or command a terminal. Labels
// come from data, and may hold anything.
func printable(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl) {
		return name
	}
	return strconv.QuoteToGraphic(name)
}

func spaces(n int) string { return strings.Repeat(" ", max(0, n)) }

// writeBullet writes text as a list item, broken between words.
func writeBullet(b *strings.Builder, text string) {
	const lineWidth = 100
	b.WriteString("\n-")
	used := 1
	for word := range strings.FieldsSeq(text) {
		width := 1 + displayWidth(word)
		if used > 1 && used+width > lineWidth {
			b.WriteString("\n ")
			used = 1
		}
		b.WriteString(" " + word)
		used += width
	}
}
