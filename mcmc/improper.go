package mcmc

import (
	"fmt"
	"strings"

	"github.com/kurumi-mcmc/kurumi/hmc"
)

// improperError names the variables along which a density does not fall away.
func improperError(cause *hmc.ImproperError, name func(coordinate int) string) error {
	if len(cause.With) == 0 {
		return fmt.Errorf("%w: its density does not fall away as %s moves off; give that a proper prior",
			ErrImproper, name(cause.Coordinate))
	}
	const most = 4
	names := []string{name(cause.Coordinate)}
	for _, coordinate := range cause.With[:min(len(cause.With), most)] {
		names = append(names, name(coordinate))
	}
	if more := len(cause.With) - most; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	last := len(names) - 1
	return fmt.Errorf("%w: its density stays the same when %s and %s move together, so the data identify only a combination "+
		"of them; drop one or give it a proper prior on the scale of the data", ErrImproper, strings.Join(names[:last], ", "), names[last])
}
