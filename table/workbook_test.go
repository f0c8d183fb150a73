package table_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/table"
)

// A book is a workbook written out by hand, after ECMA-376, so that the library that reads it has no part in it.
type book struct {
	sheets          []string // the rows of each
	hidden          int      // counted from 1
	before, after   string   // the workbook's properties, around its sheets
	styles, strings string
}

// The styles of a book, by number.
const styles = `<numFmts><numFmt numFmtId="164" formatCode="[$-409]d/m/yy;@"/><numFmt numFmtId="165" formatCode="[Red]0.0&quot; days&quot;"/></numFmts>
<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="9"/><xf numFmtId="165"/><xf numFmtId="20"/></cellXfs>`

func (b book) bytes(t testing.TB) []byte {
	const main, related = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`, "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	parts := map[string]string{
		"_rels/.rels":          `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r" Type="` + related + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/styles.xml":        `<styleSheet ` + main + `>` + styles + b.styles + `</styleSheet>`,
		"xl/sharedStrings.xml": `<sst ` + main + `>` + b.strings + `</sst>`,
	}
	var tabs, links string
	for i, rows := range b.sheets {
		state := map[bool]string{true: "hidden", false: "visible"}[i+1 == b.hidden]
		tabs += fmt.Sprintf(`<sheet name="%c" sheetId="%d" state=%q r:id="r%d"/>`, 'A'+i, i+1, state, i)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="%s/worksheet" Target="worksheets/sheet%d.xml"/>`, i, related, i+1)
		parts[fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1)] = `<worksheet ` + main + `><sheetData>` + rows + `</sheetData></worksheet>`
	}
	parts["xl/workbook.xml"] = `<workbook ` + main + ` xmlns:r="` + related + `">` + b.before + `<sheets>` + tabs + `</sheets>` + b.after + `</workbook>`
	parts["xl/_rels/workbook.xml.rels"] = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` + links + `</Relationships>`
	return zipped(t, parts)
}

func zipped(t testing.TB, parts map[string]string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, text := range parts {
		part, err := w.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, text)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

func gzipped(t testing.TB, text string) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return file.Bytes()
}

func row(line int, cells ...string) string {
	return fmt.Sprintf(`<row r="%d">%s</row>`, line, strings.Join(cells, ""))
}
func word(text string) string { return `<c t="inlineStr"><is><t>` + text + `</t></is></c>` }
func cell(style int, value string) string {
	return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, value)
}

func (b book) read(t *testing.T, opts table.Options) *table.Table {
	tab, err := table.Read(bytes.NewReader(b.bytes(t)), opts)
	require.NoError(t, err)
	return tab
}

func TestCellsAreReadAsTheyAreHeld(t *testing.T) {
	b := book{strings: `<si><t>a, "b"&#10;c</t></si>`, sheets: []string{
		row(1, word("A title")) +
			row(3, word("day"), word("share"), word("stay"), word("twice"), word("note"), word("ok"), word("at")) +
			row(4, cell(1, "45322"), cell(3, "0.173"), cell(4, "1.234"), `<c><f>2*C4</f><v>2.468</v></c>`, `<c t="s"><v>0</v></c>`, `<c t="b"><v>1</v></c>`, cell(5, "0.5")) +
			row(6, cell(2, "45323.25"), cell(3, "1E-7"), cell(4, "1234"), `<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`),
	}}
	tab := b.read(t, table.Options{})
	var texts []string
	for _, c := range tab.Columns() {
		texts = append(texts, c.Text(0), c.Text(1))
	}
	assert.Equal(t, []string{"2024-01-31", "2024-02-01 06:00:00", "0.173", "0.0000001", "1.234", "1234", "2.468", "", `a, "b" c`, "", "TRUE", "", "12:00", ""}, texts)
	days, err := tab.Columns()[0].Numbers()
	require.NoError(t, err)
	assert.Equal(t, []float64{19753, 19754.25}, days)
	assert.ErrorContains(t, tab.Columns()[3].CheckComplete(), `line 6, column "twice": the value is missing: the cell holds "#DIV/0!"`)

	b.before = `<workbookPr date1904="1"/>`
	assert.Equal(t, "2028-02-01", b.read(t, table.Options{}).Columns()[0].Text(0), "1,462 days later")
}

func TestLongIdentifiersKeepEveryDigit(t *testing.T) {
	tab := book{sheets: []string{
		row(1, word("id"), word("y")) + row(2, cell(0, "7"), cell(0, "1")) +
			row(4, cell(0, "1234567890123456"), cell(0, "2")) + row(7, cell(3, "1234567890123457"), cell(0, "3")),
	}}.read(t, table.Options{})
	levels, codes := tab.Columns()[0].Categories()
	assert.Equal(t, []string{"7", "1234567890123456", "1234567890123457"}, levels)
	assert.Equal(t, []int{0, 1, 2}, codes)
}

func TestAFormulaWithNoResultIsNotZero(t *testing.T) {
	tab := book{after: `<calcPr fullCalcOnLoad="1"/>`, sheets: []string{
		row(1, word("x"), word("empty"), word("zero")) + row(2, cell(0, "0"), `<c><f>A2+1</f><v/></c>`, `<c><f>A2+2</f><v>0</v></c>`),
	}}.read(t, table.Options{})
	for i, c := range tab.Columns() {
		if _, err := c.Numbers(); i == 0 {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, "the formula's result is not in the file")
		}
		assert.True(t, c.IsNumeric())
	}
}

func TestTheChoiceOfSheet(t *testing.T) {
	sheet := func(name string) string { return row(1, word(name)) + row(2, cell(0, "1")) }
	b := book{hidden: 1, sheets: []string{sheet("a"), "", sheet("c"), sheet("d")}}
	for choice, want := range map[string]string{"": "c", "d": "d", "A": "a", "3": "d"} {
		assert.Equal(t, []string{want}, b.read(t, table.Options{Sheet: choice}).Names(), choice)
	}
	_, err := b.read(t, table.Options{}).Column("d")
	require.ErrorIs(t, err, table.ErrOtherSheets)
	assert.ErrorContains(t, err, `this is the sheet "C", and the workbook also has ["B" "D"]`)
	for choice, want := range map[string]string{"Sales": `no sheet "Sales"`, "4": `no sheet "4"`, "B": "the table is empty"} {
		_, err := table.Read(bytes.NewReader(b.bytes(t)), table.Options{Sheet: choice})
		assert.ErrorContains(t, err, want)
	}
	_, err = numbers("x\n1\n", table.Options{Sheet: "A"})
	assert.ErrorContains(t, err, "not a workbook")
}

func TestGzipGivesWhatItsTextDoes(t *testing.T) {
	text := resavings["UTF-16"]
	got, err := numbers(string(gzipped(t, text[:9]))+string(gzipped(t, text[9:])), table.Options{})
	require.NoError(t, err)
	assert.Equal(t, []float64{0.5, -2.25, 1234}, got)
}

func TestADamagedFileIsNeverAShorterTable(t *testing.T) {
	rows := row(1, word("x"))
	text := "x\n"
	for i := range 40 {
		rows += row(i+2, cell(0, fmt.Sprint(i*i)))
		text += fmt.Sprintln(i * i)
	}
	want, err := numbers(text, table.Options{})
	require.NoError(t, err)
	for _, file := range [][]byte{gzipped(t, text), book{sheets: []string{rows}}.bytes(t)} {
		for at := 4; at < len(file); at += 7 {
			_, err := numbers(string(file[:at]), table.Options{})
			require.ErrorContains(t, err, "damaged or cut short")
			flipped := bytes.Clone(file)
			flipped[at] ^= 4
			if got, err := numbers(string(flipped), table.Options{}); err == nil {
				require.Equal(t, want, got, "byte %d", at)
			}
		}
	}
}

func TestExpansionPastTheLimitIsRefusedInLittleMemory(t *testing.T) {
	padding := strings.Repeat(" ", 17<<20)
	for name, file := range map[string][]byte{
		"gzip":          bytes.Repeat(gzipped(t, strings.Repeat("1,2\n", 1<<18)), 100),
		"a sheet":       book{sheets: []string{padding}}.bytes(t),
		"styles":        book{sheets: []string{""}, styles: padding}.bytes(t),
		"a long string": book{strings: "<si><t>" + strings.Repeat("a", 30_000) + "</t></si>", sheets: []string{strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 1000)}}.bytes(t),
		"a far cell":    book{sheets: []string{`<row><c r="XFD1"><v>1</v></c></row>` + strings.Repeat(`<row><c><v>1</v></c></row>`, 2000)}}.bytes(t),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := table.Read(bytes.NewReader(file), table.Options{})
		runtime.ReadMemStats(&after)
		assert.ErrorIs(t, err, table.ErrTooLarge, name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(100<<20), name)
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"PAR1\x15\x04\x15\x30":                                     "Parquet",
		"\x89HDF\r\n\x1a\n":                                        "netCDF",
		"CDF\x01\x00\x00\x00\x00":                                  "netCDF",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1":                         ".xls",
		"\x07\xfe\x00\x00\x00\x00\n\x01":                           "a binary file",
		string(gzipped(t, "X\n\x00\x00\x00\x03")):                  ".rds",
		string(zipped(t, map[string]string{"content.xml": ""})):    ".ods",
		string(zipped(t, map[string]string{"data.csv": "x\n1\n"})): "a zip archive",
	} {
		_, err := numbers(file, table.Options{})
		require.ErrorIs(t, err, table.ErrFormat, want)
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, table.ErrEncoding)
	}
	_, err := numbers("PAR1,x\n1,2\n", table.Options{})
	assert.NoError(t, err)
}

func BenchmarkReadCompressed(b *testing.B) {
	var text, rows strings.Builder
	text.WriteString("a,b,c\n")
	rows.WriteString(row(1, word("a"), word("b"), word("c")))
	for i := range 300_000 {
		x, y := fmt.Sprint(float64(i*7919%100_003)/64), fmt.Sprint(i*i%9973)
		fmt.Fprintf(&text, "%s,%s,%s\n", x, y, x)
		rows.WriteString(row(i+2, cell(0, x), cell(0, y), cell(0, x)))
	}
	for name, file := range map[string][]byte{"gzip": gzipped(b, text.String()), "xlsx": book{sheets: []string{rows.String()}}.bytes(b)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := table.Read(bytes.NewReader(file), table.Options{})
				require.NoError(b, err)
			}
		})
	}
}
