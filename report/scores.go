package report

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	columns "github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// LOO takes fewer draws the more points there are, to stay near this.
var scoredValues = 20_000_000

const fewestScoredDraws, doubtfulPoints = 100, 20

// A score is one figure of merit.
type score struct{ Name, Value, Detail string }

// addScores adds R² and LOO, as far as the fit has them.
func (p *page) addScores(ctx context.Context, summary diagnostics.Summary, draws trace.Draws, options Options) {
	if summary.Fit != nil && summary.Fit.R2 != nil {
		r2, decimals := summary.Fit.R2, 2+count(summary.Fit.R2.HDIHigh-summary.Fit.R2.HDILow < 0.02)
		interval := fmt.Sprintf("%s HDI %s to %s", p.Percent, fixed(r2.HDILow, decimals), fixed(r2.HDIHigh, decimals))
		p.Scores = append(p.Scores, score{"R²", fixed(r2.Mean, decimals), interval})
	}
	loo, err := crossValidate(ctx, draws, options)
	if err != nil {
		p.ScoresCaption = "LOO is left out: " + failure.Message(err, nil) + "."
	}
	if err != nil || len(loo.Points) == 0 {
		return
	}
	p.Scores = append(p.Scores,
		score{"LOO elpd", fixed(loo.Estimate, 1), "standard error " + fixed(loo.SE, 1)},
		score{"Effective parameters", fixed(loo.Parameters, 1), "for " + phrase.Counted(len(loo.Points), "point")},
		score{"Highest Pareto k", fixed(slices.Max(loo.ParetoK), 2), []string{"LOO is reliable", "too high for LOO"}[count(len(loo.Findings) > 0)]})
	p.ScoresCaption = "The elpd says how well the model would predict each point if it were left out. Between models of the same data, higher is better."
	if loo.Draws < draws.Len() {
		p.ScoresCaption += fmt.Sprintf(" It is from %s of the draws. Pareto k is from all of them, for the %d most doubtful points.", grouped(loo.Draws), len(loo.ParetoK))
	}
	for _, f := range loo.Findings {
		p.ScoresCaption += " " + f.Message
	}
}

// crossValidate gives no points and no error for draws that have neither a model nor a log_lik.
func crossValidate(ctx context.Context, draws trace.Draws, options Options) (loo diagnostics.ELPD, err error) {
	if options.Regression == nil && options.Fit == nil {
		points, err := diagnostics.LogLik(draws)
		if err != nil {
			return loo, nil //nolint:nilerr // Most traces have no log_lik.
		}
		return diagnostics.LOO(ctx, draws, points)
	}
	points, err := logLikelihood(draws, options)
	if err != nil {
		return loo, err
	}
	wanted := scoredValues / max(columns.NewColumns(points.Variables()).Width(), 1)
	if wanted >= points.Len() {
		return diagnostics.LOO(ctx, draws, points)
	}
	if wanted < fewestScoredDraws {
		return loo, errors.New("the points are too many to score for a report")
	}
	if loo, err = scoreThinned(ctx, draws, wanted, options); err != nil {
		return loo, err
	}
	// Few draws give a noisy k, and among many points some would be high by chance.
	order := upTo(len(loo.ParetoK))
	slices.SortStableFunc(order, func(i, j int) int { return descending(loo.ParetoK[i], loo.ParetoK[j]) })
	again, err := diagnostics.LOO(ctx, draws, somePoints{points, first(order, doubtfulPoints)})
	loo.ParetoK, loo.Findings = again.ParetoK, again.Findings
	return loo, err
}

func scoreThinned(ctx context.Context, draws trace.Draws, wanted int, options Options) (loo diagnostics.ELPD, err error) {
	if draws, err = thinned(draws, wanted); err != nil {
		return loo, err
	}
	if options.Fit != nil {
		m, _, err := options.Fit.Parts()
		if err != nil {
			return loo, err
		}
		if options.Fit, err = predict.NewFit(m, draws); err != nil {
			return loo, err
		}
	}
	points, err := logLikelihood(draws, options)
	if err != nil {
		return loo, err
	}
	return diagnostics.LOO(ctx, draws, points)
}

// somePoints are a few of the points, under their own names.
type somePoints struct {
	diagnostics.Pointwise
	chosen []int
}

func (p somePoints) Variables() (variables []trace.Variable) {
	all := columns.NewColumns(p.Pointwise.Variables())
	for _, point := range p.chosen {
		variables = append(variables, trace.Variable{Name: all.Name(point), Role: trace.Derived})
	}
	return variables
}

func (p somePoints) ReadColumns(dst [][]float64, first int) error {
	for j := range dst {
		if err := p.Pointwise.ReadColumns(dst[j:j+1], p.chosen[first+j]); err != nil {
			return err
		}
	}
	return nil
}

func logLikelihood(draws trace.Draws, options Options) (diagnostics.Pointwise, error) {
	if options.Regression != nil {
		return options.Regression.Ask(draws).LogLikelihood()
	}
	return options.Fit.LogLikelihood()
}

// thinned returns about so many of the draws, evenly spaced.
func thinned(draws trace.Draws, wanted int) (trace.Draws, error) {
	step := (draws.Len() + wanted - 1) / wanted
	if step <= 1 {
		return draws, nil
	}
	lengths := draws.Lengths()
	recorder, err := trace.NewRecorder(trace.Layout{Variables: draws.Variables(), Chains: len(lengths), Draws: (slices.Max(lengths) + step - 1) / step})
	if err != nil {
		return nil, err
	}
	for chain := range lengths {
		seen := -1
		err := draws.EachDraw(chain, func(d trace.Draw) error {
			if seen++; seen%step != 0 {
				return nil
			}
			return recorder.Chain(chain).Append(d.Values, nil, trace.Stats{})
		})
		if err != nil {
			return nil, err
		}
	}
	return recorder.Trace(), nil
}
