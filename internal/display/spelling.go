package display

import (
	"fmt"
	"strings"
)

// Suggest ends an error about an unknown name with the names that exist.
func Suggest(name string, known []string) string {
	const shown = 8
	if len(known) == 0 {
		return "; there are none"
	}
	list := "; there are " + strings.Join(known[:min(shown, len(known))], ", ")
	if len(known) > shown {
		list += fmt.Sprintf(" and %d more", len(known)-shown)
	}
	if match, ok := Closest(name, known); ok {
		return fmt.Sprintf(" (did you mean %q?)%s", match, list)
	}
	return list
}

// Closest returns the known name that is likeliest to have been mistyped.
func Closest(name string, known []string) (match string, ok bool) {
	typed := []rune(strings.ToLower(name))
	fewest := min(3, (len(typed)+1)/2)
	for _, k := range known {
		if edits := editDistance(typed, []rune(strings.ToLower(k))); edits < fewest {
			match, ok, fewest = k, true, edits
		}
	}
	return match, ok
}

// editDistance is the Levenshtein distance.
func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
