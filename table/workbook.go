package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// Sheets returns the name of the sheet that the table was read from, and those
// of the workbook's other visible sheets. Both are empty for any other table.
func (t *Table) Sheets() (read string, others []string) {
	if t == nil {
		return "", nil
	}
	return t.layout.sheet, slices.Clone(t.layout.otherSheets)
}

// A workbook gives its sheets as CSV, so that titles, missing marks and totals are
// treated as they are in text. Each row of a sheet is one line.
type workbook struct {
	*excelize.File
	allowed allowance
	// stale says that its formulas have no true results: a program wrote it, and no spreadsheet has saved it since.
	stale bool
}

// mostStale bounds a stale workbook, since excelize finds formulas only in a sheet that it holds whole.
const mostStale = 16 * mebibyte

func readWorkbook(r io.Reader, opts Options) (_ *Table, err error) {
	w, err := openWorkbook(r)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, w.Close()) }()
	visible := slices.DeleteFunc(w.GetSheetList(), func(name string) bool {
		shown, _ := w.GetSheetVisible(name)
		return !shown
	})
	candidates := visible
	if opts.Sheet != "" {
		name, err := findSheet(opts.Sheet, w.GetSheetList(), visible)
		if err != nil {
			return nil, err
		}
		candidates = []string{name}
	}
	opts.Separator, opts.Decimal, opts.Encoding = ',', cmp.Or(opts.Decimal, '.'), nil
	for _, name := range candidates {
		text, err := w.csv(name)
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		} else if text.width == 0 && opts.Sheet == "" {
			continue
		}
		source := layout{sheet: name, otherSheets: slices.DeleteFunc(visible, func(other string) bool { return other == name })}
		t, err := readText(text, opts)
		if err != nil {
			return nil, source.explain(err)
		}
		t.layout.sheet, t.layout.otherSheets = source.sheet, source.otherSheets
		return t, nil
	}
	return nil, errors.New("the workbook is empty")
}

func openWorkbook(r io.Reader) (workbook, error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return workbook{}, err
	}
	w := workbook{allowed: allowanceFor(len(file))}
	parts, err := openArchive(file, w.allowed)
	if err != nil {
		return w, err
	}
	if w.File, err = excelize.OpenReader(&parts.zipped); err != nil {
		if w.File != nil {
			err = errors.Join(err, w.Close())
		}
		return w, damaged(err)
	}
	calculation, err := w.GetCalcProps()
	w.stale = parts.formulas && calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	if w.stale && parts.size > mostStale {
		err = errUncalculated
	}
	if err != nil {
		return w, errors.Join(err, w.Close())
	}
	return w, w.showValues()
}

// findSheet takes a name, or failing that a place among the tabs.
func findSheet(wanted string, all, visible []string) (string, error) {
	if at := slices.IndexFunc(all, func(name string) bool { return fold(name) == fold(wanted) }); at >= 0 {
		return all[at], nil
	}
	if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(visible) {
		return visible[n-1], nil
	}
	return "", fmt.Errorf("no sheet %q%s", wanted, display.Suggest(wanted, all))
}

// literals are the parts of a number format that are not codes: text, escapes, padding, colours and locales.
var literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|e[-+]|am/pm`)

// showValues replaces the number formats, so that a number is read as it is held, not as it is
// rounded for show, and a date is read year first. A time of day or a duration stays as it is shown.
func (w workbook) showValues() error {
	if w.Styles.CellXfs == nil {
		return nil
	}
	iso := "yyyy-mm-dd hh:mm:ss"
	style, err := w.NewStyle(&excelize.Style{CustomNumFmt: &iso})
	if err != nil {
		return errors.Join(damaged(err), w.Close())
	}
	codes := map[int]string{}
	for _, format := range w.Styles.NumFmts.NumFmt {
		codes[format.NumFmtID] = literals.ReplaceAllString(strings.ToLower(format.FormatCode), "")
	}
	styles := w.Styles.CellXfs.Xf
	asDate, asHeld := styles[style].NumFmtID, new(math.MaxInt32)
	for i, s := range styles {
		if s.NumFmtID == nil {
			styles[i].NumFmtID = asHeld
			continue
		}
		code, custom := codes[*s.NumFmtID]
		if !custom {
			code = builtInCode(*s.NumFmtID)
		}
		switch clock := strings.ContainsAny(code, "hs:"); {
		case strings.ContainsAny(code, "yd") || !clock && strings.Contains(code, "m"):
			styles[i].NumFmtID = asDate
		case !clock:
			styles[i].NumFmtID = asHeld
		}
	}
	return nil
}

// builtInCode gives the kind of a format that ECMA-376 numbers, in 18.8.30: "d" for a date and "h" for a time.
func builtInCode(id int) string {
	switch {
	case 18 <= id && id <= 21, 45 <= id && id <= 47, 32 <= id && id <= 33:
		return "h"
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return "d"
	}
	return ""
}

func (w workbook) csv(sheet string) (_ *paddedLines, err error) {
	rows, err := w.Rows(sheet)
	if err != nil {
		return nil, damaged(err)
	}
	defer func() { err = cmp.Or(err, rows.Close(), rows.Error()) }()
	held := heldRows{w: w, sheet: sheet}
	defer func() { err = cmp.Or(err, held.close()) }()
	var text paddedLines
	for rows.Next() {
		cells, err := rows.Columns()
		if err == nil {
			err = held.restoreDigits(len(text.lines)+1, cells)
		}
		if err != nil {
			return nil, damaged(err)
		}
		if w.stale {
			if err := w.markFormulas(sheet, len(text.lines)+1, cells); err != nil {
				return nil, damaged(err)
			}
		}
		if !text.add(cells, w.allowed) {
			return nil, w.allowed.exceeded()
		}
	}
	return &text, nil
}

func (w workbook) markFormulas(sheet string, row int, cells []string) error {
	for i, cell := range cells {
		if cell != "" && cell != "0" { // what programs write for a result that they lack
			continue
		}
		name, err := excelize.CoordinatesToCellName(i+1, row)
		if err != nil {
			return err
		}
		formula, err := w.GetCellFormula(sheet, name)
		if err != nil {
			return err
		} else if formula != "" {
			cells[i] = uncalculated
		}
	}
	return nil
}
