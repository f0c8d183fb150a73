package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/table"
)

// predictions are figures for each row of a table.
type predictions struct {
	rows     *table.Table
	inputs   []*table.Column
	headings []string
	figures  [][]float64 // by row, then by heading
}

// eachLine yields the cells of the header, and then those of each row.
func (p predictions) eachLine(text func(string) string, number func(column int, v float64) string, yield func([]string)) {
	cells := []string{text("line")}
	for _, input := range p.inputs {
		name := input.Name()
		if name == "line" || slices.Contains(p.headings, name) {
			name = "input " + name
		}
		cells = append(cells, text(name))
	}
	for _, heading := range p.headings {
		cells = append(cells, text(heading))
	}
	yield(cells)
	for row, figures := range p.figures {
		cells = []string{strconv.Itoa(p.rows.Line(row))}
		for _, input := range p.inputs {
			if input.HasWords() {
				cells = append(cells, text(input.Text(row)))
			} else {
				cells = append(cells, input.Text(row))
			}
		}
		for column, v := range figures {
			cells = append(cells, number(column, v))
		}
		yield(cells)
	}
}

func (p predictions) writeCSV(w io.Writer) error {
	p.eachLine(display.SheetText, func(_ int, v float64) string { return display.SheetNumber(v) },
		func(cells []string) { fmt.Fprintln(w, strings.Join(cells, ",")) })
	return nil
}

func (p predictions) writeAligned(w io.Writer) error {
	decimals := p.decimals()
	var lines [][]string
	p.eachLine(
		oneLine,
		func(column int, v float64) string {
			if math.IsNaN(v) {
				return "-"
			}
			return strconv.FormatFloat(v, 'f', decimals[column], 64)
		},
		func(cells []string) { lines = append(lines, cells) })
	fmt.Fprintln(w, strings.Join(display.Lines(lines, 0), "\n"))
	return nil
}

// decimals shows probabilities to three places, and other figures to three digits
// of the narrowest interval for a mean. Whole numbers get none.
func (p predictions) decimals() []int {
	places := 3
	if low := slices.Index(p.headings, "mean_low"); low >= 0 {
		places = 0
		for _, figures := range p.figures {
			if width := figures[low+1] - figures[low]; width > 0 {
				places = max(places, min(12, 2-int(math.Floor(math.Log10(width)))))
			}
		}
	}
	decimals := make([]int, len(p.headings))
	for column := range decimals {
		if slices.ContainsFunc(p.figures, func(figures []float64) bool { return figures[column] != math.Trunc(figures[column]) }) {
			decimals[column] = places
		}
	}
	return decimals
}

func (p predictions) writeJSON(w io.Writer) error {
	rows := make([]map[string]figure, len(p.figures))
	for row, figures := range p.figures {
		rows[row] = map[string]figure{"line": figure(p.rows.Line(row))}
		for column, v := range figures {
			rows[row][p.headings[column]] = figure(v)
		}
	}
	return writeJSON(w, map[string]any{"predictions": rows, "rows_used": len(rows)})
}
