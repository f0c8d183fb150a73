package mcmc

import (
	"fmt"
	"strings"
)

// improperError names the variables along which a density does not fall away.
func improperError(coordinate int, with []int, name func(coordinate int) string) error {
	if len(with) == 0 {
		return fmt.Errorf("%w: its density does not fall away as %s moves off; give that a proper prior",
			ErrImproper, name(coordinate))
	}
	const most = 4
	names := []string{name(coordinate)}
	for _, other := range with[:min(len(with), most)] {
		names = append(names, name(other))
	}
	if more := len(with) - most; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	last := len(names) - 1
	return fmt.Errorf("%w: its density stays the same when %s and %s move together, so the data identify only a combination "+
		"of them; drop one or give it a proper prior on the scale of the data", ErrImproper, strings.Join(names[:last], ", "), names[last])
}
