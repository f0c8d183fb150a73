package hypothesis

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// variable returns the variable or element with the longest name that starts the text, and the
// bytes that it takes there, which are 0 if there is none. Of two that are as long, an exact one wins.
func (p *parser) variable(text string) (v value, length int, err error) {
	var found trace.Variable
	first, column := 0, 0
	for _, candidate := range p.variables {
		n := spelling(text, candidate.Name)
		if n > length || n == length && text[:n] == candidate.Name {
			found, first, length = candidate, column, n
		}
		column += candidate.Size()
	}
	if length == 0 || !strings.HasPrefix(text[length:], "[") {
		return read(p.draws, found, first), length, nil
	}
	// A label may hold brackets, so each closing one is tried.
	for end := length; end < len(text); end++ {
		if text[end] != ']' {
			continue
		}
		name := found.Name + text[length:end+1]
		element, errElement := trace.Column([]trace.Variable{found}, name)
		if errElement == nil {
			return read(p.draws, trace.Variable{Angle: found.Angle}, first+element), end + 1, nil
		}
		if err == nil {
			err = fmt.Errorf("no element %q%s", name, display.Suggest(name, elementNames(found)))
		}
	}
	if err == nil {
		err = fmt.Errorf("the bracket after %s is never closed", found.Name)
	}
	return value{}, length, err
}

func isWordPart(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.N) || r == '_' || r == '.'
}

// spelling returns the length of name at the start of text, or 0. Spaces beside a sign do not
// count, and a name does not end inside a word.
func spelling(text, name string) int {
	rest, inWord := text, false
	for _, want := range name {
		if unicode.IsSpace(want) {
			rest, inWord = strings.TrimLeftFunc(rest, unicode.IsSpace), false
			continue
		}
		if !inWord || !isWordPart(want) {
			rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		}
		got, size := utf8.DecodeRuneInString(rest)
		if got != want {
			return 0
		}
		rest, inWord = rest[size:], isWordPart(want)
	}
	if next, _ := utf8.DecodeRuneInString(rest); inWord && isWordPart(next) {
		return 0
	}
	return len(text) - len(rest)
}

// nameLike matches what a name from a formula looks like.
var nameLike = regexp.MustCompile(`^([\pL\pM\pN_.:|]|\([^()]*\)|\[[^\]]*\])+`)

// intendedName guesses where a name that no variable has was meant to end.
func intendedName(text string) string { return nameLike.FindString(text) }

func (p *parser) unknown(name string) error {
	return fmt.Errorf("no variable %q%s", name, display.Suggest(name, p.names()))
}

func (p *parser) names() []string {
	names := make([]string, len(p.variables))
	for i, v := range p.variables {
		names[i] = v.Name
	}
	return names
}

func elementNames(v trace.Variable) []string {
	names := make([]string, v.Size())
	for i := range names {
		names[i] = v.ElementName(i)
	}
	return names
}
