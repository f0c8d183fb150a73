package table_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
	"github.com/kurumi-mcmc/kurumi/table"
)

func column(text, name string, opts table.Options) (*table.Column, error) {
	t, err := table.Read(strings.NewReader(text), opts)
	if err != nil {
		return nil, err
	}
	return t.Column(name)
}

func numbers(text string, opts table.Options) ([]float64, error) {
	c, err := column(text, "x", opts)
	if err != nil {
		return nil, err
	}
	return c.Numbers()
}

// resavings all hold x = 0.5, -2.25 and 1234.
var resavings = map[string]string{
	"plain":                 "x,y\n0.5,1\n-2.25,2\n1234,3\n",
	"byte-order mark":       "\ufeffx,y\r\n0.5,1\r\n-2.25,2\r\n1234,3",
	"UTF-16":                "\xff\xfe" + strings.Join(strings.Split("x\ty\r\n0.5\t1\r\n-2.25\t2\r\n1234\t3", ""), "\x00") + "\x00",
	"mixed line ends":       "x,y\r0.5,1\r\n-2.25,2\n1234,3\r",
	"semicolons":            "x;y\n0,5;1,5\n-2,25;2,5\n1234;3,5\n",
	"comma in every row":    "y, cm;x\n1;0,5\n2;-2,25\n3;1234,0\n",
	"quoted commas":         "x,y\n\"0,5\",1\n\"-2,25\",2\n1234,3\n",
	"bars":                  "x|y\n0.5|1\n-2.25|2\n1234|3\n",
	"tabs with gaps":        "w\ty\tx\n\t\t0.5\n1\t\t-2.25\n\t3\t1234\n",
	"padded header":         " X\u00a0, y\n 0.5 , 1\n-2.25, \"2\"\n1234, 3\n",
	"empty rows":            "\n\nx,y\n,\n0.5,1\n  \n-2.25,2\n1234,3\n,\n,\n",
	"title":                 "The \"big\" survey\n\nx,y\n0.5,1\n-2.25,2\n1234,3\n",
	"padded title":          "Survey,\n,\nx,y\n0.5,1\n-2.25,2\n1234,3\n",
	"titles with commas":    "Survey, 2024\nKyoto, Japan\nx;y\n0,5;1\n-2,25;2\n1234,0;3\n",
	"notes":                 "Source,the lab\n\nx,y\n0.5,1\n-2.25,2\n1234,3\n",
	"comments":              "# made today, by hand\nx,y\n0.5,1\n-2.25,2\n1234,3\n",
	"group headings":        "Inputs,,,Outputs\nx,a,b,y\n0.5,1,1,1\n-2.25,2,2,2\n1234,3,3,3\n",
	"sep line":              "sep=;\nx;y\n0.5;1\n-2.25;2\n1234;3\n",
	"row names":             ",x\n0,0.5\n1,-2.25\n2,1234\n",
	"write.table":           "\"x\" \"y\"\n\"1\" 0.5 1\n\"2\" -2.25 2\n\"3\" 1234 3\n",
	"write.table, no names": "\"x\" \"y\"\n0.5 1\n-2.25 2\n1234 3\n",
	"write.table, commas":   "\"x\",\"y\"\n\"a b\",0.5,1\n\"c\",-2.25,2\n\"d\",1234,3\n",
	"write.table, unquoted": "x\ty\n7\t0.5\t1\n3\t-2.25\t2\n12\t1234\t3\n",
	"write.table, tabs":     "\"x\"\t\"y\"\n\"1\"\t0.5\tNA\n\"2\"\t-2.25\tNA\n\"3\"\t1234\tNA\n",
	"percentages":           "x,y\n50%,1\n-225.0 %,2\n\"123,400%\",3\n",
	"percentages, commas":   "x;y\n50,0\u00a0%;1\n-225%;2\n123400%;3\n",
	"trailing separators":   "x,y\n0.5,1,\n-2.25,2,\n1234,3,\n",
	"years as names":        "x,2023,2024\n0.5,1,1\n-2.25,2,2\n1234,3,3\n",
	"text over two lines":   "\"a\nnote\",x\n\"one;\ntwo\",0.5\n,-2.25\nc,1234\n",
	"one column":            "x\n0.5\n-2.25\n1234\n",
	"one column, commas":    "x\n0,5\n-2,25\n1234\n",
	"exponents":             "x;y\n5e-1;1\n-2,25E+00;2\n1,234e3;3\n",
	"thousands commas":      "x,y\n0.5,1\n-2.25,2\n\"1,234\",3\n",
	"thousands points":      "x;y\n0,5;1\n-2,25;2\n1.234;3\n",
	"thousands spaces":      "x;y\n0,5;1\n-2,25;2\n1\u202f234,00;3\n",
	"currency":              "x,y\n$0.50,1\n-$2.25,2\n\"$1,234.00\",3\n",
	"typography":            "x,y\n０.５,1\n−2.25,2\n1’234,3\n",
}

func TestResavingsGiveTheSameNumbers(t *testing.T) {
	for name, text := range resavings {
		tab, err := table.Read(iotest.OneByteReader(strings.NewReader(text)), table.Options{})
		require.NoError(t, err, name)
		x, err := tab.Column("x")
		require.NoError(t, err, name)
		got, err := x.Numbers()
		require.NoError(t, err, name)
		assert.Equal(t, []float64{0.5, -2.25, 1234}, got, name)
	}
}

var flawed = map[string]string{
	"x,y\n1,2\n\nx,y,z\n3,4,5\n6,7,8\n":          `line 4, which starts with "x", has 3 cells`,
	"":                                           `the table is empty`,
	"x,y\n":                                      `no rows below the header on line 1`,
	"1,2\n3,4\n":                                 `line 1 holds only numbers`,
	"Title\n\nx,y\n1,2\noops,3\n":                `line 5, column "x": "oops" is not a number`,
	"x,y\r\n1,2\r\ninf,3\r\n":                    `line 3, column "x": "inf" is not a number`,
	"x,y\n1e999,2\n":                             `"1e999" is not a number`,
	"x,y\n0x10,2\n1_0,3\n":                       `"0x10" is not a number`,
	"x,y\n5²,2\n":                                `"5²" is not a number`,
	"x,y\nkg,cm\n1,2\n":                          `line 2, column "x": "kg" is not a number`,
	"x;y\n1.234;2\n":                             `line 2, column "x": the decimal mark is unclear: "1.234" could be 1.234 or 1234`,
	"x,y\n7,1\n\"1,234\",2\n":                    `line 3, column "x": the decimal mark is unclear: "1,234" could be 1.234 or 1234`,
	"x;y\n0.5;1\n0,5;2\n":                        `"0,5" has a decimal comma, but "0.5" on line 2 has a point`,
	"x,y\n$1,2\n€2,3\n":                          `"€2" is in another currency than "$1" on line 2`,
	"x,y\n1,5,1\n2,7,2\n":                        `has 3 cells where the header has 2`,
	"x\ty\n1.5\t5\t1\n2.5\t7\t2\n":               `has 3 cells where the header has 2`,
	"x\ty\na\t5\t1\na\t7\t2\n":                   `has 3 cells where the header has 2`,
	"x,y\n17%,1\n18,2\n":                         `line 3, column "x": 18 has no percent sign`,
	"x,y\n17%,1\noops,2\n":                       `line 3, column "x": "oops" is not a number`,
	"x;y\n1;1\n1.234%;2\n1.234%;2\n":             `1 has no percent sign`,
	"x;y\n2%;1\n2%;1\n1.234%;2\n":                `line 4, column "x": the decimal mark is unclear`,
	"x,y\n0,5,1\n0,7,2\n":                        `line 2, which starts with "0", has 3 cells where the header has 2`,
	"x,y\n1,2\n3,4\nSource: us\n":                `line 4, which starts with "Source: us", has 1 cell where the header has 2`,
	"x,y\n1,\"a\n2,b\n3,c\n":                     `line 2: a quotation mark`,
	"g,x\na,1\nb,2\nAverage,1.5\n":               `line 4 looks like a row of totals`,
	"g,x,y\na,1,0.1\nb,2,0.2\nc,4,0.4\n,7,0.7\n": `line 5 holds the sums`,
	"g,x\na,1\nb,2\nTotal:,3\n":                  `line 4 looks like a row of totals`,
	"x,g\n1,a\n2,Z\xfcrich\n":                    `line 3: this is not UTF-8 text`,
	"x\x00,\x00y\x00\n\x001\x00":                 `line 1: this is not UTF-8 text`,
	"x,x\n1,2\n":                                 `"x" could mean column 1 ("x") or column 2 ("x")`,
	"Title\nxs,y\n1,2\n":                         `no column "x" in the header on line 2`,
	"x,y\n1,2\n\nx,y\n3,4\n5,6\n7,8\n":           `line 4, column "x": "x" is not a number`,
}

func TestFlawsAreNamed(t *testing.T) {
	for text, want := range flawed {
		_, err := numbers(text, table.Options{})
		assert.ErrorContains(t, err, want, "%q", text)
	}
}

func TestOptions(t *testing.T) {
	for _, c := range []struct {
		text string
		opts table.Options
		want float64
	}{
		{"x;y\n1.234;2\n", table.Options{Decimal: '.'}, 1.234},
		{"x;y\n1.234;2\n", table.Options{Decimal: ','}, 1234},
		{"x;y\n1.234;2,5\n", table.Options{}, 1234},
		{"x,y\n1.234,2\n", table.Options{}, 1.234},
		{"y   x\n1   2\n", table.Options{Separator: ' '}, 2},
		{"Year,2024\nx,y\n1,2\n", table.Options{HeaderLine: 2}, 1},
		{"x,g\n1,Z\xfcrich\n", table.Options{Encoding: charmap.Windows1252}, 1},
	} {
		got, err := numbers(c.text, c.opts)
		require.NoError(t, err, c.text)
		assert.Equal(t, []float64{c.want}, got, c.text)
	}
	for _, opts := range []table.Options{{Decimal: 'x'}, {Separator: '"'}, {Separator: -1}, {HeaderLine: -1}, {HeaderLine: 9}, {Decimal: ','}} {
		_, err := numbers("x,y\n0.5,1\n", opts)
		assert.Error(t, err, "%+v", opts)
	}
}

func TestSpacesAreSuspectedOnlyWhereTheyMakeATable(t *testing.T) {
	for text, want := range map[string]bool{
		"x y\n1 2\n3 4\n":                     true,
		"Sales\n\n  x   y\n  1   2\n 30  4\n": true,
		"x y\n1,5 2\n2,5 3,1\n":               true,
		"x y\n1,5 2,5\n2,5 3,1\n":             true,
		"unit price\n1\n2\n":                  false,
		"full name\nAda King\nAlan Kay\n":     false,
		"weight\n12 kg\n13 kg\n":              false,
		"a, b\n1, 2\n3,5, 4\n":                false,
	} {
		_, err := numbers(text, table.Options{})
		require.Error(t, err, text)
		assert.Equal(t, want, errors.Is(err, table.ErrSpaces), text)
	}
}

func TestMissingValues(t *testing.T) {
	const text = "x,y\n1,a\n,b\nNA,c\nn/a,d\n-999,e\n"
	x, err := column(text, "x", table.Options{})
	require.NoError(t, err)
	assert.ErrorIs(t, x.CheckComplete(), table.ErrMissing)
	assert.ErrorContains(t, x.CheckComplete(), `line 3, column "x"`)
	_, codes := x.Categories()
	assert.Equal(t, []int{1, -1, -1, -1, 0}, codes)

	x, err = column(text, "x", table.Options{Missing: []string{"-999"}})
	require.NoError(t, err)
	levels, _ := x.Categories()
	assert.Equal(t, []string{"1", "n/a", "NA"}, levels)
}

func TestAMarkThatMayBeALabelIsShown(t *testing.T) {
	const text = "country,y\n\"NZ\",1\n\"NA\",NA\n#REF!,3\n"
	whole, err := table.Read(strings.NewReader(text), table.Options{})
	require.NoError(t, err)
	part, _ := throughBytes(t, whole, 1, 2)
	country, y := part.Columns()[0], part.Columns()[1]
	require.ErrorIs(t, country.CheckComplete(), table.ErrMarked)
	assert.ErrorContains(t, country.CheckComplete(), `line 3, column "country": the value is missing, as "NA"`)
	assert.NotErrorIs(t, y.CheckComplete(), table.ErrMarked)

	country, err = column(text, "country", table.Options{Missing: []string{""}})
	require.NoError(t, err)
	levels, _ := country.Categories()
	assert.Equal(t, []string{"NA", "NZ"}, levels)
	assert.ErrorContains(t, country.CheckComplete(), `line 4, column "country": the value is missing: the cell holds "#REF!"`)
}

func TestBadBytesNeverMergeLabels(t *testing.T) {
	const latin = "x,g\n1,K\xf6ln\n2,K\xe4ln\n"
	padding := "x,g\n" + strings.Repeat("1,a long and harmless label\n", 40_000)
	for _, named := range []encoding.Encoding{nil, unicode.UTF8, japanese.EUCJP} {
		for _, text := range []string{latin, "\ufeff" + latin, padding + latin[4:]} {
			_, err := table.Read(strings.NewReader(text), table.Options{Encoding: named})
			assert.ErrorIs(t, err, table.ErrEncoding, "%v, %.20q", named, text)
		}
	}
	g, err := column("x,g\n1,K\ufffdln\n2,Bonn\n", "g", table.Options{})
	require.NoError(t, err)
	assert.ErrorContains(t, g.CheckLabels(), "has lost a letter")
}

func TestPercentagesEqualTheirFractions(t *testing.T) {
	got, err := numbers("x\n17.3%\n0\n0.07%\n110%\n", table.Options{})
	require.NoError(t, err)
	assert.Equal(t, []float64{0.173, 0, 0.0007, 1.1}, got)
}

func TestNumericMarkMatchesByValue(t *testing.T) {
	x, err := column("x;y\n99.0;a\n99;b\n9.9e1;c\n99,000;d\n0.5;e\n", "x", table.Options{Missing: []string{"99"}})
	require.NoError(t, err)
	levels, codes := x.Categories()
	assert.Equal(t, []string{"0.5", "99000"}, levels)
	assert.Equal(t, []int{-1, -1, -1, 1, 0}, codes)
}

func TestColumnsOfCategories(t *testing.T) {
	for cells, want := range map[string]struct {
		levels  []string
		numeric bool
	}{
		"b| a |B|a":                  {[]string{"a", "B", "b"}, false},
		"Zu\u0308rich|Zürich":        {[]string{"Zürich"}, false},
		"true|False|TRUE":            {[]string{"FALSE", "TRUE"}, false},
		"1st|2nd":                    {[]string{"1st", "2nd"}, false},
		"10|2|2.0|3+":                {[]string{"2", "3+", "10"}, true},
		"2|3+|0|1":                   {[]string{"0", "1", "2", "3+"}, false},
		"10-19|<5|20+|5-9":           {[]string{"<5", "5-9", "10-19", "20+"}, false},
		"47|12|<5|25":                {[]string{"<5", "12", "25", "47"}, true},
		"2010-11|2009-10|2011-12":    {[]string{"2009-10", "2010-11", "2011-12"}, false},
		"2000/01|1999/00":            {[]string{"1999/00", "2000/01"}, false},
		"2010-11|2010-10":            {[]string{"2010-10", "2010-11"}, true},
		"1+|2+|3+":                   {[]string{"1+", "2+", "3+"}, false},
		"1|2|oops":                   {[]string{"1", "2", "oops"}, true},
		"1|2|2-3|3":                  {[]string{"1", "2", "2-3", "3"}, true},
		"<1|1.5|2":                   {[]string{"<1", "1.5", "2"}, true},
		"0|1|2|3|4|5|6|7|8|9|10|11+": {[]string{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11+"}, true},
		"a|.|#VALUE!|#DIV/0!|#NAME?|#¡VALOR!|#N/A|Err:502|?|<NA>|b": {[]string{"a", "b"}, false},
		"+|-|None|#1|#A!x":                        {[]string{"#1", "#A!x", "+", "-", "None"}, false},
		"007|7|9007199254740993|9007199254740992": {[]string{"007", "7", "9007199254740992", "9007199254740993"}, true},
		"5 kg|300 g":                              {[]string{"300 g", "5 kg"}, true},
		"12 kg|7.5 kg":                            {[]string{"12 kg", "7.5 kg"}, true},
		"12%|7%":                                  {[]string{"7%", "12%"}, true},
	} {
		g, err := column("g,y\n"+strings.ReplaceAll(cells, "|", ",1\n")+",1\n", "g", table.Options{})
		require.NoError(t, err)
		levels, _ := g.Categories()
		assert.Equal(t, want.levels, levels)
		assert.Equal(t, want.numeric, g.IsNumeric(), cells)
	}
}

func TestFailedReadIsNotAShortTable(t *testing.T) {
	broken := errors.New("the disk is gone")
	for _, rows := range []int{1, 400_000} {
		r := io.MultiReader(strings.NewReader("x,y\n"+strings.Repeat("1,2\n", rows)), iotest.ErrReader(broken))
		_, err := table.Read(r, table.Options{})
		assert.ErrorIs(t, err, broken)
	}
}

func TestLongFileKeepsItsRowsInOrder(t *testing.T) {
	var text strings.Builder
	var want []float64
	text.WriteString("x;note\n")
	for i := range 60_000 {
		fmt.Fprintf(&text, "%d,5;a longer remark %d\n", i, i/50_000)
		want = append(want, float64(i)+0.5)
	}
	got, err := numbers(text.String(), table.Options{})
	require.NoError(t, err)
	assert.Equal(t, want, got)

	_, err = numbers(text.String()+"1;\xfc\n", table.Options{})
	assert.EqualError(t, err, "line 60002: this is not UTF-8 text")
}

func TestNumbersMatchStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[-+]?\d{1,19}(\.\d{0,19})?([eE][-+]?\d{1,2})?`).Draw(t, "cell")
		want, err := strconv.ParseFloat(cell, 64)
		require.NoError(t, err)
		for _, mark := range ".," {
			got, err := numbers("x;y\n"+strings.ReplaceAll(cell, ".", string(mark))+";1\n", table.Options{Decimal: mark})
			require.NoError(t, err)
			assert.Equal(t, []float64{want}, got)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, text := range resavings {
		f.Add(text, uint8(0), uint8(0))
	}
	for text := range flawed {
		f.Add(text, uint8(0), uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, separator, headerLine uint8) {
		tab, err := table.Read(strings.NewReader(text), table.Options{Separator: rune(separator), HeaderLine: int(headerLine)})
		if err != nil {
			require.NotErrorIs(t, err, io.EOF)
			return
		}
		for _, c := range tab.Columns() {
			require.Equal(t, tab.Len(), c.Len())
			levels, codes := c.Categories()
			values, _ := c.Numbers()
			texts := make([]string, c.Len())
			for row := range texts {
				texts[row] = c.Text(row)
			}
			levelsAgain, codesAgain := table.Parse("", texts).Categories()
			require.Equal(t, levels, levelsAgain)
			require.Equal(t, codes, codesAgain)
			for row, code := range codes {
				require.Equal(t, c.Missing(row), code < 0)
				if code >= 0 {
					require.Equal(t, c.Text(row), levels[code])
				}
				if values != nil {
					require.Equal(t, c.Missing(row), math.IsNaN(values[row]))
				}
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, digits := range []int{6, 17} {
		b.Run(fmt.Sprint(digits, " digits"), func(b *testing.B) {
			text := []byte("a,b,c,d,e,f,g,h,i,j,y\n")
			random := rand.New(rand.NewPCG(1, 2))
			for cell := range 11 * 1_000_000 {
				text = strconv.AppendFloat(text, random.NormFloat64(), 'g', digits, 64)
				text = append(text, ",,,,,,,,,,\n"[cell%11])
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, err := table.Read(bytes.NewReader(text), table.Options{})
				require.NoError(b, err)
			}
		})
	}
}
