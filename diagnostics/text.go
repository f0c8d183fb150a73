package diagnostics

import (
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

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
