package table_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/table"
)

func readRows(rows string) error {
	_, err := table.Read(strings.NewReader(strings.ReplaceAll(rows, "|", "\n")), table.Options{})
	return err
}

func TestSummaryRowsAreRefused(t *testing.T) {
	for rows, want := range map[string]string{
		"y,x,note|1,5,a|2,7,b|4,6,c|7,6,Total":                 `line 5 looks like a row of totals ("Total")`,
		"y,x,note|1,5,|2,7,|4,6,|7,18,Grand Total":             "line 5 looks like",
		"y,x,g|1,5,a|2,7,a|4,7,b|2.33,6.33,Average":            "line 5 looks like",
		"id,name,y|1,ann,5|2,bo,7|3,cy,4|4,Mean,5.3":           "line 5 looks like",
		"g,y|Total,7|a,1|b,2|c,4":                              "line 2 looks like",
		"g,y|a,1|b,2|c,5|Total,8|Count,3":                      "line 5 looks like",
		"g,y|a,1|b,2|c,6|Average,3|Total,9":                    "line 5 looks like",
		"g,y|a,1|a,2|a Total,3|b,4|b,5|b Total,9":              "line 4 looks like",
		"g,y|a,1|a,2|Subtotal,3|b,4|b,5|Subtotal,9|c,1":        "line 4 looks like",
		"g,y|a,1|b,2|c,4|Total (all shops),7":                  "line 5 looks like",
		"g,y|a,1|b,2|c,4|,7":                                   "line 5 holds the sums",
		"g,y|a,1.1|b,2.2|c,3.3|d,1.4|Total,8.1":                "line 6 looks like",
		"g,y,a,b|a,30,1,7|b,25,2,3|c,41,2,4|Total,96,9,9|d,,,": "line 5 looks like",
		"y|3|5|2|4|6|20":                                       "line 7 holds the sums",
		"g,y|a,30|b,25|c,41|All,96":                            "line 5 holds the sums",
		"id,y,x|1,1.5,2|2,2.25,4|3,1.75,9|4,5.5,5":             "line 5 holds the sums",
	} {
		assert.ErrorContains(t, readRows(rows), want, rows)
		assert.ErrorIs(t, readRows(rows), table.ErrTotals, rows)
		_, err := table.Read(strings.NewReader(strings.ReplaceAll(rows, "|", "\n")), table.Options{KeepTotals: true})
		assert.NoError(t, err, rows)
	}
}

func TestHonestRowsAreNotSummaries(t *testing.T) {
	for _, rows := range []string{
		"y|1|2|3", "y|1|2|3|6", "y|1|1|2|4|8|16|32|64", "y|0|1|0|0|1", "y|1|-1|1|-1|1|1", "y,x|1,1|2,2|3,3",
		"brand,y|Total,1|Shell,2|Esso,4|Total,7",
		"y,brand|1,Total|2,Total|3,Total",
		"brand,y|Shell,1|Total,2|Esso,4",
		"y,rating|1,good|2,poor|7,good|5,Average",
		"looks|Beautiful|Unattractive|Average", "looks,y|Beautiful,4|Unattractive,9|Average,5", "brand,y|Shell,1|Esso,4|Total,2",
		"y,film|1,Alien|2,Heat|5,Total Recall",
		"y,year,rating|1,2024,good|5,2024,Average|7,2024,good",
	} {
		assert.NoError(t, readRows(rows), rows)
	}
}
