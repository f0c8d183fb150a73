package formula

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDatesAreCategoriesOnlyOnRequest(t *testing.T) {
	buildOn := func(text string, a, b, c string) error {
		data := newTable(t, numbers("y", 1, 4, 2, 8, 5, 7, 3, 9, 6), numbers("x", 3, 1, 4, 1, 5, 9, 2, 6, 5),
			words("day", a, b, c, a, b, c, a, b, c), words("shop", "p", "p", "p", "p", "q", "q", "q", "q", "q"))
		_, err := Build(data, text, Options{})
		return err
	}
	for _, dates := range [][2]string{
		{"2024-01-31", "2024-02-01"}, {"2024/1/31", "2024/2/1"}, {"31/01/2024", "01/02/2024"}, {"1/31/24", "2/1/24"},
		{"31.01.2024", "1.2.2024"}, {"31.01.24", "01.02.24"}, {"31-Jan-24", "1-FEB-24"}, {"Jan 31, 2024", "February 1, 2024"},
		{"Wednesday, 31 January 2024", "Thu 1 Feb 2024"}, {"2024-01", "2024-02"}, {"Jan-24", "Feb-24"}, {"31JAN2024", "01FEB2024"},
		{"2024-01-31T09:30:00Z", "2024-01-31 10:30:00.5+01:00"}, {"1/31/2024 9:30 PM", "2/1/2024 0:00"}, {"2024年1月31日", "2024年2月1日"},
	} {
		err := buildOn("y ~ x + day", dates[0], dates[1], "unknown")
		assertPoints(t, err, 9, "give a number of days")
		require.ErrorContains(t, err, "factor(day)")
	}
	for text, allowed := range map[string]bool{
		"y ~ 0 + day": false, "y ~ x:day": false, "y ~ (day | shop)": false,
		"y ~ factor(day)": true, "y ~ x + (1 | day)": true, "y ~ (x | shop:day)": true,
	} {
		assert.Equal(t, allowed, buildOn(text, "2024-01-31", "2024-02-01", "2024-02-02") == nil, text)
	}
	require.ErrorContains(t, buildOn("y ~ scale(day)", "31.01.2024", "01.02.2024", "02.02.2024"), "give a number of days")
	for _, labels := range [][3]string{
		{"Jan", "Feb", "March"}, {"Mon", "Tue", "Wed"}, {"0-9", "10-19", "20-29"}, {"1.2.10", "1.2.11", "1.3.12"},
		{"2018-19", "2019-20", "2020-21"}, {"4-4-2", "4-3-3", "3-5-2"}, {"May 2024", "control", "treated"},
	} {
		assert.NoError(t, buildOn("y ~ day", labels[0], labels[1], labels[2]), labels)
	}
}
