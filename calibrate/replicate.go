package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	// rankDraws is the number of draws that a true value is ranked among.
	rankDraws = 99
	// lengthening multiplies the draws of a fit that has too few effective ones.
	lengthening = 4
	// rounding is the relative spread under which a quantity is a constant.
	rounding = 1e-14
)

// replicate simulates, fits and ranks once. An unreliable fit gives both ranks
// and an error.
func (p *plan) replicate(ctx context.Context, seed uint64, ties *rand.Rand) (ranks []int, err error) {
	defer failure.Catch(&err)
	simulation, err := predict.Prior(ctx, p.simulator, predict.Options{Draws: 1, Seed: seed})
	if err != nil {
		return nil, fmt.Errorf("simulating: %w", err)
	}
	truth := make([]float64, simulation.Width())
	if err := simulation.ReadDraw(truth, 0, 0); err != nil {
		return nil, err
	}
	var bindings []model.Binding
	for _, r := range p.responses {
		bindings = append(bindings, r.set(slices.Clone(truth[r.first:][:r.shape.Size()])))
	}
	m := p.fitted.With(bindings...)
	tr, doubt := p.sample(ctx, m, seed)
	if doubt != nil && (!errors.Is(doubt, mcmc.ErrUnreliable) || tr.Len() < rankDraws) {
		return nil, doubt
	}
	table, err := p.tabulate(m, truth, tr)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(table))
	for column := range p.names {
		for i, row := range table {
			values[i] = row[column]
		}
		ranks = append(ranks, rank(values, ties))
	}
	return ranks, doubt
}

// sample fits m with enough effective draws for the thinned ones to be independent.
// Correlated draws would make any posterior look too narrow.
func (p *plan) sample(ctx context.Context, m *model.Model, seed uint64) (*trace.Trace, error) {
	options := p.fit
	options.Seed = seed
	for last := false; ; last = true {
		tr, err := mcmc.Sample(ctx, m, options)
		if err != nil {
			return tr, err
		}
		if err := p.checkMixing(tr); err == nil || last {
			return tr, err
		}
		options.Draws = lengthening * tr.Lengths()[0]
	}
}

func (p *plan) checkMixing(tr *trace.Trace) error {
	if tr.Len() < rankDraws {
		return fmt.Errorf("%w: there are %d, and ranking needs %d", mcmc.ErrUnreliable, tr.Len(), rankDraws)
	}
	column := make([]float64, tr.Len())
	chains := slices.Collect(slices.Chunk(column, tr.Lengths()[0]))
	for i, pair := range p.pairs {
		if err := tr.ReadColumns([][]float64{column}, pair.fitted); err != nil {
			return err
		}
		if row := diagnostics.Describe(chains); min(row.BulkESS, row.TailESS) < rankDraws && !constant(column) {
			return fmt.Errorf("%w: %s has %.0f effective draws, and ranking needs %d",
				mcmc.ErrUnreliable, p.names[i], math.Floor(min(row.BulkESS, row.TailESS)), rankDraws)
		}
	}
	return nil
}

// tabulate returns a row of the quantities for the truth, and then one for each
// of rankDraws draws, spaced evenly through all the chains.
func (p *plan) tabulate(m *model.Model, truth []float64, tr *trace.Trace) ([][]float64, error) {
	table := make([][]float64, 1+rankDraws)
	for _, pair := range p.pairs {
		table[0] = append(table[0], truth[pair.simulated])
	}
	draw, length := make([]float64, tr.Width()), tr.Lengths()[0]
	for i := range rankDraws {
		at := i * tr.Len() / rankDraws
		if err := tr.ReadDraw(draw, at/length, at%length); err != nil {
			return nil, err
		}
		for _, pair := range p.pairs {
			table[1+i] = append(table[1+i], draw[pair.fitted])
		}
	}
	if p.likelihood {
		// The trace's own log likelihood is rounded in another way than the truth's would be.
		likelihood, err := compileLikelihood(m)
		if err != nil {
			return nil, err
		}
		for i, row := range table {
			table[i] = append(row, likelihood.Values(row[:p.unknowns])[0])
		}
	}
	return table, nil
}

// compileLikelihood returns the total log likelihood as a function of the parameters.
func compileLikelihood(m *model.Model) (*autodiff.Evaluator, error) {
	definition, err := m.Definition()
	if err != nil {
		return nil, err
	}
	var unknowns, terms []autodiff.Expr
	for _, site := range definition.Sites {
		switch site.Kind {
		case target.Parameter, target.Missing:
			unknowns = append(unknowns, site.Value)
		case target.Observation, target.LikelihoodTerm:
			terms = append(terms, site.LogLikelihood().Sum())
		}
	}
	program, err := autodiff.CompileValues([]autodiff.Expr{autodiff.Concat(terms...).Sum()}, unknowns...)
	if err != nil {
		return nil, err
	}
	return program.NewEvaluator(), nil
}

// rank returns how many of the values are below the first, with ties broken at random.
func rank(values []float64, ties *rand.Rand) int {
	if constant(values) {
		return ties.IntN(len(values))
	}
	below, equal := 0, 0
	for _, v := range values {
		switch cmp.Compare(v, values[0]) {
		case -1:
			below++
		case 0:
			equal++
		}
	}
	return below + ties.IntN(equal)
}

// constant reports whether values differ only by rounding, as the elements on the
// diagonal of a correlation matrix do.
func constant(values []float64) bool {
	return slices.Max(values)-slices.Min(values) <= rounding*math.Abs(slices.Min(values)) && !math.IsInf(slices.Min(values), 0)
}
