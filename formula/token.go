package formula

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

type kind uint8

const (
	end      kind = iota
	number        // 2.5
	name          // price, or `unit price`
	quoted        // "winter"
	operator      // +, and also brackets and commas
	call          // a name with arguments; only in a tree
)

type token struct {
	place
	kind  kind
	text  string
	value float64
}

func (t token) is(operators ...string) bool {
	return t.kind == operator && slices.Contains(operators, t.text)
}

func (t token) describe() string {
	if t.kind == end {
		return "the end"
	}
	return strconv.Quote(t.text)
}

// operators lists the longer of two that start alike first.
var operators = strings.Fields("%in% || && <= >= == != | & ! < > = ~ + - * / : ^ ( ) , . ;")

// keywords are the numbers that are written as words.
var keywords = map[string]float64{"TRUE": 1, "FALSE": 0, "Inf": math.Inf(1)}

func startsName(r rune) bool { return unicode.IsLetter(r) || r == '_' }

func continuesName(r rune) bool {
	return startsName(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '.'
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// tokenise reads source from the given character on. The last token is an end.
func tokenise(source string, from int) ([]token, error) {
	runes := []rune(source)
	if len(runes) > maxLength {
		return nil, place{source, maxLength}.errorf("the text is longer than %d characters", maxLength)
	}
	var tokens []token
	for i := from; i < len(runes); {
		if unicode.IsSpace(runes[i]) {
			i++
			continue
		}
		t := token{place: place{source, i}}
		length, err := t.scan(runes[i:])
		if err != nil {
			return nil, err
		}
		tokens, i = append(tokens, t), i+length
	}
	return append(tokens, token{place: place{source, len(runes)}}), nil
}

// scan makes t the token that rest starts with, and returns its length.
func (t *token) scan(rest []rune) (int, error) {
	switch r := rest[0]; {
	case r == '`', r == '"', r == '\'':
		return t.scanQuoted(rest)
	case isDigit(r), r == '.' && len(rest) > 1 && isDigit(rest[1]):
		return t.scanNumber(rest)
	case startsName(r), r == '.' && len(rest) > 1 && continuesName(rest[1]):
		length := 1
		for length < len(rest) && continuesName(rest[length]) {
			length++
		}
		t.kind, t.text = name, string(rest[:length])
		if value, ok := keywords[t.text]; ok {
			t.kind, t.value = number, value
		}
		return length, nil
	}
	for _, op := range operators {
		if len(rest) >= len(op) && string(rest[:len(op)]) == op {
			t.kind, t.text = operator, op
			return len(op), nil
		}
	}
	return 0, t.errorf("unexpected %q; if it is part of a column's name, put the name in `backquotes`", rest[0])
}

var bareDate = regexp.MustCompile(`^(19|20)\d\d(-\d\d-|/\d\d/)\d\d|^\d\d/\d\d/(19|20)\d\d`)

func (t *token) scanNumber(rest []rune) (int, error) {
	if start := string(rest[:min(len(rest), len(time.DateOnly))]); bareDate.MatchString(start) {
		return 0, t.errorf("%s would be arithmetic; for the date write %[1]q, or else put spaces between its parts", start)
	}
	length := 1
	for length < len(rest) {
		r := rest[length]
		signOfExponent := (r == '+' || r == '-') && unicode.ToLower(rest[length-1]) == 'e'
		if !continuesName(r) && !signOfExponent {
			break
		}
		length++
	}
	t.kind, t.text = number, string(rest[:length])
	var err error
	if t.value, err = strconv.ParseFloat(t.text, 64); err != nil {
		return 0, t.errorf("%q is not a finite number; if it is a column's name, put it in `backquotes`", t.text)
	}
	return length, nil
}

// scanQuoted reads up to the closing mark. A backslash escapes the mark or itself.
func (t *token) scanQuoted(rest []rune) (int, error) {
	var text []rune
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == rest[0]:
			if t.kind, t.text = quoted, string(text); rest[0] == '`' {
				t.kind = name
			}
			if t.kind == name && strings.TrimSpace(t.text) == "" {
				return 0, t.errorf("the name is empty")
			}
			return i + 1, nil
		case rest[i] == '\\' && i+1 < len(rest) && (rest[i+1] == rest[0] || rest[i+1] == '\\'):
			i++
		}
		text = append(text, rest[i])
	}
	return 0, t.errorf("this %c is never closed", rest[0])
}

func quote(text, mark string) string {
	return mark + strings.NewReplacer(`\`, `\\`, mark, `\`+mark).Replace(text) + mark
}

// spell writes a name as a formula must.
func spell(name string) string {
	if _, ok := keywords[name]; ok {
		return quote(name, "`")
	}
	for i, r := range name {
		if !continuesName(r) || i == 0 && !startsName(r) {
			return quote(name, "`")
		}
	}
	return name
}
