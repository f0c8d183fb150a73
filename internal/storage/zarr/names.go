package zarr

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestName leaves room for a suffix within the 255 bytes of a file name.
const longestName = 200

// reserved matches the names that Windows or Zarr keep for themselves.
var reserved = regexp.MustCompile(`(?i)^((con|prn|aux|nul|com\d|lpt\d)(\.|$)|zarr\.json$|__)`)

// Escape returns a name that is safe for a folder on every system. It writes
// what is not as %XX, and cuts a long name short. Most names are unchanged.
func Escape(name string) string { return escape(name, `/\%`+Unportable) }

// Unportable has the characters that only Windows and its file systems refuse in a name.
const Unportable = `:*?"<>|`

// EscapeLeast is like [Escape] for a file system that takes [Unportable]. A slash, which
// would part a Zarr path, becomes the division slash U+2215.
func EscapeLeast(name string) string { return escape(strings.ReplaceAll(name, "/", "\u2215"), `\`) }

func escape(name, unsafe string) string {
	var b strings.Builder
	for i, r := range name {
		if b.Len() >= longestName {
			b.WriteByte('~')
			break
		}
		atEdge := i == 0 || i == len(name)-1
		if strings.ContainsRune(unsafe, r) || unicode.IsControl(r) ||
			atEdge && (r == '.' || r == ' ') || i == 0 && reserved.MatchString(name) {
			for _, c := range utf8.AppendRune(nil, r) {
				fmt.Fprintf(&b, "%%%02X", c)
			}
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
