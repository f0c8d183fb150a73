package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kurumi-mcmc/kurumi/internal/testing/conform"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// leastESS is what Monte Carlo errors need, by docs/reliability.md.
const leastESS = 200

func (o options) compareSamplers(ctx context.Context, theirs *conform.Fit, out io.Writer) error {
	if theirs == nil {
		return fmt.Errorf("%s was recorded without -speed", o.replay)
	}
	parameters, err := o.Parameters()
	if err != nil {
		return err
	}
	draws, spent, verdict := o.Sample(ctx, o.seed)
	if verdict != nil && !errors.Is(verdict, mcmc.ErrUnreliable) {
		return verdict
	}
	ours, err := conform.Score(draws, parameters, spent.Seconds())
	if err != nil {
		return err
	}
	family, err := conform.Agreement(draws, theirs.Moments)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%-8s %12s %9s %8s %6s\n", "", "ESS/core-s", "core-s", "min ESS", "R-hat")
	const row = "%-8s %12.1f %9.3f %8.0f %6.3f\n"
	fmt.Fprintf(out, row, "Kurumi", ours.Speed(), ours.Seconds, ours.ESS, ours.RHat)
	fmt.Fprintf(out, row, "CmdStan", theirs.Speed(), theirs.Seconds, theirs.ESS, theirs.RHat)
	fmt.Fprintf(out, "%.1f times as fast; ", ours.Speed()/theirs.Speed())
	switch {
	case verdict != nil:
		fmt.Fprintln(out, verdict)
	case !(min(ours.ESS, theirs.ESS) >= leastESS):
		fmt.Fprintln(out, "too few effective draws to compare the means and sds")
	case family.Wrong() != nil:
		fmt.Fprintf(out, "the posteriors differ:\n%v\n", family.Wrong())
		return errDisagree
	default:
		fmt.Fprintf(out, "means and sds agree, within %.1f standard errors where %.1f are allowed\n", family.Worst(), family.Bound())
	}
	return nil
}
