package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/table"
)

// pflag's help shows this after every switch, though none of ours needs a value.
const switchValues = "[=true|false]"

func init() {
	cobra.AddTemplateFunc("bareSwitches", strings.NewReplacer(switchValues, strings.Repeat(" ", len(switchValues))).Replace)
}

// offer has the shell complete a flag's value from a list.
func offer(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// choice is a flag that takes one of a few words.
type choice[T any] struct {
	target  *T
	options map[string]T
	chosen  string
}

func choose[T any](cmd *cobra.Command, target *T, flag string, options map[string]T, usage string) {
	cmd.Flags().Var(&choice[T]{target: target, options: options}, flag, usage)
	offer(cmd, flag, slices.Sorted(maps.Keys(options))...)
}

func (c *choice[T]) String() string { return c.chosen }
func (c *choice[T]) Type() string   { return "string" }

func (c *choice[T]) Set(word string) error {
	value, ok := c.options[word]
	if !ok {
		return errors.New("no such choice" + display.Suggest(word, slices.Sorted(maps.Keys(c.options))))
	}
	*c.target, c.chosen = value, word
	return nil
}

// count is a flag that takes a whole number above zero.
type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (c *count) Type() string   { return "int" }

func (c *count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number above zero")
	}
	*c = count(n)
	return nil
}

// tableFlags say how to read a table.
type tableFlags struct {
	table.Options
	encoding    string
	dropMissing bool
}

func (t *tableFlags) addTo(cmd *cobra.Command) {
	f := cmd.Flags()
	f.BoolVar(&t.dropMissing, "drop-missing", false, "leave out rows with a missing value in a column that is used")
	f.StringArrayVar(&t.Missing, "missing", nil, "`text` that marks a missing value, in place of NA, NULL, a dot and their like; may be repeated")
	choose(cmd, &t.Separator, "separator", map[string]rune{
		"comma": ',', "semicolon": ';', "tab": '\t', "bar": '|', "space": ' ', ",": ',', ";": ';', "|": '|',
	}, "`mark` between cells: comma, semicolon, tab, bar or space (default: from the file)")
	choose(cmd, &t.Decimal, "decimal", map[string]rune{"point": '.', "comma": ',', ".": '.', ",": ','},
		"decimal `mark`: point or comma (default: from the file)")
	choose(cmd, &t.DateOrder, "date-order", map[string]table.DateOrder{"dmy": table.DayFirst, "mdy": table.MonthFirst},
		"`order` in dates such as 01/02/2024: dmy or mdy (default: from the column)")
	f.StringVar(&t.Sheet, "sheet", "", "`name` or number of a workbook's sheet (default: the first)")
	// New rows are questions, and one of them may well be the mean of others.
	if t.KeepTotals = cmd.Name() == "predict"; !t.KeepTotals {
		f.BoolVar(&t.KeepTotals, "keep-totals", false, "take a row for data even if it holds the sums or means of others")
	}
	f.IntVar(&t.HeaderLine, "header-line", 0, "`line` that names the columns (default: from the file)")
	f.StringVar(&t.encoding, "encoding", "", "`name` of the file's encoding, if not UTF-8")
	offer(cmd, "encoding", "windows-1250", "windows-1251", "windows-1252", "macintosh", "shift_jis", "euc-kr", "gb18030", "big5", "utf-16le")
}

// read reads the table at path, where "-" is standard input.
func (t tableFlags) read(cmd *cobra.Command, path string) (*table.Table, error) {
	if t.encoding != "" {
		var err error
		if t.Encoding, err = htmlindex.Get(t.encoding); err != nil {
			return nil, fmt.Errorf("unknown encoding %q; use a name such as windows-1252, shift_jis or utf-16le", t.encoding)
		}
	}
	in := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	// Each line's text is garbage at once, and numbers cost the collector nothing to keep.
	defer debug.SetGCPercent(debug.SetGCPercent(40))
	data, err := table.Read(in, t.Options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sourceName(path), err)
	}
	if read, others := data.Sheets(); len(others) > 0 && t.Sheet == "" {
		cmd.PrintErrln(printable(fmt.Sprintf("Read the sheet %q. The workbook also has %q, which --sheet chooses.", read, others)))
	}
	return data, nil
}

func sourceName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}
