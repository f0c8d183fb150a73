package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"codeberg.org/go-fonts/liberation/liberationmonoregular"
	"github.com/go-text/typesetting/fontscan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/trace"
)

func written(t *testing.T, f *Figure, format Format) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, f.Write(&out, format))
	return out.Bytes()
}

func withoutSystemFonts(t *testing.T) {
	fonts := systemFonts
	systemFonts = func() *fontscan.FontMap { return nil }
	t.Cleanup(func() { systemFonts = fonts })
}

func TestSavesEachFormat(t *testing.T) {
	f, folder := Posterior(healthy(t, 100), "mu").Titled("σ and μ"), t.TempDir()
	for name, start := range map[string]string{"a.png": "\x89PNG", "a.SVG": "<?xml", "a.pdf": "%PDF"} {
		require.NoError(t, f.Save(filepath.Join(folder, name)))
		file, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		assert.True(t, bytes.HasPrefix(file, []byte(start)), name)
	}
	f.Width = 300
	picture, err := png.DecodeConfig(bytes.NewReader(written(t, f, PNG)))
	require.NoError(t, err)
	assert.Equal(t, 600, picture.Width)
}

func TestAFigureCanBeWrittenConcurrently(t *testing.T) {
	f := JointContour(healthy(t, 100), "mu", "tau").Titled("שלום")
	f.Width = minWidth
	withoutSystemFonts(t)
	var pictures [3]bytes.Buffer
	var group sync.WaitGroup
	for i := range pictures {
		group.Go(func() { assert.NoError(t, errors.Join(f.Write(&pictures[i], PNG), f.Write(io.Discard, PDF))) })
	}
	group.Wait()
	assert.True(t, bytes.Equal(pictures[0].Bytes(), pictures[2].Bytes()))
}

func TestNamesStayTextInSVG(t *testing.T) {
	decoder := xml.NewDecoder(bytes.NewReader(written(t, Posterior(awkward(t)).Titled("]]>&\x00\xff"), SVG)))
	var texts []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.StartElement:
			assert.Contains(t, []string{"svg", "g", "path", "text"}, token.Name.Local)
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
	assert.Subset(t, texts, []string{"<script>", "切片 σ", "]]>&\\x00\ufffd"})
}

func TestACharacterWithNoFontIsSpelledOut(t *testing.T) {
	withoutSystemFonts(t)
	letters, err := newTypesetter(nil, false)
	require.NoError(t, err)
	assert.Equal(t, `\u5207\u7247 σж\U0001f330`, letters.set("切片 σж🌰", bodyText).text)
}

func TestTheUsersFontFillsGaps(t *testing.T) {
	withoutSystemFonts(t)
	mono, err := newTypesetter(liberationmonoregular.TTF, false)
	require.NoError(t, err)
	extra := rune(0x80)
	for isBuiltin(extra) || !mono.fallback.has(extra) || mono.fallback.find(extra) != mono.fallback.user[0] {
		extra++
		require.Less(t, extra, rune(0xffff), "the test font must have a character that the built-in one lacks")
	}
	l := mono.set(string(extra), bodyText)
	assert.Equal(t, string(extra), l.text)
	assert.NotEmpty(t, l.outline)
	assert.InEpsilon(t, 0.6*float64(bodyText.size), float64(l.width), 0.01) // the font's fixed pitch

	f := Energy(healthy(t, 50)).Titled(string(extra))
	spelled := written(t, f, PNG)
	f.Font = liberationmonoregular.TTF
	assert.False(t, bytes.Equal(spelled, written(t, f, PNG)))
	assert.NotEmpty(t, written(t, f, PDF))
}

func TestFilesDoNotGrowWithTheChains(t *testing.T) {
	short, long := healthy(t, 1000), healthy(t, 20_000)
	for _, draw := range []func(trace.Draws, ...string) *Figure{Trace, Pairs} {
		before, after := written(t, draw(short, "mu", "theta[0]"), SVG), written(t, draw(long, "mu", "theta[0]"), SVG)
		assert.Less(t, len(after), len(before)*3/2)
	}
}

func TestSaysWhatItLeavesOut(t *testing.T) {
	r, _ := paint(t, Posterior(simulate(t, []int{20}, vector("level", 600), scalar("sigma", same))))
	assert.Contains(t, r.text(), "24 of 601 elements are shown")
	assert.Contains(t, r.text(), "sigma", "a long variable must not crowd out a scalar")

	values := []float64{math.NaN(), math.Inf(1), 1e9}
	for i := range 97 {
		values = append(values, float64(i)/8)
	}
	tr, err := trace.FromChains(map[string][][]float64{"x": {values}})
	require.NoError(t, err)
	r, _ = paint(t, Posterior(tr))
	assert.Contains(t, r.text(), "x: 2 of 100 values are NaN or infinite")
	assert.Contains(t, r.text(), "x: 1 of 98 values lie in far tails")
}

func TestRecognisesAFlatPrior(t *testing.T) {
	recorder, err := trace.NewRecorder(trace.Layout{
		Variables: []trace.Variable{{Name: "flat"}, {Name: "normal"}}, Chains: 1, Draws: 50,
		Priors: []trace.Prior{{Name: "flat", SD: []float64{math.NaN()}}, {Name: "normal", SD: []float64{1}}},
	})
	require.NoError(t, err)
	for i := range 50 {
		v := math.Sin(float64(i))
		require.NoError(t, recorder.Chain(0).Append([]float64{v, v}, []float64{0, -v * v / 2}, trace.Stats{}))
	}
	r, _ := paint(t, PriorPosterior(nil, recorder.Trace(), "flat"))
	assert.Contains(t, r.text(), "A flat prior")
	assert.ErrorContains(t, PriorPosterior(nil, recorder.Trace(), "normal").Err(), `"normal" has no draws from its prior`)
}

func TestMistakes(t *testing.T) {
	tr, one, unit := healthy(t, 30), []float64{1}, Range{"u", 0, 1}
	bare, err := trace.FromChains(map[string][][]float64{"c": {{1, 1}}, "d": {{1, 2}}})
	require.NoError(t, err)
	wide, badFont := Trace(tr), Trace(tr)
	wide.Width, badFont.Font = math.NaN(), []byte("no font")
	for want, f := range map[string]*Figure{
		"no draws":             Trace(nil),
		"the figure is empty":  (*Figure)(nil).Titled("").Mark("", 0, 0),
		`"mux"`:                Rank(tr, "mux"),
		`"theta[9]"`:           Forest(tr, "mu", "theta[9]"),
		"at least two":         Pairs(tr, "mu"),
		"sampler statistics":   Energy(bare),
		"0 fits":               CompareForests(nil),
		"each name one number": JointContour(tr, "mu", "theta"),
		`"c" has no density`:   JointSurface(bare, "c", "d"),
		"set 1 has 0 values":   Predictive(one, [][]float64{one, nil}),
		"1 intercepts and 0":   Regression(one, one, one, nil),
		"x has 1 values":       Regression(one, nil, one, one),
		"curve 0 has 1":        Band(nil, nil, []float64{1, 2}, [][]float64{one}),
		"function is nil":      Contour(nil, unit, unit),
		"panicked: boom":       Surface(func(_, _ float64) float64 { panic("boom") }, unit, unit),
		"no finite value":      Contour(func(_, _ float64) float64 { return math.NaN() }, unit, unit),
		`range "v"`:            Contour(bump, unit, Range{"v", 1, 0}),
		"has 12 panels":        Grid(2, Trace(tr)),
		"1 to 6 columns":       Grid(0),
		"the width is NaN":     wide,
		"not a TrueType":       badFont,
	} {
		path := filepath.Join(t.TempDir(), "a.png")
		assert.ErrorContains(t, f.Save(path), want)
		assert.NoFileExists(t, path)
	}
	assert.ErrorContains(t, Trace(tr).Save("a.gif"), `unknown format "gif"`)
}

func TestSamplingLinksNoPictureLibrary(t *testing.T) {
	const module = "github.com/kurumi-mcmc/kurumi"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}",
		module+"/mcmc", module+"/optimize", module+"/diagnostics").Output()
	require.NoError(t, err)
	for path := range strings.FieldsSeq(string(out)) {
		assert.Regexp(t, `^(`+module+`|gonum\.org/v1/gonum|golang\.org/x/\w+)$`, path)
	}
}
