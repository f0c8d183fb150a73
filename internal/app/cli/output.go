package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// destination is where a command writes its product.
type destination struct {
	path      string
	overwrite bool
}

func (d *destination) addTo(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVarP(&d.path, "out", "o", "", usage)
	cmd.Flags().BoolVar(&d.overwrite, "overwrite", false, "replace what is already at --out")
}

// write fills the file, or standard output if none is named. After a failure it
// leaves no file of its own making.
func (d destination) write(cmd *cobra.Command, fill func(io.Writer) error) error {
	if d.path == "" || d.path == "-" {
		return buffered(cmd.OutOrStdout(), fill)
	}
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	created := err == nil
	if d.overwrite && errors.Is(err, os.ErrExist) {
		file, err = os.Create(d.path)
	}
	if err != nil {
		return err
	}
	if err = errors.Join(buffered(file, fill), file.Close()); err != nil && created {
		err = errors.Join(err, os.Remove(d.path))
	}
	return err
}

// buffered reports a failed write at the end, so fill need not check each.
func buffered(to io.Writer, fill func(io.Writer) error) error {
	w := bufio.NewWriter(to)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printable keeps text from a table from commanding the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func oneLine(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }
