package stancsv

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// maxLineBytes is room for some ten million values.
const maxLineBytes = 256 << 20

// spreadsheetError matches what follows the # of a cell such as #DIV/0!, which
// must not pass for a comment and take its draw with it.
var spreadsheetError = regexp.MustCompile(`^([A-Z][A-Z/0]+[!?]|N/A|#+,)`)

// lines reads the lines of a file that hold anything.
type lines struct {
	scanner *bufio.Scanner
	number  int
	ended   bool // the latest line has its line break

	comment   string // the latest line, if it is a comment
	isComment bool
	cells     []string // the latest line otherwise
	err       error
}

func newLines(r io.Reader) *lines {
	l := &lines{scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(nil, maxLineBytes)
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		l.ended = bytes.IndexByte(data, '\n') >= 0
		return bufio.ScanLines(data, atEOF)
	})
	return l
}

// next skips empty lines. It allows for the quotes and the empty cells at the
// end that a spreadsheet adds.
func (l *lines) next() bool {
	for l.scanner.Scan() {
		l.number++
		line := strings.TrimRight(strings.TrimSpace(strings.TrimPrefix(l.scanner.Text(), "\ufeff")), ", ")
		if strings.Trim(line, `",; `) == "" {
			continue
		}
		if strings.Contains(line, "\r") {
			l.err = l.errorf("lines must end in line feeds, not in carriage returns alone")
			return false
		}
		l.comment, l.isComment = strings.CutPrefix(strings.TrimPrefix(line, `"`), "#")
		if l.isComment = l.isComment && !spreadsheetError.MatchString(l.comment); l.isComment {
			l.comment = strings.Trim(l.comment, `", `)
			return true
		}
		l.cells = strings.Split(line, ",")
		if strings.Contains(line, `"`) {
			quoted := csv.NewReader(strings.NewReader(line))
			quoted.TrimLeadingSpace = true
			if cells, err := quoted.Read(); err == nil { // Otherwise the stray quote is reported with its cell.
				l.cells = cells
			}
		}
		for j, cell := range l.cells {
			l.cells[j] = strings.TrimSpace(cell)
		}
		return true
	}
	if l.err = l.scanner.Err(); errors.Is(l.err, bufio.ErrTooLong) {
		l.err = fmt.Errorf("line %d is over %d bytes long", l.number+1, maxLineBytes)
	}
	return false
}

func (l *lines) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", l.number, fmt.Sprintf(format, args...))
}

// numbers parses the latest line.
func (l *lines) numbers(dst []float64, columns []string) error {
	if len(l.cells) != len(columns) {
		return l.errorf("there are %d values, but the header has %d columns", len(l.cells), len(columns))
	}
	for j, cell := range l.cells {
		v, err := strconv.ParseFloat(cell, 64)
		if strings.EqualFold(cell, "-nan") { // C++ writes a NaN's sign.
			v, err = math.NaN(), nil
		}
		if err != nil || strings.Contains(cell, "_") {
			return l.errorf("%s is %.40q, which is not a number", columns[j], cell)
		}
		dst[j] = v
	}
	return nil
}
