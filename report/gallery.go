package report

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"slices"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	maxFeatured = 10      // elements with plots of their own
	maxInForest = 30      // elements held in memory
	heldValues  = 8 << 20 // long chains get fewer elements, to stay near this
	// Widths in points: of a picture that fits a phone, of one that a phone can still shrink to fit,
	// and of one for a wide screen.
	cardWidth, halfWidth, fullWidth = 256, 330, 640
	// The widths of a picture that has the page to itself, of one of two, and of a single panel.
	pageWidth, halfPageWidth, singleWidth = 820, 404, 560
)

// A picture is an SVG file in a data URL. As an image it can run nothing and load nothing.
type picture struct {
	Alt    string
	Wide   template.URL
	Narrow template.Srcset // empty if the wide one suits every screen
}

type gallery struct {
	Extras, Forest, Sampler []picture
	Elements                [][]picture
	ForestCaption           string
	ElementsCaption         string
	err                     error
}

// draw returns the figure at one width, or at two. It keeps the first mistake.
func (g *gallery) draw(alt string, f *plot.Figure, widths ...float64) picture {
	var urls [2]string
	for i, width := range widths {
		if g.err == nil {
			g.err = f.Err()
		}
		if g.err != nil {
			break
		}
		var svg bytes.Buffer
		sized := *f
		sized.Width = width
		g.err = sized.Write(&svg, plot.SVG)
		urls[i] = "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())
	}
	return picture{alt, template.URL(urls[0]), template.Srcset(urls[1])}
}

// drawForBoth draws a figure at its own width, and again for a phone.
func (g *gallery) drawForBoth(alt string, f *plot.Figure) picture {
	return g.draw(alt, f, f.Width, cardWidth)
}

func (g *gallery) addExtras(figures []*plot.Figure) error {
	for i, f := range figures {
		if err := f.Err(); err != nil {
			return fmt.Errorf("figure %d: %w", i, err)
		}
		g.Extras = append(g.Extras, g.drawForBoth(f.Title, f))
	}
	return g.err
}

// addChains adds the pictures that are made from the draws of the leading elements.
func (g *gallery) addChains(draws trace.Source, summary diagnostics.Summary, ranked []element, withForest bool) error {
	total := 0
	for _, chain := range summary.Chains {
		total += chain.Draws
	}
	if total == 0 || len(ranked) == 0 {
		return g.err
	}

	held := first(ranked, min(maxInForest, max(heldValues/total, 3)))
	tr, err := excerpt(draws, inTraceOrder(held))
	if err != nil {
		return errors.Join(g.err, err)
	}
	if withForest {
		g.Forest = []picture{g.draw("Medians and intervals", plot.Forest(tr, names(inTraceOrder(held))...), fullWidth, cardWidth)}
		g.ForestCaption = part(len(held), len(ranked))
	}

	featured := first(held, maxFeatured)
	if !slices.ContainsFunc(featured, func(e element) bool { return e.problems != nil }) {
		featured = inTraceOrder(featured)
	}
	g.ElementsCaption = part(len(featured), len(ranked))
	for _, e := range featured {
		cards := []picture{
			g.draw("Posterior of "+e.Name, plot.Posterior(tr, e.Name), cardWidth),
			g.draw("Draws of "+e.Name, plot.Draws(tr, e.Name), cardWidth),
		}
		if tr.NumChains() > 1 {
			cards = append(cards, g.draw("Ranks of "+e.Name, plot.Rank(tr, e.Name), cardWidth))
		} else {
			cards = append(cards, g.draw("Autocorrelation of "+e.Name, plot.Autocorrelation(tr, e.Name), cardWidth))
		}
		g.Elements = append(g.Elements, cards)
	}

	if len(held) > 1 {
		// Suspects of a divergence matter most here.
		paired := slices.Clone(held)
		slices.SortStableFunc(paired, func(a, b element) int {
			return count(slices.Contains(b.problems, diagnostics.Divergent)) - count(slices.Contains(a.problems, diagnostics.Divergent))
		})
		g.Sampler = append(g.Sampler, g.draw("Pairs of draws", plot.Pairs(tr, names(inTraceOrder(first(paired, 3)))...), halfWidth))
	}
	if tr.HasStats() {
		g.Sampler = append(g.Sampler, g.draw("Energy", plot.Energy(tr), halfWidth))
	}
	return g.err
}

func part(shown, total int) string {
	if shown == total {
		return ""
	}
	return fmt.Sprintf("The %d of %d elements that most need a look.", shown, total)
}

func names(elements []element) []string {
	names := make([]string, len(elements))
	for i, e := range elements {
		names[i] = e.Name
	}
	return names
}

// excerpt copies some elements, given in the trace's order, to a trace in which they keep their names.
func excerpt(draws trace.Source, elements []element) (*trace.Trace, error) {
	lengths := draws.Lengths()
	layout := trace.Layout{Chains: len(lengths), Draws: slices.Max(lengths), HasStats: draws.HasStats()}
	for i, e := range elements {
		if i == 0 || e.variable != elements[i-1].variable {
			layout.Variables = append(layout.Variables, trace.Variable{Name: e.variable.Name, Role: e.Role, Angle: e.Angle})
		}
		if v := &layout.Variables[len(layout.Variables)-1]; len(e.variable.Dims) > 0 {
			if v.Dims == nil {
				v.Dims = make([]trace.Dim, 1)
			}
			v.Dims[0].Size, v.Dims[0].Labels = v.Dims[0].Size+1, append(v.Dims[0].Labels, e.label())
		}
	}
	recorder, err := trace.NewRecorder(layout)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(elements))
	for c := range lengths {
		err := draws.EachDraw(c, func(d trace.Draw) error {
			for i, e := range elements {
				values[i] = d.Values[e.column]
			}
			return recorder.Chain(c).Append(values, nil, d.Stats)
		})
		if err != nil {
			return nil, err
		}
	}
	return recorder.Trace(), nil
}
