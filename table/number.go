package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// form is how a number is written, and so what it shows of the decimal mark.
type form uint8

const (
	notNumber    form = iota
	whole             // 12, 1 234
	point             // 0.5, 1,234.5, 1,234,567
	comma             // 0,5, 1.234,5, 1.234.567
	pointOrGroup      // 1.234
	commaOrGroup      // 1,234
	code              // 007, or more digits than a float64 holds: its text matters
	forms
)

// exactDigits is how many decimal digits always survive in a float64.
const exactDigits = 15

// parsePlain reads a number with no grouping and either decimal mark. A mark that
// may be grouping instead is read as decimal, and the form says so.
func parsePlain(text string) (float64, form) {
	sign, start := 1.0, 0
	if text != "" && (text[0] == '-' || text[0] == '+') {
		if start = 1; text[0] == '-' {
			sign = -1
		}
	}
	var mantissa uint64
	mark, end := -1, start
	for ; end < len(text); end++ {
		if digit := text[end] - '0'; digit <= 9 {
			mantissa = 10*mantissa + uint64(digit)
		} else if mark < 0 && (text[end] == '.' || text[end] == ',') {
			mark = end
		} else {
			break
		}
	}
	digits, decimals, exponent := end-start, 0, end < len(text)
	if mark >= 0 {
		digits, decimals = digits-1, end-mark-1
	}
	if digits == 0 || exponent && (text[end]|0x20 != 'e' || strings.ContainsRune(text[end:], '_')) {
		return 0, notNumber
	}

	written, units := whole, digits-decimals
	switch {
	case mark >= 0:
		if written = point; text[mark] == ',' {
			written = comma
		}
		if decimals == 3 && units >= 1 && units <= 3 && text[start] != '0' && !exponent {
			written += pointOrGroup - point
		}
	case !exponent && (digits > exactDigits || digits > 1 && text[start] == '0'):
		written = code
	}
	if digits <= exactDigits && !exponent {
		// Both are exact, so the quotient is correctly rounded.
		return sign * float64(mantissa) / math.Pow10(decimals), written
	}
	if written == comma {
		text = text[:mark] + "." + text[mark+1:]
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, notNumber
	}
	return value, written
}

var (
	typography = strings.NewReplacer("−", "-", "\u00a0", " ", "\u2009", " ", "\u202f", " ")
	priced     = regexp.MustCompile(`^([-+]?)(?:(\p{Sc}) ?(.+)|(.+?) ?(\p{Sc}))$`)
	// The first group may be followed by pairs, as in India's 12,34,567.
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(,)(?:\d\d,)*\d{3}(?:,\d{3})*(?:\.\d+)?` +
		`|(\.)\d{3}(?:\.\d{3})*(?:,\d+)?|([ '’])\d{3}(?:[ '’]\d{3})*(?:[.,]\d+)?)$`)
	// quantity is a number with a unit or another ornament, such as 12 kg or (0.5).
	quantity = regexp.MustCompile(`^([<>~≈(]?) ?[-+]?\d[\d.,]* ?([^\d]{0,8})$`)
)

// parseNumber also reads a number as spreadsheets display it: with grouped
// thousands, a currency sign, a typographic minus or full-width digits.
func parseNumber(text string) (value float64, written form, currency string) {
	text = typography.Replace(width.Fold.String(text))
	if parts := priced.FindStringSubmatch(text); parts != nil {
		text, currency = parts[1]+parts[3]+parts[4], parts[2]+parts[5]
	}
	if value, written = parsePlain(text); written != notNumber {
		return value, written, currency
	}
	parts := grouped.FindStringSubmatch(text)
	if parts == nil {
		return 0, notNumber, ""
	}
	value, written = parsePlain(strings.ReplaceAll(text, parts[1]+parts[2]+parts[3], ""))
	switch {
	case written == notNumber || written == code:
		return 0, notNumber, ""
	case parts[1] != "":
		written = point
	case parts[2] != "":
		written = comma
	}
	return value, written, currency
}

// areQuantities reports whether the words are all numbers with units: one and the
// same, or each after a space, as in 5 kg and 300 g. 1st and 2nd are labels.
func areQuantities(words []string) bool {
	var unit string
	same, spaced := true, true
	for i, word := range words {
		parts := quantity.FindStringSubmatch(word)
		if parts == nil {
			return false
		}
		same, spaced = same && (i == 0 || parts[1]+parts[2] == unit), spaced && strings.HasSuffix(word, " "+parts[2])
		unit = parts[1] + parts[2]
	}
	return same || spaced
}
