package formula

import (
	"context"
	"slices"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Review adds the result of [Fit.Check] to a summary of the same draws. If the check cannot be made, as
// when a store lacks its rows, the verdict says why. The only error is that of an ended context.
func (f *Fit) Review(ctx context.Context, draws trace.Source, summary diagnostics.Summary) (diagnostics.Summary, error) {
	result, err := f.Check(ctx, draws)
	if err == nil {
		summary.Findings = slices.DeleteFunc(slices.Clone(summary.Findings), f.Design.isHorseshoeNote)
		return result.AddTo(summary), nil
	}
	if ctx != nil && ctx.Err() != nil {
		return summary, context.Cause(ctx)
	}
	skipped := diagnostics.FitCheck{Checked: []string{}, Skipped: []string{"The cause: " + failure.Message(err, nil) + "."}}
	return summary.WithFit(skipped, nil), nil
}

// isHorseshoeNote reports a note that only says that a horseshoe's scales follow their priors, as they are meant to.
func (d *Design) isHorseshoeNote(f diagnostics.Finding) bool {
	return f.IsNote() && len(f.Variables) > 0 && !slices.ContainsFunc(f.Variables, func(name string) bool { return !d.isHorseshoeScale(name) })
}
