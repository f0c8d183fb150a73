package cmdstan

import (
	"math"
	"strconv"
)

// quickDigits is the most for which one product, rounded, is within 0.001 of the exact digits.
const quickDigits = 12

// appendNumber writes so many significant digits, exactly as %g does. That is most of the work of a
// short run, so numbers without an exponent take a quicker way, unless they are near a tie.
func appendNumber(to []byte, v float64, digits int) []byte {
	size := math.Abs(v)
	switch {
	case math.IsNaN(v):
		return append(to, "nan"...)
	case math.IsInf(v, 1):
		return append(to, "inf"...)
	case math.IsInf(v, -1):
		return append(to, "-inf"...)
	case digits > quickDigits || size < 1e-4 || size >= math.Pow10(digits):
		return strconv.AppendFloat(to, v, 'g', digits, 64)
	}
	// 1233/4096 is about log₁₀ 2, so this is the right number of decimals or one too many.
	decimals := digits - 1 - (int(math.Float64bits(size)>>52)-1023)*1233>>12
	scaled := size * math.Pow10(decimals)
	if scaled >= math.Pow10(digits) {
		decimals--
		scaled = size * math.Pow10(decimals)
	}
	n := int64(scaled + 0.5)
	if math.Abs(scaled-float64(n)) > 0.499 || float64(n) >= math.Pow10(digits) {
		return strconv.AppendFloat(to, v, 'g', digits, 64)
	}
	for ; decimals > 0 && n%10 == 0; decimals-- {
		n /= 10
	}
	var text [quickDigits + 8]byte
	at := len(text)
	for rest, place := uint64(n), 0; rest > 0 || place <= decimals; place++ {
		if place == decimals && place > 0 {
			at--
			text[at] = '.'
		}
		at--
		text[at] = '0' + byte(rest%10)
		rest /= 10
	}
	if v < 0 {
		to = append(to, '-')
	}
	return append(to, text[at:]...)
}
