package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/table"
)

// checkUnits refuses plain numbers where the fit had dates or percentages, since 2024 would
// be read as a day in 1975, and 17 as 1,700%.
func checkUnits(rows *table.Table, fitted []savedColumn) error {
	for _, saved := range fitted {
		column, err := rows.Column(saved.Name)
		if err != nil || len(saved.Levels) == 0 || column.HasWords() {
			continue
		}
		numbers, _ := column.Numbers() // Any doubt is reported where the column is used.
		example := saved.Levels[len(saved.Levels)-1]
		kind, smallest := "dates", 0.0
		switch before := table.Parse("", saved.Levels); {
		case before.IsDate():
		case before.IsNumeric() && strings.ContainsAny(example, "%％"):
			kind, smallest = "percentages", math.Nextafter(1, 2)
		default:
			continue
		}
		if row := slices.IndexFunc(numbers, func(x float64) bool { return math.Abs(x) >= smallest }); row >= 0 {
			return fmt.Errorf("%s is the plain number %s, but the fit had %s, such as %q; write them alike", saved.Name, column.Text(row), kind, example)
		}
	}
	return nil
}
