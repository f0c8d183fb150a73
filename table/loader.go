package table

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// A batch has at least so many cells and so many rows, to be worth its bookkeeping.
const batchCells, batchRows = 1 << 15, 16

// loader gathers rows into columns. It converts one batch, a few columns to a
// core, while the next is being read.
type loader struct {
	layout
	opts         Options
	builders     []*builder
	lines        []int
	batch, spare []string
	busy         sync.WaitGroup
}

func newLoader(header []string, shape layout, opts Options) (*loader, error) {
	l := &loader{layout: shape, opts: opts}
	for _, name := range header[:usedWidth(header)] {
		if err := opts.checkText(name); err != nil {
			return nil, fmt.Errorf("line %d: %w", shape.headerLine, err)
		}
		l.builders = append(l.builders, &builder{name: tidy(name), missing: opts.Missing})
	}
	return l, nil
}

func (l *loader) add(cells []string, line int) error {
	width := len(l.builders)
	if len(cells) < width || len(cells) > width && usedWidth(cells) > width {
		count, fix := fmt.Sprint(len(cells), " cells"), "remove it if it is not data, or give every column a cell"
		if len(cells) > width {
			fix = fmt.Sprintf("a cell that holds %q needs quotation marks around it, and every column needs a name", l.separator)
			if len(cells) == width+1 && len(l.lines) == 0 {
				fix += "; if the first cell is the row's name, start the header with a separator"
			}
		} else if len(cells) == 1 {
			count = "1 cell"
		}
		return fmt.Errorf("line %d, which starts with %.40q, has %s where the header has %d; %s", line, cells[0], count, width, fix)
	}
	l.lines = append(l.lines, line)
	if l.batch = append(l.batch, cells[:width]...); len(l.batch) >= max(batchCells, batchRows*width) {
		l.convert()
	}
	return nil
}

func (l *loader) convert() {
	l.busy.Wait()
	batch, width := l.batch, len(l.builders)
	workers := min(runtime.GOMAXPROCS(0), width)
	l.batch, l.spare = l.spare[:0], batch
	for worker := range workers {
		l.busy.Go(func() {
			for column := worker; column < width; column += workers {
				l.builders[column].add(batch, column, width)
			}
		})
	}
}

func (l *loader) finish() (*Table, error) {
	l.convert()
	l.busy.Wait()
	if len(l.lines) == 0 {
		return nil, fmt.Errorf("there are no rows below the header on line %d", l.headerLine)
	}
	t := &Table{origin: origin{l.lines, true}, layout: l.layout}
	marks := decimalMarks{given: l.opts.Decimal, separator: l.separator}
	if len(l.builders) == 1 && l.separator == '\t' {
		marks.separator = ',' // nothing in a lone column speaks against plain CSV
	}
	for _, b := range l.builders {
		marks.note(b)
	}
	for _, b := range l.builders {
		c := b.finish(t.origin, marks, l.opts.DateOrder)
		for i, word := range c.words {
			if err := l.opts.checkText(word); err != nil {
				return nil, fmt.Errorf("%s: %w", t.Where(c.firstRows()[i]), err)
			}
		}
		t.columns = append(t.columns, c)
	}
	if !l.opts.KeepTotals {
		if err := t.checkSummaries(); err != nil {
			return nil, err
		}
	}
	t.columns = slices.DeleteFunc(t.columns, func(c *Column) bool { return c.name == "" })
	return t, nil
}
