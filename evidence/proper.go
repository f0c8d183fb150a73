package evidence

import (
	"errors"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

// ErrImproper is matched by the error for a model whose density is improper or lacks a normaliser.
var ErrImproper = errors.New("evidence: the model has no marginal likelihood")

var families = family.Of[dist.Distribution, dist.Support, dist.LocationScale]()

// logMass returns the log of the model's integral over parameters and responses. It is 0 but for Ordered.
func logMass(m *model.Model) (total float64, err error) {
	definition, err := m.Definition()
	if err != nil {
		return 0, err
	}
	for _, site := range definition.Sites {
		mass := 0.0
		switch site.Kind {
		case target.PriorTerm:
			err = errors.New("its normaliser is not known; write it as a dist.Family whose density is normalised")
		case target.Parameter:
			mass, err = families.LogMass(site.Dist, site.Value.Shape(), false)
		case target.Observation:
			mass, err = families.LogMass(site.Dist, site.Value.Shape(), true)
			if mass != 0 {
				err = fmt.Errorf("%s has no normaliser as a likelihood", site.Dist.Name())
			}
		}
		if err != nil {
			return 0, fmt.Errorf("%w: %v %q: %w", ErrImproper, site.Kind, site.Name, err)
		}
		total += mass
	}
	return total, nil
}
