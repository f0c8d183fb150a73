package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/arviz"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// scored is a fit that can be cross-validated.
type scored struct {
	fit
	path string
	// points holds the draws in memory, so fits are scored one at a time.
	points func() (diagnostics.Pointwise, error)
	// responses are a regression's, and columns the data of a program that have an element for each point.
	responses []float64
	columns   map[string]any
}

func openScored(cmd *cobra.Command, paths ...string) (s scored, err error) {
	s.path = paths[0]
	s.fit, err = openDraws(paths)
	if err != nil {
		return s, err
	}
	if r, ok := s.about.(regression); ok {
		err = s.scoreByModel(cmd, r)
	} else {
		err = s.scoreByVariable()
	}
	return s, err
}

// loo also returns the names of the points.
func (s scored) loo(ctx context.Context) (diagnostics.ELPD, draws.Columns, error) {
	points, err := s.points()
	if err != nil {
		return diagnostics.ELPD{}, draws.Columns{}, err
	}
	score, err := diagnostics.LOO(ctx, s.draws, points)
	return score, draws.NewColumns(points.Variables()), err
}

func (s *scored) scoreByModel(cmd *cobra.Command, r regression) error {
	m, err := r.model(cmd)
	if err != nil {
		return err
	}
	definition, _ := m.Definition() // it has been fitted
	observed, _, err := definition.Data()
	if err != nil {
		return err
	}
	s.responses = observed[0].Values
	s.points = func() (diagnostics.Pointwise, error) { return r.Ask(s.draws).LogLikelihood() }
	return nil
}

func (s *scored) scoreByVariable() error {
	points, err := diagnostics.LogLik(s.draws)
	p, isProgram := s.about.(program)
	switch {
	case err != nil && isProgram:
		return fmt.Errorf("%s has no variable log_lik; add the log likelihood of each point to the generated quantities under that name", s.path)
	case err != nil:
		return s.scoreByGroup()
	}
	s.points = func() (diagnostics.Pointwise, error) { return points, nil }
	if !isProgram {
		return nil
	}
	data, err := p.Data()
	maps.DeleteFunc(data, func(_ string, given any) bool {
		v := reflect.ValueOf(given)
		return v.Kind() != reflect.Slice || v.Type().Elem().Kind() == reflect.Slice || v.Len() != points.Variables()[0].Size()
	})
	s.columns = data
	return err
}

// scoreByGroup serves the fits of PyMC and of Go models, which keep their points apart from the posterior.
func (s *scored) scoreByGroup() error {
	if _, err := os.Stat(filepath.Join(s.path, store.LogLikelihood)); err != nil {
		return fmt.Errorf("%s has no formula, no variable log_lik and no group log_likelihood; summary, report and export can still read it", s.path)
	}
	s.points = func() (points diagnostics.Pointwise, err error) {
		var group trace.Draws
		if s.store != nil {
			group, err = s.store.OpenGroup(store.LogLikelihood)
		} else {
			group, err = arviz.LoadGroup(s.path, store.LogLikelihood)
		}
		if err == nil && !slices.Equal(group.Lengths(), s.draws.Lengths()) {
			err = fmt.Errorf("%s has chains of %v draws, but its log_likelihood has %v; compute that again", s.path, s.draws.Lengths(), group.Lengths())
		}
		return group, err
	}
	return nil
}

// eachPair visits the pairs of fits, until one gives an error.
func eachPair(fits []scored, visit func(a, b scored) error) error {
	for i, b := range fits {
		for _, a := range fits[:i] {
			if err := visit(a, b); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkSameResponses makes sure that the likelihoods of regressions measure the same thing.
func checkSameResponses(fits []scored) error {
	return eachPair(fits, func(a, b scored) error {
		first, _ := a.about.(regression)
		second, _ := b.about.(regression)
		switch {
		case first.Fit == nil || second.Fit == nil:
		case !slices.Equal(a.responses, b.responses):
			return fmt.Errorf("the responses differ: %s has %d rows of %s, and %s has %d rows of %s; fit both to the same values",
				a.path, first.RowsUsed, first.Design.Response(), b.path, second.RowsUsed, second.Design.Response())
		case first.KeptLines != second.KeptLines && first.KeptLines != "" && second.KeptLines != "":
			return fmt.Errorf("%s and %s left out different rows; remove the incomplete rows from the table, and fit both again", a.path, b.path)
		}
		return nil
	})
}

func mixedLikelihoods(fits []scored) []diagnostics.Finding {
	kinds := map[bool]bool{}
	for _, f := range fits {
		if r, ok := f.about.(regression); ok {
			kinds[r.Design.IsDiscrete()] = true
		}
	}
	if len(kinds) < 2 {
		return nil
	}
	return []diagnostics.Finding{{
		Kind: "mixed_likelihoods",
		Message: "Some of these families give probabilities and others densities. The ranking means little unless " +
			"the responses are counts with an sd well above 1.",
	}}
}

// differentData warns where programs had other values under one name. Which of them log_lik scores is not known.
func differentData(fits []scored) []diagnostics.Finding {
	differing := map[string]bool{}
	_ = eachPair(fits, func(a, b scored) error { // nothing can fail
		for name, values := range a.columns {
			if other, shared := b.columns[name]; shared && fmt.Sprint(values) != fmt.Sprint(other) {
				differing[name] = true
			}
		}
		return nil
	})
	if len(differing) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(differing))
	return []diagnostics.Finding{{
		Kind: "different_data", Variables: names,
		Message: fmt.Sprintf("The fits had different values of %s. The ranking means nothing unless log_lik "+
			"scores the same observations in each.", strings.Join(names, ", ")),
	}}
}
