package data

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// maxDepth limits the nesting of arrays and tuples.
const maxDepth = 64

// Parse reads CmdStan's JSON. A number becomes an int or a float64, an array becomes nested
// slices of one of those, a tuple a map[string]any, and an array of tuples a []any.
func Parse(text []byte) (map[string]any, error) {
	p := parser{text: bytes.TrimPrefix(text, []byte("\xef\xbb\xbf"))}
	if p.peek() != '{' {
		return nil, p.unexpected(`an object such as {"N": 3}`)
	}
	variables, err := p.object(0)
	if err != nil {
		return nil, err
	}
	p.skipSpace()
	if p.at < len(p.text) {
		return nil, p.unexpected("the end")
	}
	return variables, nil
}

// The format has bare NaN and Infinity, which encoding/json refuses.
type parser struct {
	text     []byte
	at       int
	variable string
}

func (p *parser) errorf(format string, args ...any) error {
	place := fmt.Sprintf("line %d", 1+bytes.Count(p.text[:p.at], []byte("\n")))
	if p.variable != "" {
		place += ", in " + p.variable
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

func (p *parser) unexpected(want string) error {
	if p.at == len(p.text) {
		return p.errorf("expected %s, but the file ends", want)
	}
	found := p.text[p.at:max(p.wordEnd(), p.at+1)]
	return p.errorf("expected %s, but found %.24q", want, found)
}

func (p *parser) skipSpace() {
	for p.at < len(p.text) && p.text[p.at] <= ' ' {
		p.at++
	}
}

// peek returns the first byte of the next token, or 0 at the end.
func (p *parser) peek() byte {
	p.skipSpace()
	if p.at == len(p.text) {
		return 0
	}
	return p.text[p.at]
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

var punctuation = [256]bool{',': true, ':': true, '[': true, ']': true, '{': true, '}': true}

func (p *parser) wordEnd() int {
	end := p.at
	for end < len(p.text) && p.text[end] > ' ' && !punctuation[p.text[end]] {
		end++
	}
	return end
}

// list reads the items between the bracket that comes next and its partner.
func (p *parser) list(depth int, closing byte, item func() error) error {
	if depth > maxDepth {
		return p.errorf("arrays and tuples nest over %d deep", maxDepth)
	}
	p.at++
	if p.accept(closing) {
		return nil
	}
	for {
		if err := item(); err != nil {
			return err
		}
		if p.accept(closing) {
			return nil
		}
		if !p.accept(',') {
			return p.unexpected("a comma or " + string(closing))
		}
	}
}

func (p *parser) object(depth int) (map[string]any, error) {
	members := map[string]any{}
	err := p.list(depth, '}', func() error {
		name, err := p.name()
		if err != nil {
			return err
		}
		if depth == 0 {
			p.variable = ""
		}
		if _, seen := members[name]; seen {
			return p.errorf("%q is given twice", name)
		}
		if depth == 0 {
			p.variable = name
		}
		if !p.accept(':') {
			return p.unexpected("a colon")
		}
		members[name], err = p.value(depth + 1)
		return err
	})
	if depth == 0 {
		p.variable = ""
	}
	return members, err
}

func (p *parser) name() (name string, err error) {
	if p.peek() != '"' {
		return "", p.unexpected("a name in double quotes")
	}
	end := p.at + 1
	for end < len(p.text) && p.text[end] != '"' {
		if p.text[end] == '\\' {
			end++
		}
		end++
	}
	if end >= len(p.text) || json.Unmarshal(p.text[p.at:end+1], &name) != nil {
		return "", p.unexpected("a name in double quotes")
	}
	p.at = end + 1
	return name, nil
}

func (p *parser) value(depth int) (any, error) {
	switch p.peek() {
	case '{':
		return p.object(depth)
	case '[':
		if bytes.HasPrefix(bytes.TrimLeft(p.text[p.at:], "[ \t\r\n"), []byte("{")) {
			return p.tuples(depth)
		}
		return p.numbers(depth)
	}
	x, whole, err := p.number()
	if whole {
		return int(x), err
	}
	return x, err
}

func (p *parser) tuples(depth int) ([]any, error) {
	var items []any
	err := p.list(depth, ']', func() error {
		item, err := p.value(depth + 1)
		items = append(items, item)
		return err
	})
	return items, err
}

// number also reports whether it is written as an integer, and is one in Stan's range.
func (p *parser) number() (x float64, whole bool, err error) {
	p.skipSpace()
	word := p.text[p.at:p.wordEnd()]
	x, whole = integer(word)
	if !whole {
		var ok bool
		x, ok = realNumber(word)
		if !ok {
			return 0, false, p.unexpected("a number")
		}
	}
	p.at += len(word)
	return x, whole, nil
}

func integer(word []byte) (float64, bool) {
	digits := bytes.TrimPrefix(word, []byte("-"))
	if len(digits) == 0 || len(digits) > 10 {
		return 0, false
	}
	var n int64
	for _, c := range digits {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = 10*n + int64(c-'0')
	}
	if len(digits) < len(word) {
		n = -n
	}
	return float64(n), n == int64(int32(n))
}

func realNumber(word []byte) (float64, bool) {
	if len(word) > 2 && word[0] == '"' && word[len(word)-1] == '"' {
		return notFinite(string(word[1 : len(word)-1]))
	}
	x, err := strconv.ParseFloat(string(word), 64)
	return x, err == nil
}

// notFinite reads the words for numbers that JSON lacks.
func notFinite(word string) (float64, bool) {
	switch strings.ToLower(word) {
	case "nan":
		return math.NaN(), true
	case "inf", "+inf", "infinity", "+infinity":
		return math.Inf(1), true
	case "-inf", "-infinity":
		return math.Inf(-1), true
	}
	return 0, false
}

// An array is a rectangle of numbers that is being read.
type array struct {
	shape []int // -1 until the first list of that axis ends
	cells []float64
	reals bool
}

func (p *parser) numbers(depth int) (any, error) {
	var a array
	if depth == 1 {
		// A variable ends before the next colon, so one allocation holds it.
		span, _, _ := bytes.Cut(p.text[p.at:], []byte(":"))
		a.cells = make([]float64, 0, 1+bytes.Count(span, []byte(",")))
	}
	if err := p.axis(&a, depth, 0); err != nil {
		return nil, err
	}
	if a.reals || len(a.cells) == 0 {
		return nest(reflect.ValueOf(a.cells), a.shape), nil
	}
	ints := make([]int, len(a.cells))
	for i, x := range a.cells {
		ints[i] = int(x)
	}
	return nest(reflect.ValueOf(ints), a.shape), nil
}

func (p *parser) axis(a *array, depth, axis int) error {
	if axis == len(a.shape) {
		a.shape = append(a.shape, -1)
	}
	length := 0
	err := p.list(depth+axis, ']', func() error {
		length++
		last := axis == len(a.shape)-1
		nested := p.peek() == '['
		if nested && (!last || length == 1 && a.shape[axis] < 0) {
			return p.axis(a, depth, axis+1)
		}
		if nested || !last {
			return p.errorf("the array is ragged: it mixes numbers and arrays")
		}
		x, whole, err := p.number()
		a.cells = append(a.cells, x)
		a.reals = a.reals || !whole
		return err
	})
	if err == nil && a.shape[axis] >= 0 && a.shape[axis] != length {
		return p.errorf("the array is ragged: a row of length %d follows one of length %d", length, a.shape[axis])
	}
	a.shape[axis] = length
	return err
}

// nest cuts a flat slice into rows that share its memory.
func nest(flat reflect.Value, shape []int) any {
	for axis := len(shape) - 1; axis > 0; axis-- {
		count := 1
		for _, n := range shape[:axis] {
			count *= n
		}
		rows := reflect.MakeSlice(reflect.SliceOf(flat.Type()), count, count)
		n := shape[axis]
		for i := range count {
			rows.Index(i).Set(flat.Slice3(i*n, (i+1)*n, (i+1)*n))
		}
		flat = rows
	}
	return flat.Interface()
}
