package formula

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// farFromZero is the distance, in sds, at which a predictor's column has a cosine
// of 0.995 with the intercept's.
const farFromZero = 10

// distantSlopes warns of predictors whose group slopes all but fix the groups' intercepts.
func (r linearRows) distantSlopes() (warnings []string) {
	for _, g := range r.groups {
		if !slices.ContainsFunc(r.groups, func(o groupRows) bool { return o.hasIntercept() && o.by.String() == g.by.String() }) {
			continue
		}
		for _, c := range g.columns {
			if c.values == nil || c.name != c.term { // the intercept, or a level
				continue
			}
			if mean, sd := stat.MeanStdDev(c.values, nil); sd > 0 && math.Abs(mean) > farFromZero*sd {
				warnings = append(warnings, fmt.Sprintf("%s lies far from 0 (mean %.4g, sd %.2g), where the intercepts of %v are measured, "+
					"so sampling may fail. Centre it with center() in the group term.", c.name, mean, sd, g.by))
			}
		}
	}
	return warnings
}

// unseenGroups names the groups that the design lacks, since a misspelt one passes for new.
func (d *Design) unseenGroups(r rows) (warnings []string) {
	for _, g := range r.allGroups() {
		known := d.stored.Groups[g.by.String()]
		unseen := g.levels[len(known):]
		if len(unseen) == 0 {
			continue
		}
		which := fmt.Sprintf("%v %q", g.by, unseen[0])
		if len(unseen) > 1 {
			which = fmt.Sprintf("%d groups of %v, such as %q", len(unseen), g.by, unseen[0])
		}
		warning := "Taken as new, and drawn from the hierarchy: " + which + display.Suggest(unseen[0], known) + " in the fit."
		if !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
