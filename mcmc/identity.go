package mcmc

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/identity"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// OptionsOf returns the options with which [Resume] finishes a stored run: those
// that it began with, less any time budget, and the draws last asked for.
func OptionsOf(s *store.Store) (Options, error) {
	id, err := identity.Stored(s)
	if err != nil {
		return Options{}, prefixed(err)
	}
	o := Options{Draws: s.Wanted(), TargetESS: id.Options.TargetESS}
	if o.TargetESS > 0 {
		o.Draws, o.MaxDraws = id.Options.Draws, id.Options.MaxDraws
	}
	id.Restore(&o)
	return o, nil
}

// checkSame returns an error that says how this run differs from a stored one.
func (r *run) checkSame(m *model.Model, s *store.Store) error {
	then, err := identity.Stored(s)
	if err != nil {
		return err
	}
	now, err := identity.Of(m, &r.options)
	if err != nil {
		return err
	}
	return now.Continues(then)
}

// checkKernels refuses to go on with a chain on other arithmetic than it has had.
func (r *run) checkKernels(s *store.Store, chains []int) error {
	notes, lengths := notesOf(s), s.Lengths()
	for _, c := range chains {
		if then := notes[c].Kernels; then != "" && then != kernels() && lengths[c] < r.ceiling && !r.options.Store.MixKernels {
			return fmt.Errorf("%w: chain %d ran on the kernels %s, and these are %s; choose those with KURUMI_KERNELS, "+
				"or %w for draws that are as valid but not the same", ErrMismatch, c, then, kernels(), failure.MixKernels)
		}
	}
	return nil
}
