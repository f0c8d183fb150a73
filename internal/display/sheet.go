package display

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// formulaStarts make a spreadsheet compute a cell. Some locales take the
// full-width forms too.
const formulaStarts = "=+-@＝＋－＠"

// SheetText returns a quoted cell that a spreadsheet shows as text. What it would take
// for a formula gets a leading apostrophe. The quotes keep the cell whole where
// semicolons or tabs part cells.
func SheetText(s string) string {
	visible := strings.TrimLeftFunc(s, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if strings.IndexAny(visible, formulaStarts) == 0 || strings.IndexAny(s, "\t\r\n") == 0 {
		s = "'" + s
	}
	return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
}

// SheetNumber returns the shortest cell that reads back as v, or an empty one if v is
// not finite.
func SheetNumber(v float64) string {
	if !vec.Finite(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
