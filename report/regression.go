package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A regression is the study of a formula's fit.
type regression struct {
	*study
	subject
	design    *formula.Design
	questions *formula.Questions
	outline   *formula.Outline
}

// ofRegression fills in the sections, and returns the checks that they show.
func (s *study) ofRegression(fit *formula.Fit, draws trace.Draws) (*check.Result, *formula.Outline, error) {
	result, err := fit.Check(s.ctx, draws)
	if err != nil {
		return nil, nil, err
	}
	r := regression{study: s, design: fit.Design, questions: fit.Ask(draws)}
	if r.outline, err = r.questions.Outline(); err != nil {
		return nil, nil, err
	}
	r.subject = newSubject(result.Observations[0], r.outline.Table.Where)
	r.censoring = r.outline.Censoring
	r.hasGroups = r.outline.Groupings != nil
	r.discrete = r.design.IsDiscrete()
	r.binary = r.design.Family() == "bernoulli"
	r.categorical = r.design.ResponseLevels() != nil && !r.binary
	if r.design.Link() == "log" || r.design.Family() == "lognormal" {
		r.scale = spreadingScale(r.outline.Responses)
	}
	r.showPopulation()
	r.showGroups()
	r.showPredictive(draws)
	s.showResiduals(r.subject)
	return result, r.outline, nil
}

func (r regression) showPredictive(draws trace.Draws) {
	rows, remark := r.representativeRows()
	sets, err := r.simulate(draws, rows)
	if r.failed(&r.Checks, err) {
		return
	}
	data := replication{observed: pickAt(r.outline.Responses, rows), sets: sets, levels: r.design.ResponseLevels(), discrete: r.discrete}
	if r.censoring != nil {
		data.censoring = pickAt(r.censoring, rows)
	}
	if r.binary && data.levels == nil {
		data.levels = []string{"0", "1"}
	}
	r.showReplication(r.subject, data, remark)
}

// simulate takes the rows as new ones of the fitted groups, so that none is censored.
func (r regression) simulate(draws trace.Draws, rows []int) ([][]float64, error) {
	chosen, err := r.outline.Table.Select(rows)
	if err != nil {
		return nil, err
	}
	next, err := r.design.ForPrediction(chosen, false)
	if err != nil {
		return nil, err
	}
	options := simulationsFor(len(rows))
	few, err := thinned(draws, options.Draws)
	if err != nil {
		return nil, err
	}
	fit, err := predict.NewFitWithoutData(next.Model, few)
	if err != nil {
		return nil, err
	}
	prediction, err := fit.Predict(options, next.Data...)
	if err != nil {
		return nil, err
	}
	return simulated(r.ctx, prediction, r.design.Response(), upTo(len(rows)))
}

// representativeRows returns all the rows, or a sample of many. Rows with weights are repeated in proportion.
func (r regression) representativeRows() (rows []int, remark string) {
	weights := r.outline.Weights
	if weights == nil {
		rows = sampled(upTo(r.Rows), maxSimulatedRows)
		return rows, someRows(len(rows), r.Rows)
	}
	totals := floats.CumSum(make([]float64, len(weights)), weights)
	total := totals[len(totals)-1]
	wanted := min(max(math.Round(total), float64(r.Rows)), maxSimulatedRows)
	for k := range int(wanted) {
		row, _ := slices.BinarySearch(totals, total*(float64(k)+0.5)/wanted)
		rows = append(rows, row)
	}
	return rows, fmt.Sprintf(" The check is of %s rows, taken in proportion to their weights.", grouped(len(rows)))
}
