package stancsv_test

import (
	"bytes"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
)

// fixture returns a file that CmdStan 2.39 wrote for testdata/shapes.stan.
func fixture(name string) string { return string(must.Get(os.ReadFile("testdata/" + name + ".csv"))) }

func parse(text string) (*trace.Trace, error) { return stancsv.Read(strings.NewReader(text)) }

func TestCmdStanOutput(t *testing.T) {
	tr := must.Get(stancsv.ReadFiles("testdata/plain_1.csv", "testdata/plain_2.csv"))
	assert.Equal(t, []int{20, 20}, tr.Lengths())
	assert.False(t, tr.Incomplete())
	assert.Equal(t, []float64{11.024097, 12.023134, 13.101304, 20.9737, 21.977525, 23.078078}, must.Get(tr.Draws("m"))[0])
	assert.Equal(t, []float64{111, 112, 121, 122, 211, 212, 221, 222}, must.Get(tr.Draws("cube"))[39])
	assert.Equal(t, 2.0, must.Get(tr.Values("z.imag"))[0])
	assert.Equal(t, 7.0, must.Get(tr.Values("pair:2.2"))[0])
	odd := must.Get(tr.Draws("odd"))[0]
	assert.True(t, math.IsNaN(odd[0]) && math.IsInf(odd[1], 1) && math.IsInf(odd[2], -1))

	stats := must.Get(tr.Stats(0))[1]
	assert.True(t, math.IsNaN(stats.LogLikelihood))
	stats.LogLikelihood = 0
	assert.Equal(t, trace.Stats{
		LogDensity: -4.8033544, AcceptRate: 0.53744735, StepSize: 0.089477816, TreeDepth: 2, Steps: 3, Energy: 6.8021182,
	}, stats)
}

func TestWarmupIsLeftOut(t *testing.T) {
	plain := must.Get(parse(fixture("plain_1")))
	want := tracetest.Bits(t, plain, 0)
	assert.Equal(t, want, tracetest.Bits(t, must.Get(parse(fixture("warmup"))), 0))
	assert.Equal(t, tracetest.Bits(t, must.Get(plain.Thin(7)), 0), tracetest.Bits(t, must.Get(parse(fixture("thinned"))), 0))

	noSettings := fixture("warmup")[strings.Index(fixture("warmup"), "lp__"):]
	assert.Equal(t, want, tracetest.Bits(t, must.Get(parse(noSettings)), 0))

	for name, hasStats := range map[string]bool{"unadapted": true, "fixed": false} {
		tr := must.Get(parse(fixture(name)))
		assert.Equal(t, []int{4}, tr.Lengths(), name)
		assert.Equal(t, hasStats, tr.HasStats(), name)
	}
}

func TestFileCutShortGivesOnlyWholeDraws(t *testing.T) {
	text := fixture("thinned")
	want := tracetest.Bits(t, must.Get(parse(text)), 0)
	for end := strings.Index(text, "pair:2.2\n") + 9; end < len(text); end++ {
		tr, err := parse(text[:end])
		require.NoError(t, err, end)
		got := tracetest.Bits(t, tr, 0)
		require.Equal(t, want[:len(got)], got)
		require.Equal(t, len(got) < len(want), tr.Incomplete())
	}
}

func TestFileWithoutCommentsCutInsideANumber(t *testing.T) {
	for text, want := range map[string][]float64{"lp__,x\n1,2.5\n1,3.1": {2.5}, "lp__,x\n1,2.5\n1,3.1e": {2.5}, "lp__,x": {}} {
		tr := must.Get(parse(text))
		assert.True(t, tr.Incomplete(), text)
		assert.ElementsMatch(t, want, must.Get(tr.Values("x")), text)
	}
	assert.False(t, must.Get(parse("lp__,x\n1,2.5\n1,3.1\n")).Incomplete())
}

func TestResavedFilesReadTheSame(t *testing.T) {
	text := fixture("thinned")
	for name, resaved := range map[string]string{
		"CRLF and a mark": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"empty rows":      strings.ReplaceAll(text, "\n", "\n\n,,,\n"),
		"padded":          strings.ReplaceAll(strings.ReplaceAll(text, ",", " , "), "\n", ",,\n"),
		"quoted":          regexp.MustCompile(`[^,\n]+`).ReplaceAllString(text, `"$0"`),
		"R's indices":     regexp.MustCompile(`m\.(\d)\.(\d)`).ReplaceAllString(text, `"m[$1,$2]"`),
	} {
		t.Run(name, func(t *testing.T) { tracetest.RequireSame(t, must.Get(parse(text)), must.Get(parse(resaved))) })
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	plain := fixture("plain_1")
	for _, c := range [][2]string{
		{"", "no header"},
		{"x,y\n1,2\n", "line 1: a header of Stan's has the column lp__"},
		{"lp__;x\n1;2,5\n", "not by semicolons"},
		{"\xff\xfel\x00p\x00", "not UTF-8"},
		{"lp__,x\n1,2\n1\n", "line 3: there are 1 values, but the header has 2 columns"},
		{"lp__,x\n1,NA\n", `line 2: x is "NA", which is not a number`},
		{"lp__,x\n#DIV/0!,1\n", `line 2: lp__ is "#DIV/0!"`},
		{"lp__,x\r1,2\r", "carriage returns"},
		{"lp__,x,x\n", `two columns are named "x"`},
		{"lp__,x.1,x.3\n", `"x" do not make a whole array`},
		{"lp__,x.0,x.1\n", "counted from 1"},
		{"lp__,x.99999999999999999999.99999999999\n", "whole array"},
		{fixture("optimize"), `method "optimize"`},
		{strings.Replace(plain, "num_samples = 20", "num_samples = 19", 1), "more draws than the 19"},
		{strings.Replace(plain, "num_samples = 20", "num_samples = 99999999999999", 1), "not a count"},
		{strings.Replace(fixture("warmup"), "save_warmup = true", "save_warmup = 0", 1), "more draws"},
	} {
		_, err := parse(c[0])
		assert.ErrorContains(t, err, c[1])
	}
	_, err := stancsv.ReadFiles("testdata/plain_1.csv", "testdata/fixed.csv")
	assert.ErrorContains(t, err, "not chains of one fit")
}

func TestRoundTrip(t *testing.T) {
	layout := tracetest.Layout(2, 9)
	for _, name := range []string{"a_b", "a.b", "=cmd()", "lp__", "1", "x,y\n", "#"} {
		layout.Variables = append(layout.Variables, trace.Variable{Name: name, Dims: []trace.Dim{{Size: 1, Labels: []string{",=1+1"}}}})
	}
	layout.Variables = append(layout.Variables, trace.Variable{Name: "none", Dims: []trace.Dim{{Size: 0}}})
	tr, prefix := tracetest.Fill(t, layout, 9, 9), filepath.Join(t.TempDir(), "fit")
	paths := must.Get(stancsv.WriteFiles(prefix, tr))

	back := must.Get(stancsv.ReadFiles(paths...))
	require.Equal(t, tr.Variables(), back.Variables())
	for _, v := range tr.Variables() {
		assert.Equal(t, must.Get(tr.Draws(v.Name)), must.Get(back.Draws(v.Name)))
	}
	want, got := must.Get(tr.Stats(1)), must.Get(back.Stats(1))
	for i := range got {
		got[i].LogLikelihood = want[i].LogLikelihood
	}
	assert.Equal(t, want, got)
	text := string(must.Get(os.ReadFile(paths[0])))
	assert.Contains(t, text, ",切片,a_b_2,a_b.1,a_b_3.1,cmd.1,lp.1,v1.1,x_y.1,v.1\n")
	assert.NotRegexp(t, `(?m)(^|[,;\t])\s*[=+@]`, text)

	require.NoError(t, os.Remove(paths[0]))
	_, err := stancsv.WriteFiles(prefix, tr)
	assert.ErrorIs(t, err, fs.ErrExist)
	assert.NoFileExists(t, paths[0])
	assert.FileExists(t, paths[1])
}

// Whatever is read can be written, and then reads back the same.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"thinned", "unadapted", "fixed"} {
		f.Add(fixture(name))
	}
	f.Add("# iter=3\n# warmup=1\n# save_warmup=1\nlp__,stepsize__,\"b[1,1]\"\n1,1,1\n2,1,-nan\n")
	f.Fuzz(func(t *testing.T, text string) {
		tr, err := parse(text)
		if err != nil {
			return
		}
		var written bytes.Buffer
		require.NoError(t, stancsv.Write(&written, tr, 0))
		back, err := stancsv.Read(&written)
		require.NoError(t, err)
		require.Equal(t, tr.Variables(), back.Variables())
		for _, v := range tr.Variables() {
			want, got := slices.Concat(must.Get(tr.Draws(v.Name))...), slices.Concat(must.Get(back.Draws(v.Name))...)
			require.Zero(t, slices.Compare(want, got))
		}
	})
}

func TestChainsWithOtherLabelsAreRefused(t *testing.T) {
	file := func(labels ...string) *strings.Reader {
		level := trace.Variable{Name: "level", Dims: []trace.Dim{{Name: "city", Size: 2, Labels: labels}}}
		var text strings.Builder
		require.NoError(t, stancsv.Write(&text, tracetest.Fill(t, trace.Layout{Chains: 1, Variables: []trace.Variable{level}}, 3), 0))
		return strings.NewReader(text.String())
	}
	_, err := stancsv.Read(file("Kyoto", "Lima"), file("Lima", "Kyoto"))
	assert.ErrorContains(t, err, "labels differ from those of chain 0")
}
