package diagnostics

import (
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// The kinds of finding about the data, which package check and a formula's fit make.
const (
	// PoorFit marks data that the model would not produce.
	PoorFit Kind = "poor_fit"
	// Separation marks coefficients that the data bound on one side only.
	Separation Kind = "separation"
)

// FitCheck records how a model was compared with its data.
type FitCheck struct {
	// Checked names what was looked for, such as "curvature".
	Checked []string `json:"checked"`
	// Skipped has a sentence for each thing that could not be checked.
	Skipped []string `json:"skipped,omitempty"`
	// R2 has the mean, sd and interval of the Bayesian R², if the model has one observation and that has one.
	R2 *Row `json:"r2,omitempty"`
}

// WithFit returns the summary with the findings of a comparison with the data. They come
// after those about the sampling. Findings about priors that a [Separation] explains are left out.
func (s Summary) WithFit(done FitCheck, findings []Finding) Summary {
	separated := map[string]bool{}
	for _, f := range findings {
		for _, name := range f.Variables {
			separated[name] = separated[name] || f.Kind == Separation
		}
	}
	sampling, priors := []Finding{}, []Finding{}
	for _, f := range s.Findings {
		switch {
		case f.Kind == PoorFit, f.Kind == Separation:
		case f.Kind != PriorConflict && !f.IsNote():
			sampling = append(sampling, f)
		case len(f.Variables) == 0 || !separated[f.Variables[0]]:
			priors = append(priors, f)
		}
	}
	s.Fit = &done
	s.Findings = append(append(sampling, findings...), priors...)
	return s
}

// Verdict says what was checked and what was not. It begins "No problems found in" if
// there are no findings but notes.
func (s Summary) Verdict() string {
	parts := []string{"the sampling"}
	if len(s.Sensitivities) > 0 && !s.has(TooFewDraws) {
		parts = append(parts, "the priors")
	}
	var rest []string
	if s.Fit == nil || len(s.Fit.Checked) == 0 {
		rest = append(rest, "The fit to the data was not checked.")
	} else {
		parts = append(parts, "the fit to the data ("+strings.Join(s.Fit.Checked, ", ")+")")
	}
	if s.Fit != nil {
		rest = append(rest, s.Fit.Skipped...)
	}
	first := "No problems found in " + phrase.Joined(parts, "or") + "."
	if hasProblems(s.Findings) {
		first = "Checked " + phrase.Joined(parts, "and") + "."
	}
	return strings.Join(append([]string{first}, rest...), " ")
}

// Conclusion returns the findings and the verdict, as [Summary.Text] prints them under the table.
func (s Summary) Conclusion() string {
	var b strings.Builder
	writeFindings(&b, s.Findings, s.Verdict())
	return strings.TrimLeft(b.String(), "\n")
}

func (s Summary) has(kind Kind) bool {
	return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Kind == kind })
}

// IsNote reports whether the finding is worth knowing but is no fault.
func (f Finding) IsNote() bool { return f.Kind == InformativePrior || f.Kind == Uncontracted }

func hasProblems(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return !f.IsNote() })
}

// writeFindings ends with the verdict, unless it is empty.
func writeFindings(b *strings.Builder, findings []Finding, verdict string) {
	if hasProblems(findings) {
		b.WriteString("\n\nFindings:")
	} else if len(findings) > 0 {
		b.WriteString("\n\nNotes:")
	}
	for _, f := range findings {
		writeBullet(b, f.Message)
	}
	if verdict != "" {
		b.WriteString("\n\n")
		writeWrapped(b, verdict, "")
	}
}
