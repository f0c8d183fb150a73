package formula

import (
	"context"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Review adds the result of [Fit.Check] to a summary of the same draws. If the check cannot be made, as
// when a store lacks its rows, the verdict says why. The only error is that of an ended context.
func (f *Fit) Review(ctx context.Context, draws trace.Source, summary diagnostics.Summary) (diagnostics.Summary, error) {
	result, err := f.Check(ctx, draws)
	if err == nil {
		return result.AddTo(summary), nil
	}
	if ctx != nil && ctx.Err() != nil {
		return summary, context.Cause(ctx)
	}
	skipped := diagnostics.FitCheck{Checked: []string{}, Skipped: []string{"The cause: " + failure.Message(err, nil) + "."}}
	return summary.WithFit(skipped, nil), nil
}
