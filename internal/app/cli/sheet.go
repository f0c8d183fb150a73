package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/table"
)

// A sheet is an answer with labels and figures in each of its rows.
type sheet struct {
	// title is for a terminal. JSON has the facts instead, and then the rows under their name.
	title string
	facts map[string]any
	name  string

	count    int
	labels   []label
	headings []string
	figures  func(row int) []float64
}

// A label is a column that says what a row is about.
type label struct {
	heading  string
	text     func(row int) string
	isNumber bool
	// isInput marks the user's own column, which gives way to the sheet's headings.
	isInput bool
	// isRepeated marks one that JSON leaves out.
	isRepeated bool
}

func counter(heading string, number func(row int) int) label {
	return label{heading: heading, isNumber: true, text: func(row int) string { return strconv.Itoa(number(row)) }}
}

// inputLabels shows columns, in which a row of the sheet has the given place.
func inputLabels(columns []*table.Column, place func(row int) int) (labels []label) {
	for _, column := range columns {
		text := func(row int) string { return column.Text(place(row)) }
		labels = append(labels, label{heading: column.Name(), text: text, isNumber: !column.HasWords(), isInput: true})
	}
	return labels
}

func (s sheet) heading(l label) string {
	isOwn := func(other label) bool { return !other.isInput && other.heading == l.heading }
	if l.isInput && (slices.Contains(s.headings, l.heading) || slices.ContainsFunc(s.labels, isOwn)) {
		return "input " + l.heading
	}
	return l.heading
}

// sheetFlags say where and how to write a sheet.
type sheetFlags struct {
	out  destination
	json bool
}

func (flags *sheetFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	flags.out.addTo(cmd, "`file` to write (default: standard output)")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print one JSON object")
}

// write makes a table for a terminal, and otherwise CSV, unless JSON is asked for.
func (flags sheetFlags) write(cmd *cobra.Command, s sheet) error {
	switch {
	case flags.json:
		return flags.out.write(cmd, s.writeJSON)
	case flags.out.path == "" && isTerminal(cmd.OutOrStdout()):
		return flags.out.write(cmd, s.writeAligned)
	}
	return flags.out.write(cmd, s.writeCSV)
}

// eachLine yields the cells of the header, and then those of each row.
func (s sheet) eachLine(text, numeral func(string) string, numbers func([]float64) []string, yield func([]string)) {
	var cells []string
	for _, l := range s.labels {
		cells = append(cells, text(s.heading(l)))
	}
	for _, heading := range s.headings {
		cells = append(cells, text(heading))
	}
	yield(cells)
	for row := range s.count {
		cells = nil
		for _, l := range s.labels {
			if l.isNumber {
				cells = append(cells, numeral(l.text(row)))
			} else {
				cells = append(cells, text(l.text(row)))
			}
		}
		yield(append(cells, numbers(s.figures(row))...))
	}
}

func (s sheet) writeCSV(w io.Writer) error {
	numbers := func(figures []float64) (cells []string) {
		for _, v := range figures {
			cells = append(cells, display.SheetNumber(v))
		}
		return cells
	}
	s.eachLine(display.SheetText, strings.Clone, numbers, func(cells []string) { fmt.Fprintln(w, strings.Join(cells, ",")) })
	return nil
}

func (s sheet) writeAligned(w io.Writer) error {
	if s.title != "" {
		fmt.Fprintf(w, "%s\n\n", printable(s.title))
	}
	var lines [][]string
	s.eachLine(oneLine, shortNumeral, s.rounded, func(cells []string) { lines = append(lines, cells) })
	words := 0
	for words < len(s.labels) && !s.labels[words].isNumber {
		words++
	}
	fmt.Fprintln(w, strings.Join(display.Lines(lines, words), "\n"))
	return nil
}

// shortNumeral cuts a long fraction, as that of a point on a grid.
func shortNumeral(text string) string {
	value, err := strconv.ParseFloat(text, 64)
	if _, fraction, _ := strings.Cut(text, "."); err != nil || len(fraction) < 10 {
		return text
	}
	return strconv.FormatFloat(value, 'f', max(2, phrase.DecimalsFor(value, 5)), 64)
}

// rounded shows a row to three digits of the width of its narrowest interval. Without one,
// and for probabilities, it gives three places. Whole numbers get none.
func (s sheet) rounded(figures []float64) (cells []string) {
	places := 3
	for _, low := range []string{"hdi_low", "mean_low"} {
		if at := slices.Index(s.headings, low); at >= 0 && figures[at+1] > figures[at] {
			places = min(12, phrase.DecimalsFor(figures[at+1]-figures[at], 3))
		}
	}
	for column, v := range figures {
		switch {
		case math.IsNaN(v):
			cells = append(cells, "-")
		case s.headings[column] == "probability":
			cells = append(cells, strconv.FormatFloat(v, 'f', 3, 64))
		case v == math.Trunc(v):
			cells = append(cells, strconv.FormatFloat(v, 'f', 0, 64))
		default:
			cells = append(cells, strconv.FormatFloat(v, 'f', places, 64))
		}
	}
	return cells
}

// writeJSON writes a row at a time, since there may be millions.
func (s sheet) writeJSON(w io.Writer) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	encode := func(value any) string {
		line.Reset()
		_ = encoder.Encode(value) // Text, figures and findings cannot fail.
		return strings.TrimSpace(line.String())
	}
	fmt.Fprint(w, "{\n")
	for _, key := range slices.Sorted(maps.Keys(s.facts)) {
		fmt.Fprintf(w, "  %s: %s,\n", encode(key), encode(s.facts[key]))
	}
	fmt.Fprintf(w, "  %s: [", encode(s.name))
	separator := ""
	for row := range s.count {
		var fields []string
		for _, l := range s.labels {
			var value any = l.text(row)
			if number, err := strconv.ParseFloat(l.text(row), 64); l.isNumber && err == nil {
				value = figure(number)
			}
			if !l.isRepeated {
				fields = append(fields, encode(s.heading(l))+": "+encode(value))
			}
		}
		for column, v := range s.figures(row) {
			fields = append(fields, encode(s.headings[column])+": "+encode(figure(v)))
		}
		fmt.Fprintf(w, "%s\n    {%s}", separator, strings.Join(fields, ", "))
		separator = ","
	}
	fmt.Fprint(w, "\n  ]\n}\n")
	return nil
}
