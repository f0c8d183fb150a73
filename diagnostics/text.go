package diagnostics

import (
	"regexp"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// writeBullet writes text as a list item.
func writeBullet(b *strings.Builder, text string) {
	b.WriteString("\n- ")
	writeWrapped(b, text, "  ")
}

// writeWrapped breaks text between words, but not inside 'single quotes', which hold what
// is to be typed. The first line is already as far in as indent.
func writeWrapped(b *strings.Builder, text, indent string) {
	const lineWidth = 100
	used := len(indent)
	for i, word := range words.FindAllString(text, -1) {
		width := display.Width(word)
		if i > 0 && used+1+width > lineWidth {
			b.WriteString("\n" + indent)
			used = len(indent)
		} else if i > 0 {
			b.WriteString(" ")
			used++
		}
		b.WriteString(word)
		used += width
	}
}

var words = regexp.MustCompile(`'[^'\n]*'\S*|\S+`)
