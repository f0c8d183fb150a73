package plot

import (
	"flag"
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot/vg"
	"pgregory.net/rapid"

	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var galleryFolder = flag.String("gallery", "", "save every test figure in this folder, to be looked at")

// A record is a device that remembers the text and where shapes reach.
type record struct {
	labels []label
	x, y   span
}

func (r *record) stroke(path vg.Path, _ pen) { r.fill(path, colour{}) }
func (r *record) write(l label)              { r.labels = append(r.labels, l) }
func (r *record) finish(io.Writer) error     { return nil }

func (r *record) fill(path vg.Path, _ colour) {
	for _, part := range path {
		// A NaN spreads through join, and then fails every comparison.
		x, y := float64(part.Pos.X), float64(part.Pos.Y)
		r.x, r.y = r.x.join(span{x, x}), r.y.join(span{y, y})
	}
}

func (r *record) text() string {
	var texts []string
	for _, l := range r.labels {
		texts = append(texts, l.text)
	}
	return strings.Join(texts, "\n")
}

func paint(t require.TestingT, f *Figure) (*record, *layout) {
	require.NoError(t, f.Err())
	letters, err := newTypesetter(nil, true)
	require.NoError(t, err)
	r, l := &record{}, f.layOut(letters)
	l.paint(r)
	return r, l
}

// assertTidy checks that everything is on the page and that no two labels meet.
func assertTidy(t require.TestingT, f *Figure) {
	r, page := paint(t, f)
	across, up := span{-0.01, float64(page.width) + 0.01}, span{-0.01, float64(page.height) + 0.01}
	assert.True(t, across.has(r.x.low) && across.has(r.x.high) && up.has(r.y.low) && up.has(r.y.high), "shapes reach %v, %v", r.x, r.y)

	xs, ys := make([]span, len(r.labels)), make([]span, len(r.labels))
	for i, l := range r.labels {
		a, b := l.place(vg.Point{Y: -0.2 * l.size}), l.place(vg.Point{X: l.width, Y: 0.75 * l.size})
		xs[i], ys[i] = spanOf(float64(a.X), float64(b.X)), spanOf(float64(a.Y), float64(b.Y))
		if across.join(xs[i]) != across || up.join(ys[i]) != up || xs[i] == nowhere || ys[i] == nowhere {
			t.Errorf("%q is clipped at width %v", l.text, page.width)
		}
		for j := range i {
			if xs[i].low < xs[j].high && xs[j].low < xs[i].high && ys[i].low < ys[j].high && ys[j].low < ys[i].high {
				t.Errorf("%q overlaps %q at width %v", l.text, r.labels[j].text, page.width)
			}
		}
	}
}

func TestNoLabelOverlapsOrIsClipped(t *testing.T) {
	for name, f := range gallery(t) {
		t.Run(name, func(t *testing.T) {
			for _, f.Width = range []float64{minWidth, 400, 1000, 0} {
				assertTidy(t, f)
			}
			if *galleryFolder != "" {
				for format := range devices {
					require.NoError(t, f.Save(filepath.Join(*galleryFolder, name+"."+string(format))))
				}
			}
		})
	}
}

func TestAnyDrawsGiveATidyFigure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		centre := rapid.SampledFrom([]float64{0, 1, -1e8, 1e15, 1e-300, 1e299}).Draw(t, "centre")
		scale := math.Pow10(rapid.IntRange(-320, 300).Draw(t, "scale"))
		value := rapid.OneOf(
			rapid.Map(rapid.Float64Range(-1, 1), func(z float64) float64 { return centre + scale*z }),
			rapid.Map(rapid.IntRange(-3, 3), func(k int) float64 { return centre + float64(k) }),
			rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), -math.MaxFloat64, centre}))
		n := rapid.IntRange(1, 60).Draw(t, "draws")
		x, y := rapid.SliceOfN(value, n, n).Draw(t, "x"), rapid.SliceOfN(value, n, n).Draw(t, "y")
		name := "x" + rapid.StringN(0, 80, -1).Draw(t, "name")
		tr, err := trace.FromChains(map[string][][]float64{name: {x, y[:n/2]}, "y": {y, x[:n/2]}})
		require.NoError(t, err)

		figures := []*Figure{Trace(tr), Rank(tr), Posterior(tr), Forest(tr), Pairs(tr), Autocorrelation(tr), PriorPosterior(tr, tr), Regression(x, y, y, x)}
		for _, f := range []*Figure{Predictive(x, [][]float64{x, y}), JointContour(tr, name, "y"), JointSurface(tr, name, "y")} {
			if f.Err() == nil { // these need draws that are finite or that vary
				figures = append(figures, f)
			}
		}
		width := rapid.SampledFrom([]float64{0, minWidth, 500}).Draw(t, "width")
		for _, f := range figures {
			f.Width = width
			assertTidy(t, f)
		}
	})
}
