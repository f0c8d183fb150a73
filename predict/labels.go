package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

// ErrUnknownLabel is matched by the error for a group that the fit did not have, under [Options.StrictLabels].
var ErrUnknownLabel = errors.New("the fit has no such label")

// checkLabels refuses a new label in a dimension that a parameter lies on. Other labels only name rows.
func (f *Fit) checkLabels(data []model.Binding) error {
	for _, b := range data {
		in, _ := target.Binding(b).Input() // the plan reports a mistake in it
		fitted, isGroup := f.groupLabels(in.Name)
		if at := slices.Index(matchLabels(fitted, in.Labels), fresh); isGroup && at >= 0 {
			return fmt.Errorf("%w: %s %q%s", ErrUnknownLabel, in.Name, in.Labels[at], display.Suggest(in.Labels[at], fitted))
		}
	}
	return nil
}

func (f *Fit) groupLabels(dimension string) (labels []string, isGroup bool) {
	for _, site := range f.sites {
		for _, dim := range site.Dims {
			if site.Kind == target.Parameter && dim.Name == dimension {
				return dim.Labels, true
			}
		}
	}
	return nil, false
}
