package table

import (
	"math"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// heldRows reads a sheet a second time, as it is held, and only as far as it must.
type heldRows struct {
	w     workbook
	sheet string
	rows  *excelize.Rows
	at    int
}

// restoreDigits undoes excelize's rounding of large numbers to 15 digits, which would merge long identifiers.
func (h *heldRows) restoreDigits(row int, cells []string) (err error) {
	if !slices.ContainsFunc(cells, mayBeRounded) {
		return nil
	}
	if h.rows == nil {
		if h.rows, err = h.w.Rows(h.sheet); err != nil {
			return err
		}
	}
	for h.at < row && h.rows.Next() {
		h.at++
	}
	held, err := h.rows.Columns(excelize.Options{RawCellValue: true})
	for i := range min(len(cells), len(held)) {
		if mayBeRounded(cells[i]) {
			cells[i] = held[i]
		}
	}
	return err
}

func mayBeRounded(cell string) bool {
	if len(cell) < len("1E+15") || cell[0] != '-' && (cell[0] < '1' || cell[0] > '9') {
		return false
	}
	value, err := strconv.ParseFloat(cell, 64)
	return err == nil && math.Abs(value) >= 1e15
}

func (h *heldRows) close() error {
	if h.rows == nil {
		return nil
	}
	return h.rows.Close()
}
