package dist

import (
	"slices"
	"sync"
)

// withComputedCounts holds a copy of each family that anyCounts has met, so that copies compare equal.
var withComputedCounts sync.Map

// anyCounts returns d without the rule that a [Count] is data. In a Stan program one may be a random draw.
func (d Distribution) anyCounts() Distribution {
	if d.family == nil || d.err == nil || len(d.family.parts) > 0 {
		return d
	}
	loose := *d.family
	loose.Params = slices.Clone(loose.Params)
	for i, param := range loose.Params {
		if param.Domain == Count {
			loose.Params[i].Domain |= computed
		}
	}
	if slices.Equal(loose.Params, d.family.Params) {
		return d
	}
	shared, _ := withComputedCounts.LoadOrStore(d.family, &loose)
	return shared.(*Family).New(d.args...)
}
