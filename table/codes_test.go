package table_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/table"
)

func TestOneNumberInTwoSpellingsIsNoLabel(t *testing.T) {
	check := func(cells string) error {
		whole, err := table.Read(strings.NewReader("y;code\n0;"+strings.ReplaceAll(cells, " ", "\n0;")+"\n"), table.Options{})
		require.NoError(t, err)
		back, _ := throughBytes(t, whole, 0, 1, 2)
		return back.Columns()[1].CheckCodes()
	}
	assert.ErrorContains(t, check("1.1 1.2 1.10"), `line 4, column "code": the label 1.1 is written in another way on line 2`)
	for _, cells := range []string{"1,10 1,1 2", "1.10 x 1.100", "12E3 5 12000"} {
		assert.Error(t, check(cells), cells)
	}
	for _, cells := range []string{"1.10 1.20 1.10", "2 2.0 2.00", "7 007 7", "1e3 1e3 10", "0.5 .5 +0.5"} {
		assert.NoError(t, check(cells), cells)
	}
}
