package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/table"
)

func throughBytes(t *testing.T, whole *table.Table, rows ...int) (_ *table.Table, size int) {
	part, err := whole.Select(rows)
	require.NoError(t, err)
	data, err := part.MarshalBinary()
	require.NoError(t, err)
	var back table.Table
	require.NoError(t, back.UnmarshalBinary(data))
	require.Error(t, new(table.Table).UnmarshalBinary(data[:len(data)-1]))
	return &back, len(data)
}

func TestBytesKeepCellsLinesAndDoubts(t *testing.T) {
	whole, err := table.Read(strings.NewReader("code;size;price\n007;1;1,234\n\nx;two;2,345\n;3;3,456\n"), table.Options{})
	require.NoError(t, err)
	back, _ := throughBytes(t, whole, 2, 1, 0)
	columns := back.Columns()
	assert.Equal(t, []string{"", "x", "007"}, []string{columns[0].Text(0), columns[0].Text(1), columns[0].Text(2)})
	_, err = columns[1].Numbers()
	assert.EqualError(t, err, `line 4, column "size": "two" is not a number`)
	_, err = columns[2].Numbers()
	assert.ErrorIs(t, err, table.ErrDecimalMark)
	_, want := whole.Columns()[2].Numbers()
	assert.EqualError(t, err, want.Error())

	back, _ = throughBytes(t, whole, 0, 2)
	assert.False(t, back.Columns()[1].HasWords(), "the word is in a row that was left out")
}

func TestBytesHoldOnlyTheWordsInUseInTheirOrder(t *testing.T) {
	levels := make([]string, 1000)
	for i := range levels {
		levels[i] = fmt.Sprint("level ", 999-i)
	}
	whole, err := table.New(table.Strings("g", levels, levels...))
	require.NoError(t, err)
	back, size := throughBytes(t, whole, 700, 3, 700)
	got, codes := back.Columns()[0].Categories()
	assert.Equal(t, []string{"level 996", "level 299"}, got)
	assert.Equal(t, []int{1, 0, 1}, codes)
	assert.Less(t, size, 400)
}
