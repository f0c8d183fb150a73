package report

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"os"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Options add to a report. The zero value is a good default.
type Options struct {
	// Title heads the page. Empty means "Fit report".
	Title string
	// Description is plain text for under the title, such as the model and its priors. Its line
	// breaks are kept.
	Description string
	// Regression is the formula's fit that made the draws, and Fit any other model joined to them.
	// With either, the report checks the fit and leads with the data. Set at most one.
	Regression *formula.Fit
	Fit        *predict.Fit
	// Interval is the share of the draws inside each interval. Zero means [diagnostics.HDIMass].
	Interval float64
	// Figures are your own, and come before the estimates.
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
	Verdict                      string
	Problems, Notes              []finding
	Scores                       []score
	ScoresCaption                string
	Study                        *study
	IsRegression                 bool
	Percent, Baselines, Priors   string
	Estimates, GroupEstimates    listing
	Variables, Mixing            listing
	Sensitivities                listing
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
	return WriteContext(context.Background(), w, draws, options)
}

// WriteContext is [Write], but stops comparing the fit with its data if the context ends.
func WriteContext(ctx context.Context, w io.Writer, draws trace.Draws, options Options) error {
	switch {
	case w == nil || ctx == nil:
		return failure.Errorf("report", "the writer or the context is nil")
	case options.Regression != nil && options.Fit != nil:
		return failure.Errorf("report", "both Regression and Fit are set; a formula's fit needs only Regression")
	}
	p, err := newPage(ctx, draws, options)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return failure.In("report", err)
	}
	layout, err := template.New("page").Parse(pageText)
	if err != nil {
		return failure.In("report", err)
	}
	return layout.Execute(w, p)
}

func newPage(ctx context.Context, draws trace.Draws, options Options) (*page, error) {
	summary, err := diagnostics.SummarizeStore(draws)
	if err != nil {
		return nil, err
	}
	if summary, err = summary.WithInterval(draws, cmp.Or(options.Interval, diagnostics.HDIMass)); err != nil {
		return nil, err
	}
	// A browser hashes the style after it has dropped carriage returns.
	style := strings.ReplaceAll(styleText, "\r", "")
	hash := sha256.Sum256([]byte(style))
	p := &page{
		Title: cmp.Or(options.Title, "Fit report"), Description: options.Description, Headline: summary.Headline(),
		Style: template.CSS(style), StyleHash: base64.StdEncoding.EncodeToString(hash[:]),
		Percent: percent(summary.Mass()), IsRegression: options.Regression != nil,
	}
	if err := p.Gallery.addExtras(options.Figures); err != nil {
		return nil, err
	}
	p.Study = &study{ctx: ctx, mass: summary.Mass(), gallery: &p.Gallery}
	summary, outline := p.Study.compare(summary, draws, options)
	p.addFindings(summary)
	p.addScores(ctx, summary, draws, options)

	ranked := rank(summary, draws.Variables())
	if p.IsRegression {
		p.addRegression(options.Regression, outline, ranked)
	} else {
		p.Estimates = estimatesTable(ranked)
	}
	p.Variables, p.Mixing, p.Sensitivities = variablesTable(ranked), mixingTable(ranked), sensitivityTable(summary, ranked)
	return p, p.Gallery.addChains(draws, summary, ranked, !p.IsRegression)
}

func (p *page) addFindings(summary diagnostics.Summary) {
	p.Verdict = summary.Verdict()
	for _, f := range summary.Findings {
		shown := finding{Heading: heading(f.Kind), Message: f.Message}
		if f.IsNote() {
			p.Notes = append(p.Notes, shown)
		} else {
			p.Problems = append(p.Problems, shown)
		}
	}
}

// addRegression describes the fit, and parts the population's effects from the groups'. The outline is nil if the rows are lost.
func (p *page) addRegression(fit *formula.Fit, outline *formula.Outline, ranked []element) {
	about, priors, _ := strings.Cut(fit.Design.String(), "\nPriors:\n")
	p.Priors = strings.ReplaceAll(strings.TrimSpace(priors), "\n  ", "\n")
	p.Description = strings.TrimSpace(fmt.Sprintf("%s\nData: %s, %s\n%s", p.Description, fit.Source, phrase.Counted(fit.RowsUsed, "row"), about))
	for _, f := range fit.Findings {
		p.Notes = append(p.Notes, finding{heading(f.Kind), f.Message})
	}
	var baselines []string
	for _, b := range fit.Design.Baselines() {
		baselines = append(baselines, b.Factor+" = "+b.Level)
	}
	p.Baselines = strings.Join(baselines, ", ")

	var population, groups []element
	for _, e := range inTraceOrder(ranked) {
		if fit.Design.IsPopulation(*e.variable) {
			population = append(population, e)
		} else {
			groups = append(groups, e)
		}
	}
	p.Estimates, p.GroupEstimates = listTable(population, len(population)), listTable(groups, 0)
	if outline != nil {
		p.Study.showSlopes(population, outline)
	}
	p.Study.showGroupEffects(groups)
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
	diagnostics.PoorFit:       "The model misses the data",
	diagnostics.Uncontracted:  "As wide as the prior",
}

// heading falls back on the kind's own words. The style sheet gives it a capital.
func heading(kind diagnostics.Kind) string {
	return cmp.Or(headings[kind], strings.ReplaceAll(string(kind), "_", " "))
}
