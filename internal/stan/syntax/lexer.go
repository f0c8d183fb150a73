package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken  tokenKind = iota
	wordToken           // a name or a keyword
	symbolToken
	stringToken // with its quotes
	intToken
	realToken
	imaginaryToken
	dotToken // such as .5, which is a real or the field of a tuple
)

type token struct {
	kind tokenKind
	text string
	at   Pos
	// opensScope is set by the parser on a brace that it knows not to start a variate.
	opensScope bool
}

// String describes the token for a message.
func (t token) String() string {
	switch t.kind {
	case endToken:
		return "the end of the program"
	case stringToken:
		return "a string"
	default:
		return strconv.Quote(Abridge(t.text))
	}
}

// end returns the place just after the token.
func (t token) end() Pos { return Pos{t.at.source, t.at.offset + len(t.text)} }

// Abridge cuts a name or other ASCII text that is too long for a message.
func Abridge(text string) string {
	const longest = 80
	if len(text) > longest {
		return text[:longest] + "..."
	}
	return text
}

// lexer cuts a program into tokens, and follows its includes.
type lexer struct {
	// here is the next byte to read, and resume has the same for each file that is including another.
	here   Pos
	resume []Pos
	includes
}

// fail stops the parse. [Parse] recovers the error.
func fail(at Pos, format string, args ...any) { panic(at.Errorf(format, args...)) }

func (l *lexer) rest() string { return l.here.source.text[l.here.offset:] }

func (l *lexer) scan() token {
	l.skipBlanks()
	rest := l.rest()
	kind, size := endToken, 0
	switch {
	case rest == "":
	case isLetter(rest[0]):
		kind, size = wordToken, wordSize(rest)
	case isDigit(rest, 0), rest[0] == '.' && isDigit(rest, 1):
		kind, size = scanNumber(rest)
	case rest[0] == '"':
		kind, size = stringToken, 2+strings.IndexAny(rest[1:], "\"\r\n")
		if size == 1 || rest[size-1] != '"' {
			fail(l.here, "this string is not closed on its line")
		}
	default:
		kind, size = symbolToken, symbolSize(rest)
		if size == 0 {
			l.refuseCharacter()
		}
	}
	t := token{kind: kind, text: rest[:size], at: l.here}
	l.here.offset += size
	return t
}

// skipBlanks passes white space and comments, and enters and leaves included files.
func (l *lexer) skipBlanks() {
	for {
		switch rest := l.rest(); {
		case rest == "":
			if len(l.resume) == 0 {
				return
			}
			l.leaveFile()
		case rest[0] == ' ', rest[0] == '\n', rest[0] == '\t', rest[0] == '\r', rest[0] == '\f':
			l.here.offset++
		case strings.HasPrefix(rest, "//"):
			l.here.offset += sizeBefore(rest, "\r\n")
		case strings.HasPrefix(rest, "/*"):
			size := strings.Index(rest[2:], "*/")
			if size < 0 {
				fail(l.here, "this comment is not closed by */")
			}
			l.here.offset += size + len("/**/")
		case strings.HasPrefix(rest, directive):
			l.enterFile()
		default:
			return
		}
	}
}

func (l *lexer) refuseCharacter() {
	switch r, size := utf8.DecodeRuneInString(l.rest()); {
	case r == '#':
		fail(l.here, "comments that start with # were removed in Stan 2.33\nWrite // instead.")
	case r == '_':
		fail(l.here, "a name must start with a letter")
	case r == '.':
		fail(l.here, "unexpected \".\"\nA name has only letters, digits and underscores, and the fields of a tuple are numbered, as in t.1.")
	case r == 0, r == utf8.RuneError && size == 1:
		fail(l.here, "unexpected byte %#02x\nA program is text in UTF-8.", l.rest()[0])
	case r >= utf8.RuneSelf:
		fail(l.here, "unexpected character %#U\nOutside comments and strings, a program has only ASCII characters.", r)
	default:
		fail(l.here, "unexpected character %q", r)
	}
}

// sizeBefore returns how much of a text comes before the first of some characters.
func sizeBefore(text, stops string) int {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return i
	}
	return len(text)
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

func isAny(text string, i int, set string) bool {
	return i < len(text) && strings.IndexByte(set, text[i]) >= 0
}

func wordSize(text string) int {
	i := 0
	for i < len(text) && (isLetter(text[i]) || isDigit(text, i) || text[i] == '_') {
		i++
	}
	return i
}

// afterDigits passes the digits from i on, which single underscores may part.
func afterDigits(text string, i int) int {
	for isDigit(text, i) {
		i++
		if isAny(text, i, "_") && isDigit(text, i+1) {
			i++
		}
	}
	return i
}

func scanNumber(text string) (kind tokenKind, size int) {
	kind, size = intToken, afterDigits(text, 0)
	if isAny(text, size, ".") {
		kind = realToken
		if size == 0 {
			kind = dotToken
		}
		size = afterDigits(text, size+1)
	}
	if isAny(text, size, "eE") {
		exponent := size + 1
		if isAny(text, exponent, "+-") {
			exponent++
		}
		if isDigit(text, exponent) {
			kind, size = realToken, afterDigits(text, exponent)
		}
	}
	if isAny(text, size, "i") {
		return imaginaryToken, size + 1
	}
	return kind, size
}

// symbolSize returns the length of the longest symbol that starts a text, or 0.
func symbolSize(text string) int {
	switch text[:min(3, len(text))] {
	case "%/%", ".*=", "./=":
		return 3
	}
	switch text[:min(2, len(text))] {
	case "+=", "-=", "*=", "/=", "==", "!=", "<=", ">=", "&&", "||", ".*", "./", ".^":
		return 2
	}
	if isAny(text, 0, `{}()[]<>,;|?:!-+^'*/%\~=`) {
		return 1
	}
	return 0
}
