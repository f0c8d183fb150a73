package main

import (
	"regexp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/table"
)

var (
	formulaWord = regexp.MustCompile("`((?:\\\\.|[^`])*)`|([\\pL\\pM\\pN_.]+)")
	escaped     = regexp.MustCompile("\\\\([`\\\\])")
)

// usedColumns returns the columns that a regression's formula names.
func usedColumns(r *formula.Regression) (used []*table.Column) {
	for _, word := range formulaWord.FindAllStringSubmatch(r.Design.Formula(), -1) {
		if word[2] == "." {
			return r.Table.Columns()
		}
		column, err := r.Table.Column(escaped.ReplaceAllString(word[1], "$1") + word[2])
		if err == nil && !slices.Contains(used, column) {
			used = append(used, column)
		}
	}
	return used
}
