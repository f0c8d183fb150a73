package formula

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestDatesAreCategoriesOnlyOnRequest(t *testing.T) {
	buildOn := func(text string, a, b, c string) error {
		data := newTable(t, numbers("y", 1, 4, 2, 8, 5, 7, 3, 9, 6), words("day", a, b, c, a, b, c, a, b, c))
		_, err := Build(data, text, Options{})
		return err
	}
	require.NoError(t, buildOn("y ~ day", "2024-01-31", "2024-02-01", "2024-02-02"))
	require.ErrorContains(t, buildOn("y ~ day", "2024-01-31", "2024-02-01", "unknown"), "factor(day)")
	for text, allowed := range map[string]bool{"y ~ day": false, "y ~ scale(day)": false, "y ~ factor(day)": true, "y ~ (1 | day)": true} {
		assert.Equal(t, allowed, buildOn(text, "01/02/2024", "02/02/2024", "03/02/2024") == nil, text)
	}
}

func TestStoredLabelsKeepTheNumbersThatTheirFileGaveThem(t *testing.T) {
	data, err := table.Read(strings.NewReader("day;share\n01/02/1970;1,5%\n03/01/1970;1.250%\n"), table.Options{DateOrder: table.DayFirst})
	require.NoError(t, err)
	for i, want := range [][]float64{{31, 2}, {0.015, 12.5}} {
		column := data.Columns()[i]
		saved := describeColumn(column)
		restored := saved.restore(saved.values(column))
		got, err := restored.Numbers()
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Equal(t, column.Text(0), restored.Text(0))
		assert.Equal(t, column.IsDate(), restored.IsDate())
	}
}

func TestADateWithoutQuotesIsNotArithmetic(t *testing.T) {
	data := newTable(t, numbers("y", 1, 4, 2, 8), words("day", "2024-01-01", "2024-02-01", "2024-03-01", "2024-04-01"))
	for _, date := range []string{"2024-01-20", "2024/01/20", "20/01/2024"} {
		_, err := Build(data, "y ~ 1", Options{Subset: "day > " + date})
		require.ErrorContains(t, err, `for the date write "`+date+`"`)
		r, err := Build(data, "y ~ 1", Options{Subset: `day > "` + date + `"`})
		require.NoError(t, err)
		assert.Equal(t, 3, r.Table.Len())
	}
}

func TestNewRowsAreInTheUnitsOfTheFit(t *testing.T) {
	fit := build(t, newTable(t, numbers("y", 1, 4, 2, 8, 5),
		words("day", "2024-01-01", "2024-02-01", "2024-03-01", "2024-04-01", "2024-05-01"), table.Parse("share", strings.Fields("5% 9% 2% 30% 8%")),
	), "y ~ day + share", "gaussian").Describe("")
	for cells, want := range map[[2]string]string{
		{"2024-06-01", "170%"}: "", {"2024-06-01", "0.17"}: "", {"2024", "17%"}: "had dates", {"2024-06-01", "17"}: "had percentages",
	} {
		rows := newTable(t, table.Parse("day", cells[:1]), table.Parse("share", cells[1:]))
		if want == "" {
			assert.NoError(t, checkUnits(rows, fit.columns))
			continue
		}
		_, err := fit.Ask(&trace.Trace{}).Predict(t.Context(), Query{Rows: rows})
		assert.ErrorContains(t, err, want)
	}
}
