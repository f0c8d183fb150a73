package table

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kurumi-mcmc/kurumi/internal/storage/signature"
)

var (
	// ErrEncoding matches the error for bytes that are not text. See [Options].Encoding.
	ErrEncoding = errors.New("this is not UTF-8 text")
	// ErrDecimalMark matches the error for a number that could be read in two
	// ways. See [Options].Decimal.
	ErrDecimalMark = errors.New("the decimal mark is unclear")
	// ErrSpaces also matches an error about a table's shape or names, if spaces seem
	// to part its cells. They are never taken for the separator unless it is given.
	ErrSpaces = errors.New("the cells seem to be separated by spaces")
	// ErrOtherSheets also matches such an error if another sheet may be the one meant. See [Options].Sheet.
	ErrOtherSheets = errors.New("the workbook also has")
)

// Options override what [Read] works out from the file.
type Options struct {
	// Separator parts the cells. By default it is whichever of tab, semicolon,
	// comma and bar gives rows of one length.
	Separator rune
	// Decimal is '.' or ','. By default it is taken from numbers that can be read
	// in one way only.
	Decimal rune
	// HeaderLine is the line that names the columns, counted from 1. By default
	// titles and notes above the table are passed over.
	HeaderLine int
	// Missing lists the texts that mark a missing value, in any letter case, as an
	// empty cell always does. Nil means NA, N/A, <NA>, NaN, NULL, \N, a question
	// mark, and one dot or two. A spreadsheet's error, such as #N/A, is always missing.
	Missing []string
	// Encoding is that of a file with no byte-order mark. Nil means UTF-8.
	Encoding encoding.Encoding
	// DateOrder says whether 01/02/2024 is in February or January. By default it is
	// taken from the column's dates that can be read in one way only. Giving it also
	// allows years of two digits, from 1969 to 2068.
	DateOrder DateOrder
	// Sheet is the name of a workbook's sheet, or its place, counted from 1. By
	// default it is the first that is visible and not empty.
	Sheet string
	// KeepTotals takes every row for data, even one that holds the sums or means of others.
	KeepTotals bool
}

func (o Options) check() error {
	switch {
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return fmt.Errorf("the decimal mark must be '.' or ',', not %q", o.Decimal)
	case strings.ContainsRune("\"\r\n", o.Separator) || !utf8.ValidRune(o.Separator) || o.Separator == utf8.RuneError:
		return fmt.Errorf("%q cannot separate cells", o.Separator)
	case o.HeaderLine < 0:
		return fmt.Errorf("the header cannot be on line %d", o.HeaderLine)
	case o.DateOrder < 0 || o.DateOrder > MonthFirst:
		return fmt.Errorf("%d is no order of dates", o.DateOrder)
	}
	return nil
}

// Read reads CSV or TSV with a header, plain or in gzip, or a sheet of an .xlsx
// workbook. Empty rows, padding and the kind of line end make no difference.
// A flaw in the shape of the table is an error here; a flaw in a cell
// is one only when its column is used.
func Read(r io.Reader, opts Options) (*Table, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	if err := opts.check(); err != nil {
		return nil, err
	}
	if opts.Missing == nil {
		opts.Missing = []string{"NA", "N/A", "<NA>", "NaN", "NULL", `\N`, "?", ".", ".."}
	}
	r, head, err := peek(r)
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(head, signature.Zip):
		return readWorkbook(r, opts)
	case strings.HasPrefix(head, signature.Gzip):
		if r, err = gunzip(r); err == nil {
			r, head, err = peek(r)
		}
	}
	if err = cmp.Or(err, checkFormat(head)); err != nil {
		return nil, err
	}
	if opts.Sheet != "" {
		return nil, fmt.Errorf("no sheet %q, since this is text and not a workbook", opts.Sheet)
	}
	return readText(r, opts)
}

// peek returns the first bytes, and a reader that still has them.
func peek(r io.Reader) (_ io.Reader, head string, err error) {
	buffered := bufio.NewReader(r)
	first, err := buffered.Peek(signature.Size)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffered, string(first), err
}

// checkText refuses bytes that are not text. A decoder gives U+FFFD for them, which would make one label of two.
func (o Options) checkText(text string) error {
	switch {
	case o.Encoding != nil && strings.ContainsRune(text, utf8.RuneError):
		return fmt.Errorf("this is not text in the encoding that was named%.0w", ErrEncoding)
	case !utf8.ValidString(text):
		return ErrEncoding
	}
	return nil
}

func readText(r io.Reader, opts Options) (*Table, error) {
	var decoder transform.Transformer = transform.Nop
	if opts.Encoding != nil {
		decoder = opts.Encoding.NewDecoder()
	}
	text := bufio.NewReaderSize(&lineEnds{r: transform.NewReader(r, unicode.BOMOverride(decoder))}, sampleSize)
	shape, err := findLayout(text, opts)
	if err != nil {
		return nil, err
	}
	t, err := load(text, shape, opts)
	return t, shape.explain(err)
}

func load(text *bufio.Reader, shape layout, opts Options) (*Table, error) {
	for range shape.headerLine - 1 {
		if _, err := text.ReadString('\n'); err != nil {
			return nil, err
		}
	}
	rows := rowReader{newCSV(text, shape.separator), shape}
	header, _, err := rows.next()
	if err != nil {
		return nil, err
	}
	if shape.rowNames {
		header = slices.Insert(slices.Clone(header), 0, "")
	}
	loader, err := newLoader(header, shape, opts)
	if err != nil {
		return nil, err
	}
	defer loader.busy.Wait()
	for {
		cells, line, err := rows.next()
		if errors.Is(err, io.EOF) {
			return loader.finish()
		}
		if err == nil {
			err = loader.add(cells, line)
		}
		if err != nil {
			return nil, err
		}
	}
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.FieldsPerRecord, c.ReuseRecord = separator, -1, true
	c.TrimLeadingSpace = separator != '\t' // it would swallow the tabs around an empty cell
	return c
}

// rowReader yields the rows from the header on, with their lines in the file.
type rowReader struct {
	csv *csv.Reader
	layout
}

func (r rowReader) next() (cells []string, line int, err error) {
	for usedWidth(cells) == 0 {
		if cells, err = r.csv.Read(); err != nil {
			if flaw, ok := errors.AsType[*csv.ParseError](err); ok {
				err = fmt.Errorf(`line %d: a quotation mark is stray or never closed; a cell that holds one is written "like ""this"""`,
					flaw.StartLine+r.headerLine-1)
			}
			return nil, 0, err
		}
	}
	line, _ = r.csv.FieldPos(0)
	return cells, line + r.headerLine - 1, nil
}

// usedWidth counts a row's cells up to the last that is not empty.
func usedWidth(cells []string) int {
	for i, cell := range slices.Backward(cells) {
		if trim(cell) != "" {
			return i + 1
		}
	}
	return 0
}

// lineEnds turns CR and CRLF into LF. encoding/csv does not know the first.
type lineEnds struct {
	r       io.Reader
	afterCR bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	kept := p[:0]
	for rest := p[:n]; len(rest) > 0; {
		if l.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, l.afterCR = bytes.Cut(rest, []byte{'\r'})
		kept = append(kept, line...)
		if l.afterCR {
			kept = append(kept, '\n')
		}
	}
	return len(kept), err
}
