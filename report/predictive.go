package report

import (
	"context"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	maxSimulatedRows = 5000
	simulatedValues  = 2_000_000
)

// simulationsFor returns how many data sets of so many rows to draw.
func simulationsFor(rows int) predict.Options {
	return predict.Options{Draws: min(max(simulatedValues/max(rows, 1), 30), 400)}
}

// simulated returns some elements of one variable at each draw.
func simulated(ctx context.Context, prediction *predict.Prediction, name string, elements []int) (sets [][]float64, err error) {
	start := 0
	for _, v := range prediction.Variables() {
		if v.Name == name {
			break
		}
		start += v.Size()
	}
	for chain := range prediction.Lengths() {
		err := prediction.EachDraw(chain, func(d trace.Draw) error {
			sets = append(sets, pickAt(d.Values[start:], elements))
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// A replication is the data beside data sets that were simulated from the fit.
type replication struct {
	observed  []float64
	sets      [][]float64
	censoring []float64 // nil if none is censored
	levels    []string  // nil unless they are categories
	discrete  bool
}

// figure returns the kind of check that suits the responses, and how to read it.
func (r replication) figure() (f *plot.Figure, caption string) {
	left := slices.Contains(r.censoring, -1)
	switch {
	case left && slices.Max(r.censoring) > 0 || slices.Contains(r.censoring, 2):
		return nil, "The data are censored to intervals or on both sides, so only the residuals compare them with the model."
	case left:
		r.observed = negated(r.observed)
		for i, set := range r.sets {
			r.sets[i] = negated(set)
		}
		return r.survival(), "The data are censored on the left, so their negatives are shown. Their curve should stay within the band."
	case slices.Contains(r.censoring, 1):
		return r.survival(), "The curve of the data, which allows for censoring, should stay within the band."
	case r.levels != nil:
		return plot.Categories(r.levels, r.observed, r.sets), "Each bar should end within the interval of the simulations."
	case r.discrete && draws.AreIntegers(r.observed) && slices.Min(r.observed) >= 0:
		return plot.Rootogram(r.observed, r.sets), "Each bar should end within the interval of the simulations. Heights are on a square-root scale."
	}
	return plot.Predictive(r.observed, r.sets), "The data should look like one more of the simulations."
}

func (r replication) survival() *plot.Figure {
	censored := make([]bool, len(r.censoring))
	for i, code := range r.censoring {
		censored[i] = code != 0
	}
	return plot.Survival(r.observed, censored, r.sets)
}

func negated(values []float64) []float64 {
	opposite := make([]float64, len(values))
	for i, v := range values {
		opposite[i] = -v
	}
	return opposite
}

// showReplication adds the predictive check, and the responses against their fitted values.
func (s *study) showReplication(of subject, r replication, remark string) {
	label := of.Name
	if slices.Contains(r.censoring, -1) {
		label = "−(" + label + ")"
	} else if of.scale == plot.Log && !r.discrete && !slices.Contains(r.censoring, 1) {
		label = "log(" + label + ")"
		for _, set := range append([][]float64{r.observed}, r.sets...) {
			for i, v := range set {
				set[i] = math.Log(v)
			}
		}
	}
	f, caption := r.figure()
	if f == nil {
		s.Checks = append(s.Checks, exhibit{Caption: caption})
		return
	}
	f.XLabel, f.Width = label, halfPageWidth
	figures := []*plot.Figure{f.Titled("Data and simulations of " + of.Name)}
	if of.fittedVaries() {
		beside := againstFitted(of).Titled("Data and fitted values of " + of.Name)
		beside.Width = halfPageWidth
		figures = append(figures, beside)
	}
	s.show(&s.Checks, caption+of.tiltRemark()+remark, figures...)
}

func someRows(used, all int) string {
	if used == all {
		return ""
	}
	return " The check is of " + grouped(used) + " of the " + grouped(all) + " rows."
}
