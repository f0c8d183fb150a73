package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/predict"
)

// Options adjust the checks. The zero value is a good default.
type Options struct {
	// Predictors are what curvature, spread and influence are measured along, beside the
	// fitted values. Each serves the observations that have as many rows. Nil means the
	// model's data, where they are combined with parameters in the likelihood.
	Predictors []Predictor
	// Where names rows in a finding. By default it gives their positions, as in y[3].
	Where func(rows []int) string
	// Advice returns the sentences that end a fault's finding, in place of general ones.
	Advice func(Fault) string
}

// A Predictor has a value for each row. With Levels, the values count into them from 0.
type Predictor struct {
	Name   string
	Values []float64
	Levels []string
	// Format, unless it is nil, writes a value in a finding, as for dates.
	Format func(float64) string
}

// Result is what the checks found.
type Result struct {
	// Findings has one of the kind [diagnostics.PoorFit] for each fault.
	Findings     []diagnostics.Finding
	Observations []Observation
	// AlsoChecked names the caller's own checks, whose findings it has added.
	AlsoChecked []string
}

// Observation is the result for one observation or likelihood term of the model. Short
// observations of one family, as a loop declares, are taken together.
type Observation struct {
	Name string
	Rows int
	// Points has every row of a small observation. Of a large one it has a random
	// sample of up to 5,000, and the least probable.
	Points []Point
	// Predictors are what the checks ran along. Each has a value for every row.
	Predictors []Predictor
	// Faults holds the root cause of a poor fit, if there is one.
	Faults []Fault
	// Checked lists the faults that were looked for. Those that the distribution cannot have are left out.
	Checked []Kind
	// Skipped has a sentence for each thing that could not be checked.
	Skipped []string
	// R2 is nil if the responses are ranks or categories, or have no known mean, or if
	// predictions overshoot so far that it would mean nothing.
	R2 *R2
}

// Point is one row, as a plot of residuals shows it.
type Point struct {
	Row      int // from 0; a matrix counts row by row
	Observed float64
	// Fitted is the posterior mean of the expected response, or NaN if that is not known.
	Fitted float64
	// Residual is the quantile residual at the posterior mean of the distribution's
	// arguments. That of a count or a censored value is drawn from its interval.
	Residual float64
	// Flagged marks an outlier or a row of great influence.
	Flagged bool
	// Tested marks the rows of the random sample, in which a row's chance follows its weight.
	Tested bool
}

// Run checks each observation of a fit. Its result depends on the model and the draws alone.
func Run(ctx context.Context, fit *predict.Fit, options Options) (_ *Result, err error) {
	defer failure.Catch(&err)
	if ctx == nil {
		return nil, failure.Errorf("check", "the context is nil")
	}
	m, draws, err := fit.Parts()
	if err != nil {
		return nil, err
	}
	definition, err := m.Definition()
	if err != nil {
		return nil, err
	}
	subjects := subjectsOf(definition)
	if err := options.check(subjects); err != nil {
		return nil, failure.Errorf("check", "%w", err)
	}
	result := &Result{}
	for _, s := range subjects {
		o := Observation{Name: s.name, Rows: len(s.responses)}
		if s.unfit == nil {
			s.predictors = options.predictorsOf(s, definition)
			o.Predictors = s.predictors
			s.unfit = s.examine(ctx, newPosterior(definition, draws), &o)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if s.unfit != nil {
			o.Skipped = append(o.Skipped, fmt.Sprintf("Could not check %s: %v.", s.label(), s.unfit))
		}
		for _, f := range o.Faults {
			result.Findings = append(result.Findings, s.finding(f, options))
		}
		result.Observations = append(result.Observations, o)
	}
	return result, nil
}

// AddTo returns the summary with the findings, and with a verdict that covers these checks.
// R² gets an interval of the summary's mass.
func (r *Result) AddTo(summary diagnostics.Summary) diagnostics.Summary {
	if r == nil {
		return summary
	}
	const mostSkipped = 4
	done := diagnostics.FitCheck{Checked: []string{}}
	for _, o := range r.Observations {
		for _, kind := range o.Checked {
			if !slices.Contains(done.Checked, kind.topic()) {
				done.Checked = append(done.Checked, kind.topic())
			}
		}
		done.Skipped = append(done.Skipped, o.Skipped...)
	}
	done.Checked = append(done.Checked, r.AlsoChecked...)
	if more := len(done.Skipped) - mostSkipped; more > 1 {
		done.Skipped = append(done.Skipped[:mostSkipped], fmt.Sprintf("%d more were left out.", more))
	}
	if len(r.Observations) == 1 && r.Observations[0].R2 != nil {
		done.R2 = r.Observations[0].R2.row(summary.Mass())
	}
	return summary.WithFit(done, r.Findings)
}

func (o Options) check(subjects []*subject) error {
	for _, p := range o.Predictors {
		if err := p.check(); err != nil {
			return fmt.Errorf("predictor %q: %w", p.Name, err)
		}
		if !slices.ContainsFunc(subjects, func(s *subject) bool { return s.unfit != nil || len(s.responses) == len(p.Values) }) {
			return fmt.Errorf("predictor %q has %d values, and no observation has as many", p.Name, len(p.Values))
		}
	}
	if slices.ContainsFunc(o.Predictors, func(p Predictor) bool { return p.Name == "" }) {
		return errors.New("a predictor has no name")
	}
	return nil
}
