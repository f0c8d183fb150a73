package syntax

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// source is one reading of a file.
type source struct {
	name, text string
	// includedAt is the directive that brought it in, if one did.
	includedAt Pos
}

// Pos is a place in a program. The zero Pos is nowhere.
type Pos struct {
	source *source
	offset int
}

// Line returns the number of the line, from 1. It counts, so keep it for messages.
func (p Pos) Line() int {
	if p.source == nil {
		return 0
	}
	return 1 + strings.Count(p.source.text[:p.offset], "\n")
}

// Errorf returns the mistake at this place.
func (p Pos) Errorf(format string, args ...any) *Error {
	e := &Error{Message: fmt.Sprintf(format, args...)}
	if p.source == nil {
		return e
	}
	text := p.source.text
	start := strings.LastIndexByte(text[:p.offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	e.File = p.source.name
	e.Line = p.Line()
	e.Column = 1 + utf8.RuneCountInString(text[start:p.offset])
	e.Text = strings.TrimSuffix(line, "\r")
	for at := p.source.includedAt; at.source != nil; at = at.source.includedAt {
		e.IncludedFrom = append(e.IncludedFrom, fmt.Sprintf("%s:%d", at.source.name, at.Line()))
	}
	return e
}

// Error is a mistake in a program, or a part of Stan that is left out.
type Error struct {
	File string
	// Line and Column count from 1, and Column counts characters.
	Line, Column int
	Message      string
	// Text is the line of the source.
	Text string
	// IncludedFrom has the file and line of each #include that led here, innermost first.
	IncludedFrom []string
	// Unsupported names the function or feature that is left out. It is empty if the program is wrong.
	Unsupported string
}

// Is matches [errors.ErrUnsupported] if the program uses a part of Stan that is left out.
func (e *Error) Is(target error) bool { return target == errors.ErrUnsupported && e.Unsupported != "" }

// Error gives the place, the first line of the message, the source with a caret, and then the message's other lines.
func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	headline, details, _ := strings.Cut(e.Message, "\n")
	number := strconv.Itoa(e.Line)
	text, indent := excerpt(e.Text, e.Column-1)
	var b strings.Builder
	fmt.Fprintf(&b, "%s:%d:%d: %s\n", e.File, e.Line, e.Column, headline)
	fmt.Fprintf(&b, "  %s | %s\n", number, text)
	fmt.Fprintf(&b, "  %*s | %s^", len(number), "", indent)
	if details != "" {
		b.WriteString("\n" + details)
	}
	for _, place := range e.IncludedFrom {
		b.WriteString("\nincluded from " + place)
	}
	return b.String()
}

// excerpt returns the printable part of a line around a character, and the blanks that lead up to that.
func excerpt(line string, at int) (text, indent string) {
	const reach = 100
	var shown, blanks strings.Builder
	if at > reach {
		shown.WriteString("...")
		blanks.WriteString("   ")
	}
	i := -1
	for _, r := range line {
		if i++; i < at-reach {
			continue
		}
		if i > at+reach {
			shown.WriteString("...")
			break
		}
		if r != '\t' && !unicode.IsGraphic(r) {
			r = utf8.RuneError
		}
		shown.WriteRune(r)
		if i < at {
			blanks.WriteString(blank(r))
		}
	}
	return shown.String(), blanks.String()
}

// blank returns white space that is as wide in a terminal as a character.
func blank(r rune) string {
	switch {
	case r == '\t':
		return "\t"
	case unicode.In(r, unicode.Mn, unicode.Me):
		return ""
	case unicode.In(r, unicode.Han, unicode.Hangul), r >= 0x3000 && r <= 0x30FF, r >= 0xFF01 && r <= 0xFF60, r >= 0x1F300 && r <= 0x1FAFF:
		return "  "
	}
	return " "
}
