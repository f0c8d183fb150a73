package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"os"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Options add to a report. The zero value is a good default.
type Options struct {
	// Title heads the page. Empty means "Fit report".
	Title string
	// Description is plain text for under the title, such as the model and its priors. Its line
	// breaks are kept.
	Description string
	// Figures come before the standard plots. They are for what the draws alone cannot show, such
	// as a predictive check.
	Figures []*plot.Figure
}

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	styleText string
)

// A page is everything that the template shows.
type page struct {
	Title, Description, Headline string
	Style                        template.CSS
	StyleHash                    string
	Problems, Notes              []finding
	Summary                      table
	Variables                    table
	Gallery                      gallery
}

// Save writes a report to a file. See [Write].
func Save(path string, draws trace.Draws, options Options) error {
	var html bytes.Buffer
	if err := Write(&html, draws, options); err != nil {
		return err
	}
	return os.WriteFile(path, html.Bytes(), 0o666)
}

// Write writes a report on draws, which is a trace in memory or a store on disk. Of a store it holds
// only the elements that it plots, beside what [diagnostics.Summarize] needs.
//
// Draws that are unfit for use are no error: the report says what is wrong with them.
func Write(w io.Writer, draws trace.Draws, options Options) error {
	if w == nil {
		return failure.Errorf("report", "the writer is nil")
	}
	p, err := newPage(draws, options)
	if err != nil {
		return failure.In("report", err)
	}
	layout, err := template.New("page").Parse(pageText)
	if err != nil {
		return failure.In("report", err)
	}
	return layout.Execute(w, p)
}

func newPage(draws trace.Draws, options Options) (*page, error) {
	summary, err := diagnostics.SummarizeStore(draws)
	if err != nil {
		return nil, err
	}
	// A browser hashes the style after it has dropped carriage returns.
	style := strings.ReplaceAll(styleText, "\r", "")
	hash := sha256.Sum256([]byte(style))
	p := &page{
		Title: cmp.Or(options.Title, "Fit report"), Description: options.Description,
		Style: template.CSS(style), StyleHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	p.Headline = summary.Headline()
	for _, f := range summary.Findings {
		shown := finding{Heading: heading(f.Kind), Message: f.Message}
		if f.IsNote() {
			p.Notes = append(p.Notes, shown)
		} else {
			p.Problems = append(p.Problems, shown)
		}
	}

	ranked := rank(summary, draws.Variables())
	p.Summary, p.Variables = summaryTable(summary, ranked), variablesTable(ranked)
	p.Gallery, err = newGallery(draws, summary, ranked, options.Figures)
	return p, err
}

type finding struct{ Heading, Message string }

var headings = map[diagnostics.Kind]string{
	diagnostics.Incomplete:    "Incomplete run",
	diagnostics.NonFinite:     "Draws that are not finite",
	diagnostics.Frozen:        "Stuck chains",
	diagnostics.Divergent:     "Divergences",
	diagnostics.HighRHat:      "Chains disagree",
	diagnostics.LowESS:        "Few effective draws",
	diagnostics.LowBFMI:       "Slow changes of energy",
	diagnostics.MaxDepth:      "Trajectories cut short",
	diagnostics.PriorConflict: "Priors conflict with the data",
	diagnostics.Uncontracted:  "As wide as the prior",
}

// heading falls back on the kind's own words. The style sheet gives it a capital.
func heading(kind diagnostics.Kind) string {
	return cmp.Or(headings[kind], strings.ReplaceAll(string(kind), "_", " "))
}
