package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// The layout is judged from the start of the file.
const (
	sampleSize = 1 << 20
	sampleRows = 200
)

// layout is how a file sets out its table. A wrong guess at its separator or header
// gives wrong column names, and so an error, never wrong numbers.
type layout struct {
	separator  rune
	headerLine int
	spaced     bool // spaces would have made a better separator
	rowNames   bool // each row starts with a cell that the header has no name for

	sheet       string
	otherSheets []string
}

// explain adds the likely cause to an error that a wrong guess can give.
func (l layout) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case l.spaced:
		return fmt.Errorf("%w; %w", err, ErrSpaces)
	case len(l.otherSheets) > 0 && !errors.Is(err, ErrTotals):
		return fmt.Errorf("%w; this is the sheet %q, and %w %q", err, l.sheet, ErrOtherSheets, l.otherSheets)
	}
	return err
}

// outline describes one row of the sample that is not empty.
type outline struct {
	line                         int
	width, used, filled, numbers int
	first                        string // the first cell
	quoted                       bool   // the first cell is
}

func findLayout(text *bufio.Reader, opts Options) (layout, error) {
	peeked, err := text.Peek(sampleSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return layout{}, err
	}
	if end := bytes.LastIndexByte(peeked, '\n'); err == nil && end > 0 {
		peeked = peeked[:end] // the last line is cut short
	}
	lines := strings.Split(string(peeked), "\n")
	for i, line := range lines {
		err := opts.checkText(line)
		if i == 0 && strings.ContainsRune(line, 0) {
			err = ErrEncoding
		}
		if err != nil && bytes.Contains(peeked, []byte{0, 0, 0, 0}) { // which no encoding gives
			return layout{}, wrongFormat("a binary file")
		} else if err != nil && len(line) < sampleSize {
			return layout{}, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	skipped := max(opts.HeaderLine-1, 0)
	if skipped >= len(lines) {
		return layout{}, fmt.Errorf("found no line %d to take as the header", opts.HeaderLine)
	}

	// On a tie the earlier wins: commas also occur inside numbers and sentences.
	separators := []rune{'\t', ';', ',', '|'}
	if opts.Separator != 0 {
		separators = []rune{opts.Separator}
	} else if quotedNames.MatchString(lines[skipped]) {
		separators = []rune{' '}
	}
	var best layout
	var rows, body []outline
	for i, separator := range separators {
		all := outlines(lines, skipped, separator)
		if run := longestRun(all); i == 0 || len(run) > len(body) {
			best.separator, rows, body = separator, all, run
		}
	}
	if len(rows) == 0 {
		return layout{}, errors.New("the table is empty")
	}
	if at := aboveRowNames(rows, best.separator); at == 0 || at > 0 && opts.HeaderLine == 0 {
		best.headerLine, best.rowNames = rows[at].line, true
		return best, nil
	}
	header := 0
	if opts.HeaderLine == 0 {
		header = findHeader(rows, body)
		// A table above, with fewer columns, must not pass for a title.
		header = slices.IndexFunc(rows, func(row outline) bool {
			return row == rows[header] || row.first == rows[header].first && row.first != "" && row.filled > 1
		})
	}
	if h := rows[header]; h.numbers == h.filled && opts.HeaderLine == 0 {
		if header == 0 || best.separator != ',' || h.width != 2 || opts.Separator != 0 {
			return layout{}, fmt.Errorf("line %d holds only numbers; add a line above it that names the columns", h.line)
		}
		best.separator, header = ';', 0 // one column, with decimal commas
	}
	best.headerLine = rows[header].line
	best.spaced = opts.Separator == 0 && partedBySpaces(longestRun(outlines(lines, skipped, ' ')), rows, body)
	return best, nil
}

// quotedNames is the header of R's write.table, which no separator but a space can read.
var quotedNames = regexp.MustCompile(`^"[^"]*"( "[^"]*")+ *$`)

// aboveRowNames returns the index of a header as R's write.table gives it, or −1: every row below
// has one more cell, and a name of its own in the first. Between commas the names must be
// quoted, or else a decimal comma in each row would look the same.
func aboveRowNames(rows []outline, separator rune) int {
	names := map[string]bool{}
	width := rows[len(rows)-1].width
	for i, row := range slices.Backward(rows) {
		if row.width != width {
			data := rows[i+1]
			if row.filled == width-1 && row.width == row.filled && row.numbers < row.filled && (row.filled > 1 || row.quoted) &&
				data.numbers > 0 && data.line == row.line+1 {
				return i
			}
			return -1
		}
		value, written := parsePlain(row.first)
		measured := written != notNumber && (written != whole && written != code || value < 0)
		if names[row.first] || row.first == "" || !row.quoted && (separator == ',' || measured) {
			return -1
		}
		names[row.first] = true
	}
	return -1
}

// partedBySpaces reports whether run, which spaces give, is a longer table than body: numbers
// under a row of names that is a single cell in rows. A lone column of phrases is not.
func partedBySpaces(run, rows, body []outline) bool {
	return len(run) > len(body) && run[0].numbers == 0 && run[len(run)-1].numbers > 0 &&
		slices.ContainsFunc(rows, func(row outline) bool { return row.line == run[0].line && row.width == 1 })
}

func outlines(lines []string, skipped int, separator rune) []outline {
	var rows []outline
	for r := newCSV(strings.NewReader(strings.Join(lines[skipped:], "\n")), separator); len(rows) < sampleRows; {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var line int
		if flaw, ok := errors.AsType[*csv.ParseError](err); ok {
			line = skipped + flaw.StartLine
			cells = strings.Split(lines[line-1], string(separator))
		} else {
			line, _ = r.FieldPos(0)
			line += skipped
		}
		row := outline{line: line, width: len(cells), used: usedWidth(cells), first: cells[0], quoted: strings.HasPrefix(lines[line-1], `"`)}
		for _, cell := range cells {
			if cell = trim(cell); cell != "" {
				row.filled++
			}
			if _, form, _ := parseNumber(cell); form != notNumber {
				row.numbers++
			}
		}
		comment := len(rows) == 0 && skipped == 0 && strings.HasPrefix(cells[0], "# ") && row.filled <= 2
		if row.used > 0 && !comment {
			rows = append(rows, row)
		}
	}
	return rows
}

// longestRun returns the most rows in succession that have one width above 1.
func longestRun(rows []outline) (longest []outline) {
	start := 0
	for i, row := range rows {
		if row.width != rows[start].width {
			start = i
		}
		if row.width > 1 && i+1-start > len(longest) {
			longest = rows[start : i+1]
		}
	}
	return longest
}

// findHeader returns the index of the row that names the columns: as a rule, the
// first that reaches across the body of the table.
func findHeader(rows, body []outline) int {
	reach := 0
	for _, row := range body {
		reach = max(reach, row.used)
	}
	header := slices.IndexFunc(rows, func(row outline) bool { return row.used >= reach })
	if rows[header].numbers > 0 {
		// This is data, and wider than its header, if names come before it.
		for i, row := range slices.Backward(rows[:header]) {
			if row.numbers == 0 && row.filled > 1 {
				return i
			}
		}
		return header
	}
	// Group headings have gaps in them, and notes have a gap below them.
	data := slices.IndexFunc(rows[header:], func(row outline) bool { return row.numbers > 0 })
	if data > 1 {
		first, above, last := rows[header], rows[header+data-2], rows[header+data-1]
		if last.filled > first.filled+1 || last.filled >= first.filled && last.line > above.line+1 {
			return header + data - 1
		}
	}
	return header
}
