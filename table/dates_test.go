package table_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/table"
)

func dates(t require.TestingT, cells string, order table.DateOrder) *table.Column {
	c, err := column("x;y\n"+strings.ReplaceAll(cells, "|", ";1\n")+";1\n", "x", table.Options{DateOrder: order})
	require.NoError(t, err)
	return c
}

func TestDatesAreDaysSince1970(t *testing.T) {
	const day = 19753.0 // R's as.numeric(as.Date("2024-01-31"))
	for cells, want := range map[string][]float64{
		"2024-01-31|2024-02-01": nil, "2024/1/31|2024/2/1": nil, "31/01/2024|01/02/2024": nil, "1/31/2024|2/1/2024": nil,
		"31.01.2024|1.2.2024": nil, "31-Jan-2024|1-FEB-2024": nil, "Jan 31, 2024|February 1, 2024": nil,
		"Wednesday, 31 January 2024|Thu 1 Feb 2024": nil, "31JAN2024|01FEB2024": nil, "2024年1月31日|2024年2月1日": nil,

		"2024-01|2024-02":                                  {day - 30, day + 1},
		"1969-12-31|1/1/1970":                              {-1, 0},
		"1/31/2024 6:00 PM|2/1/2024 0:00":                  {day + 0.75, day + 1},
		"2024-01-31T06:00:00Z|2024-01-31 13:00:00.0+01:00": {day + 0.25, day + 0.5},
	} {
		if want == nil {
			want = []float64{day, day + 1}
		}
		c := dates(t, cells, 0)
		got, err := c.Numbers()
		require.NoError(t, err, cells)
		assert.Equal(t, want, got, cells)
		assert.True(t, c.IsDate() && c.IsNumeric(), cells)
		levels, _ := c.Categories()
		assert.Equal(t, strings.Split(cells, "|"), levels, "labels are as written, in order of time")
	}
}

func TestUnclearDatesAreNotGuessed(t *testing.T) {
	for cells, want := range map[string]string{
		"01/01/2024|01/02/2024":            `line 3, column "x": the order of day and month is unclear in "01/02/2024"`,
		"31/01/2024|01/31/2024":            `line 3, column "x": "01/31/2024" is not a number, or a date`,
		"2024-01-31|2024-02-01|unknown":    `line 4, column "x": "unknown"`,
		"2024-01-31|2024-02-01|2024-02-30": `line 4, column "x": "2024-02-30"`,
		"2024-01-31|45323":                 `line 3, column "x": 45323 is a number among dates`,
		"1/31/24|2/1/24":                   "has no century",
		"Jan-24|Feb-24":                    "its year is not written in full",
	} {
		c := dates(t, cells, 0)
		_, err := c.Numbers()
		assert.ErrorContains(t, err, want)
		assert.True(t, c.IsNumeric(), "%s must not become categories unasked", cells)
	}
	for order, want := range map[table.DateOrder]float64{table.DayFirst: 31, table.MonthFirst: 1} {
		got, err := dates(t, "01/02/1970|1/2/70", order).Numbers()
		require.NoError(t, err)
		assert.Equal(t, []float64{want, want}, got)
	}
	for _, labels := range []string{
		"Jan|Feb|March", "Mon|Tue", "0-9|10-19", "v1.2.10|v1.2.11", "2018-19|2019-20", "4-4-2|4-3-3", "May 2024|control|treated", "9:30|10:00",
	} {
		assert.False(t, dates(t, labels, 0).IsNumeric(), labels)
	}
}

func TestDaysAreReadBackFromTheirLabels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seconds := rapid.Int64Range(-1e10, 1e10).Draw(t, "seconds")
		c := table.Days("x", []float64{float64(seconds) / 86400, math.NaN()})
		assert.True(t, c.Missing(1))
		for _, label := range []string{c.Text(0), time.Unix(seconds, 0).In(time.FixedZone("", -9000)).Format(time.RFC3339)} {
			got, err := table.Strings("x", []string{label}).Numbers()
			require.NoError(t, err)
			assert.Equal(t, []float64{float64(seconds) / 86400}, got, label)
		}
	})
}
