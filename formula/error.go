package formula

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// Error is a mistake at one place in a formula or a prior.
type Error struct {
	Text string
	// Position counts characters of Text from 1. It is one past the last if Text ends too soon.
	Position int
	Err      error
}

// Error gives the cause, and then the text with a mark under the place.
func (e *Error) Error() string {
	const margin = 60 // characters shown on each side of the mark
	text := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, e.Text))
	at := min(max(e.Position-1, 0), len(text))
	before, after := string(text[max(at-margin, 0):at]), string(text[at:min(at+margin, len(text))])
	if at > margin {
		before = "…" + before
	}
	if at+margin < len(text) {
		after += "…"
	}
	return fmt.Sprintf("character %d: %v\n    %s%s\n    %s^", e.Position, e.Err, before, after, strings.Repeat(" ", display.Width(before)))
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// place is a character of a formula or prior.
type place struct {
	source string
	index  int // counted from 0
}

func (p place) errorf(format string, args ...any) error {
	return &Error{Text: p.source, Position: p.index + 1, Err: fmt.Errorf(format, args...)}
}

// listed joins names for a message, leaving out those past the first few.
func listed(names []string) string {
	const most = 24
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// withoutCaller drops the file and line that a model puts before a mistake,
// which would be those of this package.
func withoutCaller(err error) error { return cmp.Or(errors.Unwrap(err), err) }
