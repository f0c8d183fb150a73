package report

import (
	"crypto/sha256"
	"encoding/base64"
	"flag"
	"html"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

var galleryFolder = flag.String("gallery", "", "save every test report in this folder, to be looked at")

// simulate returns independent normal draws, after spoil has had its way with each.
func simulate(t testing.TB, chains, draws int, variables []trace.Variable, spoil func(chain int, values []float64)) *trace.Trace {
	recorder, err := trace.NewRecorder(trace.Layout{Variables: variables, Chains: chains, Draws: draws, HasStats: true})
	require.NoError(t, err)
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, recorder.Trace().Width())
	for c := range chains {
		for range draws {
			for i := range values {
				values[i] = random.NormFloat64()
			}
			stats := trace.Stats{Energy: random.NormFloat64()}
			if spoil != nil {
				spoil(c, values)
				stats.Divergent = values[0] < -2
			}
			require.NoError(t, recorder.Chain(c).Append(values, nil, stats))
		}
	}
	return recorder.Trace()
}

func awkward(t testing.TB) *trace.Trace {
	return simulate(t, 4, 200, []trace.Variable{
		{Name: "<script>"}, {Name: "切片"}, {Name: strings.Repeat("long_name_", 15)}, {Name: "fixed", Role: trace.Derived}, {Name: "lost"},
		{Name: "m", Dims: []trace.Dim{{Size: 2, Labels: []string{`"><img src=x>`, "a,]"}}, {Size: 2}}},
	}, func(chain int, v []float64) {
		v[1], v[2], v[3], v[4] = 1e8+1e-3*(v[1]+float64(chain)), 1e-8*v[2], 2.5, math.Log(v[4]+2)
	})
}

func large(t testing.TB, draws int) *trace.Trace {
	return simulate(t, 2, draws, []trace.Variable{{Name: "mu"}, {Name: "level", Dims: []trace.Dim{{Size: 10_000}}}, {Name: "sigma"}},
		func(chain int, v []float64) { v[1+7777] += 5 * float64(chain) })
}

func written(t *testing.T, draws trace.Draws, options Options) string {
	t.Helper()
	var page strings.Builder
	require.NoError(t, Write(&page, draws, options))
	if *galleryFolder != "" {
		require.NoError(t, os.WriteFile(filepath.Join(*galleryFolder, t.Name()+".html"), []byte(page.String()), 0o666))
	}
	return page.String()
}

func all(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, html.UnescapeString(match[1]))
	}
	return groups
}

func TestLoadsNothingAndKeepsNamesAsText(t *testing.T) {
	tr := awkward(t)
	page := written(t, tr, Options{Title: "</title><script>", Description: "<b>\n& more", Figures: []*plot.Figure{plot.Posterior(tr, "m").Titled(`"<i>`)}})

	assert.Subset(t, strings.Fields("html head meta link title style body header main footer section h1 h2 h3 p pre div "+
		"dl dt dd table thead tbody tr th td bdi small mark details summary picture source img"), all(`<(\w+)`, page))
	style := all(`(?s)<style>(.*)</style>`, page)[0]
	assert.NotRegexp(t, `url\(|@import`, style)
	hash := sha256.Sum256([]byte(style))
	assert.Equal(t, []string{"default-src 'none'; img-src data:; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'; base-uri 'none'; form-action 'none'"},
		all(`"Content-Security-Policy" content="([^"]*)"`, page))

	var pictureText []string
	for _, address := range all(` (?:src|srcset|href)="([^"]*)"`, page) {
		if address == "data:," {
			continue
		}
		encoded, ok := strings.CutPrefix(address, "data:image/svg+xml;base64,")
		require.True(t, ok, "%.50s", address)
		svg, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)
		assert.NotRegexp(t, `href|<script|<image`, string(svg))
		pictureText = append(pictureText, all(`>([^<]*)</text>`, string(svg))...)
	}
	want := []string{"<script>", "切片", `m["><img src=x>,1]`, "m[a,],0]"}
	assert.Subset(t, pictureText, want)
	assert.Subset(t, all(`<bdi>([^<]*)</bdi>`, page), want)
}

func TestFindingsComeFirst(t *testing.T) {
	tr := awkward(t)
	before, after, found := strings.Cut(html.UnescapeString(written(t, tr, Options{})), `id="summary"`)
	require.True(t, found)
	findings := diagnostics.Summarize(tr).Findings
	require.NotEmpty(t, findings)
	for _, f := range findings {
		assert.Contains(t, before, f.Message)
	}
	assert.NotContains(t, before, "No problems found")
	assert.Less(t, strings.Index(after, "<table>"), strings.Index(after, "<picture>"))
}

func TestHealthyFit(t *testing.T) {
	page := written(t, simulate(t, 4, 1000, []trace.Variable{{Name: "b"}, {Name: "a"}}, nil), Options{})
	assert.Contains(t, page, "No problems found")
	assert.NotContains(t, page, "<mark>")
	assert.Equal(t, []string{"b", "a", "b", "a"}, all(`<bdi>([^<]*)</bdi>`, page))
}

func TestFigures(t *testing.T) {
	var texts []string
	for _, c := range figures(diagnostics.Row{
		Name: "a b", Mean: -1.5, SD: 2, HDILow: -5, HDIHigh: 3, MCSEMean: 0.1, MCSESD: 0.2, BulkESS: 400, TailESS: 300, RHat: math.NaN(),
	}) {
		texts = append(texts, c.Text)
	}
	assert.Equal(t, strings.Fields("−1.50 2.00 −5.00 3.00 0.10 0.20 400 300 −"), texts)
}

func TestLargeModelStaysSmallAndShowsTheWorstFirst(t *testing.T) {
	page := written(t, large(t, 100), Options{})
	assert.Less(t, len(page), 1<<20)
	assert.Contains(t, page, "The worst 300 of 10002 elements")
	assert.Contains(t, first(all(`alt="Draws of ([^"]*)"`, page), 4), "level[7777]")
	assert.Subset(t, all(`alt="Draws of ([^"]*)"`, page), []string{"mu", "sigma"})
}

func TestAStoreGivesTheSameReport(t *testing.T) {
	tr, folder := awkward(t), t.TempDir()
	require.NoError(t, store.Save(filepath.Join(folder, "fit.zarr"), tr, store.Options{}))
	stored, err := store.Open(filepath.Join(folder, "fit.zarr"))
	require.NoError(t, err)
	require.NoError(t, Save(filepath.Join(folder, "fit.html"), stored, Options{}))
	page, err := os.ReadFile(filepath.Join(folder, "fit.html"))
	require.NoError(t, err)
	assert.True(t, written(t, tr, Options{}) == string(page))
}

func TestScantDraws(t *testing.T) {
	for _, chains := range [][][]float64{{{}}, {{1}}, {{}, {1, 2}}, {{math.NaN(), math.Inf(1)}}} {
		tr, err := trace.FromChains(map[string][][]float64{"a": chains, "b": chains})
		require.NoError(t, err)
		assert.Contains(t, written(t, tr, Options{}), `class="finding problem"`, "%v", chains)
	}
}

func TestMistakes(t *testing.T) {
	for _, draws := range []trace.Draws{nil, (*trace.Trace)(nil), (*store.Store)(nil)} {
		assert.ErrorContains(t, Write(io.Discard, draws, Options{}), "the draws are nil")
	}
	tr, path := awkward(t), filepath.Join(t.TempDir(), "report.html")
	assert.ErrorContains(t, Save(path, tr, Options{Figures: []*plot.Figure{plot.Trace(tr, "nothing")}}), `figure 0: plot:`)
	assert.ErrorContains(t, Save(path, tr, Options{Figures: []*plot.Figure{nil}}), "empty")
	assert.NoFileExists(t, path)
}

func BenchmarkTenThousandParameters(b *testing.B) {
	tr := large(b, 2000)
	for b.Loop() {
		require.NoError(b, Write(io.Discard, tr, Options{}))
	}
}
