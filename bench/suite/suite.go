// Package suite holds the benchmark's models, written as a user would write
// them, with their data and reference posteriors. The same posteriors are
// written for the peers in ../peers.
package suite

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/model"
)

// Case is a posterior to measure.
type Case struct {
	Name string
	// Build makes the model. It is part of the measured time.
	Build func(Data) *model.Model

	dataset  string      // in posteriordb, or else
	generate func() Data // made here
}

// Core returns the fourteen cases of the headline figure.
func Core() []Case {
	return []Case{
		{"linreg", linreg, "", eightPoints},
		{"kidiq", kidIQ, "kidiq", nil},
		{"diamonds", diamonds, "diamonds", nil},
		{"ark", autoregression, "arK", nil},
		{"radon", radon(nonCentred), "radon_all", nil},
		{"eight_schools", eightSchools(nonCentred), "eight_schools", nil},
		{"wells", wells, "wells_data", nil},
		{"logistic_large", logistic, "", logisticData},
		{"glmm_poisson", poissonTrend(nonCentred), "GLMM_Poisson_data", nil},
		{"irt", itemResponse, "irt_2pl", nil},
		{"gauss_mix", normalMixture, "low_dim_gauss_mix", nil},
		{"garch", garch, "garch", nil},
		{"hmm", hiddenMarkov, "hmm_example", nil},
		{"gp_poisson", latentGP, "gp_pois_regr", nil},
	}
}

// Further returns cases that check whether the speed carries over to other models.
func Further() []Case {
	return []Case{
		{"robust", robust, "", robustData},
		{"negbin_hierarchy", countHierarchy, "", countData},
		{"volatility", volatility, "", volatilityData},
		{"ordinal", ordinal, "", ordinalData},
		{"survival", survival, "", survivalData},
		{"scalar_loop", scalarLoop, "", loopData},
	}
}

// Centred returns three of the core posteriors with their hierarchies written
// the other way round, which should make little difference.
func Centred() []Case {
	return []Case{
		{"eight_schools" + centredSuffix, eightSchools(centred), "eight_schools", nil},
		{"glmm_poisson" + centredSuffix, poissonTrend(centred), "GLMM_Poisson_data", nil},
		{"radon" + centredSuffix, radon(centred), "radon_all", nil},
	}
}

const centredSuffix = "_centred"

// Choose returns the named cases. The names "core", "further", "centred" and
// "unseen" stand for those sets, and no names for the core set.
func Choose(names []string) ([]Case, error) {
	if len(names) == 0 {
		return Core(), nil
	}
	sets := map[string][]Case{"core": Core(), "further": Further(), "centred": Centred(), "unseen": Unseen()}
	all := slices.Concat(Core(), Further(), Centred(), Unseen(), Dynamics())
	for _, c := range all {
		sets[c.Name] = []Case{c}
	}
	var chosen []Case
	for _, name := range names {
		if sets[name] == nil {
			return nil, fmt.Errorf("there is no case %q; the cases are %v", name, all)
		}
		chosen = append(chosen, sets[name]...)
	}
	return chosen, nil
}

func (c Case) String() string { return c.Name }
