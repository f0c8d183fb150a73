package cli

import (
	"encoding/csv"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/formula"
)

// questionFlags are those that predict and effects share.
type questionFlags struct {
	query    formula.Query
	at       []string
	eachDraw bool
	sheet    sheetFlags
	table    tableFlags
}

// addTo adds the flags, with the scale that the query has as the default.
func (flags *questionFlags) addTo(cmd *cobra.Command) {
	f, q := cmd.Flags(), &flags.query
	f.StringArrayVar(&flags.at, "at", nil, "`column=value` to set in every row; several values are parted by commas; may be repeated")
	f.StringArrayVar(&q.By, "by", nil, "average the rows of each label in this `column` apart; may be repeated")
	f.StringVar(&q.Weights, "weights", "", "`column` that weights the rows of an average")
	f.BoolVar(&q.WithoutGroups, "no-groups", false, "take the effects of groups as 0")
	usual := map[bool]string{true: "formula", false: "response"}[q.AsWritten]
	choose(cmd, &q.AsWritten, "scale", map[string]bool{"formula": true, "response": false},
		"`name` of the scale: for log(y) ~ x, response is that of y, and formula that of log(y) (default "+usual+")")
	addInterval(cmd, &q.Mass)
	f.BoolVar(&flags.eachDraw, "each-draw", false, "write every draw, in place of intervals")
	flags.sheet.addTo(cmd)
	f.Var((*count)(&q.Draws), "draws", "`number` of posterior draws to use (default: all)")
	f.Uint64Var(&q.Seed, "seed", 0, "`number` that fixes the simulation")
	f.BoolVar(&q.StrictLabels, "strict-labels", false, "refuse a group that the fit has not seen")
	flags.table.addTo(cmd)
}

// open completes the query, with the rows of a table unless its path is empty.
func (flags *questionFlags) open(cmd *cobra.Command, fitPath, tablePath string) (f fit, q *formula.Questions, err error) {
	if err := checkInterval(flags.query.Mass); err != nil {
		return f, nil, err
	}
	flags.query.DropMissing = flags.table.dropMissing
	flags.query.KeepDraws = flags.eachDraw
	flags.query.At, err = parseSettings(flags.at)
	if err != nil {
		return f, nil, err
	}
	f, err = openOwn(fitPath)
	if err != nil {
		return f, nil, err
	}
	about, ok := f.about.(regression)
	if !ok {
		return f, nil, fmt.Errorf("%s is the fit of a Stan program, whose predictions are its generated quantities; "+
			"summary, hypothesis and export give them", fitPath)
	}
	if tablePath != "" {
		flags.query.Rows, err = flags.table.read(cmd, tablePath)
	}
	return f, about.Ask(f.store), err
}

func parseSettings(settings []string) (map[string][]string, error) {
	at := map[string][]string{}
	for _, setting := range settings {
		name, list, _ := strings.Cut(setting, "=")
		reader := csv.NewReader(strings.NewReader(list))
		reader.TrimLeadingSpace = true
		values, err := reader.Read()
		if err != nil {
			return nil, fmt.Errorf(`--at is %q; write a column and its values, as in price=2, season=winter,summer or city='"Nara, Japan"'`, setting)
		}
		name = strings.TrimSpace(name)
		at[name] = append(at[name], values...)
	}
	return at, nil
}
