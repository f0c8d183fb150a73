package table_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/table"
)

func TestNewRefusesColumnsThatDoNotFit(t *testing.T) {
	x := table.Numbers("x", []float64{1, 2})
	for want, other := range map[string]*table.Column{
		`column 1 is nil`:                      nil,
		`two columns are named "x"`:            x,
		`column "y" has 1 rows, but "x" has 2`: table.Numbers("y", []float64{1}),
		`row 1, column "g": "mid" is not one`:  table.Strings("g", []string{"low", "mid"}, "low", "high"),
	} {
		_, err := table.New(x, other)
		assert.ErrorContains(t, err, want)
	}
}

func TestLookUpForgivesOnlyWhatIsUnambiguous(t *testing.T) {
	tab, err := table.New(table.Numbers("dose", nil), table.Numbers("DOSE", nil), table.Numbers("Größe  cm", nil))
	require.NoError(t, err)
	for name, want := range map[string]string{"dose": "dose", " DOSE": "DOSE", "GRÖSSE CM": "Größe  cm"} {
		c, err := tab.Column(name)
		require.NoError(t, err)
		assert.Equal(t, want, c.Name())
	}
	_, err = tab.Column("Dose")
	assert.ErrorContains(t, err, `"Dose" could mean column 1 ("dose") or column 2 ("DOSE")`)
	_, err = tab.Column("doze")
	assert.ErrorIs(t, err, table.ErrNoColumn)
	assert.ErrorContains(t, err, `did you mean "dose"?`)
}

func TestSelectedRowsRememberTheirPlace(t *testing.T) {
	tab, err := table.New(
		table.Numbers("x", []float64{1, math.NaN(), 3, math.Inf(1)}),
		table.Strings("size", []string{"large", "medium", "small", "large"}, "small", "medium", "large"))
	require.NoError(t, err)
	tab, err = tab.DropMissing("x")
	require.NoError(t, err)
	tab, err = tab.Select([]int{2, 1})
	require.NoError(t, err)

	_, err = tab.Columns()[0].Numbers()
	assert.EqualError(t, err, `row 3, column "x": "+Inf" is not a number`)
	levels, codes := tab.Columns()[1].Categories()
	assert.Equal(t, []string{"small", "large"}, levels)
	assert.Equal(t, []int{1, 0}, codes)

	_, err = tab.Select([]int{2})
	assert.EqualError(t, err, "no row 2 in a table of 2 rows")
}

func TestLabelsThatLookAlike(t *testing.T) {
	for _, slip := range []string{"Winter", "winter.", "ｗｉｎｔｅｒ"} {
		assert.EqualError(t, table.Strings("season", []string{"winter", "summer", "winter", slip}).CheckLabels(),
			`row 3, column "season": "`+slip+`" and "winter" on row 0 count as different categories`)
	}
	assert.NoError(t, table.Strings("grade", []string{"A", "A+", "A-", "", "A"}).CheckLabels())
}
