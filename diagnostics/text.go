package diagnostics

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// printable quotes a name that would break a line or command a terminal. Labels
// come from data, and may hold anything.
func printable(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl) {
		return name
	}
	return strconv.QuoteToGraphic(name)
}

// writeBullet writes text as a list item, broken between words.
func writeBullet(b *strings.Builder, text string) {
	const lineWidth = 100
	b.WriteString("\n-")
	used := 1
	for word := range strings.FieldsSeq(text) {
		width := 1 + display.Width(word)
		if used > 1 && used+width > lineWidth {
			b.WriteString("\n ")
			used = 1
		}
		b.WriteString(" " + word)
		used += width
	}
}
