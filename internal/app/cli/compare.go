package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func newCompare() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "compare FIT FIT...",
		Short: "Rank fits by how well they would predict new rows",
		Long: `Rank stored fits by leave-one-out cross-validation (PSIS-LOO), with standard errors and
stacking weights. They must be fits of the same responses, on the same scale.`,
		Example: `  kurumi fit data.csv 'y ~ x' --out line.zarr
  kurumi fit data.csv 'y ~ 1' --out flat.zarr
  kurumi compare line.zarr flat.zarr`,
		Args: Arguments(2, math.MaxInt, "two or more stored fits"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			fits, err := openComparable(paths)
			if err != nil {
				return err
			}
			scores := map[string]diagnostics.ELPD{}
			var verdicts []error
			for i, f := range fits {
				name := filepath.Clean(paths[i])
				if _, ok := scores[name]; ok {
					return fmt.Errorf("%s is given twice", name)
				}
				if scores[name], err = f.crossValidate(cmd); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
				if err := f.check(); err != nil {
					verdicts = append(verdicts, fmt.Errorf("%s: %w", name, err))
				}
			}
			comparison, err := diagnostics.Compare(scores)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(fits, func(f fit) bool { return f.isDiscrete() != fits[0].isDiscrete() }) {
				comparison.Findings = slices.Insert(comparison.Findings, 0, mixedLikelihoods)
			}
			return errors.Join(append(verdicts, buffered(cmd.OutOrStdout(), func(w io.Writer) error {
				if asJSON {
					return writeJSON(w, comparison)
				}
				_, err := fmt.Fprintln(w, comparison)
				return err
			}))...)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

var mixedLikelihoods = diagnostics.Finding{
	Kind: "mixed_likelihoods",
	Message: "Some of these families give probabilities and others densities. The ranking means little unless " +
		"the responses are counts with an sd well above 1.",
}

func (f fit) isDiscrete() bool {
	return slices.Contains([]string{"bernoulli", "binomial", "poisson", "negbinomial", "ordinal"}, f.about.Design.Family())
}

// openComparable opens fits whose likelihoods measure the same thing.
func openComparable(paths []string) (fits []fit, err error) {
	var responses []float64
	for i, path := range paths {
		f, err := openRegression(path)
		if err != nil {
			return nil, err
		}
		if f.regression, err = f.about.Regression(); err != nil {
			return nil, err
		}
		definition, _ := f.regression.Model.Definition() // it has been fitted
		observed, _, err := definition.Data()
		if err != nil {
			return nil, err
		}
		if fits = append(fits, f); i == 0 {
			responses = observed[0].Values
		}
		first := fits[0].about
		if !slices.Equal(responses, observed[0].Values) {
			return nil, fmt.Errorf("the responses differ: %s has %d rows of %s, and %s has %d rows of %s; fit both to the same values",
				paths[0], first.RowsUsed, first.Design.Response(), path, f.about.RowsUsed, f.about.Design.Response())
		}
		for j, other := range fits[:i] {
			if a, b := other.about.KeptLines, f.about.KeptLines; a != b && a != "" && b != "" {
				return nil, fmt.Errorf("%s and %s left out different rows; remove the incomplete rows from the table, and fit both again", paths[j], path)
			}
		}
	}
	return fits, nil
}

func (f fit) crossValidate(cmd *cobra.Command) (diagnostics.ELPD, error) {
	joined, err := predict.NewFit(f.regression.Model, f.store)
	if err != nil {
		return diagnostics.ELPD{}, err
	}
	return joined.LOO(cmd.Context())
}
