package dist

import (
	"slices"
	"strings"
)

// sameFamily reports whether d and e differ only in their arguments.
func (d Distribution) sameFamily(e Distribution) bool {
	return d.Err() == nil && e.Err() == nil && d.family.same(e.family)
}

// A combinator makes a family at each call, which its name and parts decide.
func (f *Family) same(g *Family) bool {
	return f == g || len(f.parts) > 0 && f.Name == g.Name && slices.Equal(f.Params, g.Params) &&
		slices.EqualFunc(f.parts, g.parts, func(a, b part) bool { return a.same(b.Family) })
}

// fullName names d's family and all that it combines, as in "Truncated(Normal)".
func (d Distribution) fullName() string {
	if d.family == nil {
		return ""
	}
	return d.family.fullName()
}

func (f *Family) fullName() string {
	if len(f.parts) == 0 {
		return f.Name
	}
	names := make([]string, len(f.parts))
	for i, c := range f.parts {
		names[i] = c.fullName()
	}
	return f.Name + "(" + strings.Join(names, ", ") + ")"
}

// withArgs returns d's family with other arguments, in the order of [Distribution.Args].
func (d Distribution) withArgs(args ...Expr) Distribution {
	if d.Err() != nil {
		return d
	}
	return d.family.New(args...)
}

// argRank returns the rank of argument i for one observation: 0 for a mean, and 1
// for the probabilities of categories.
func (d Distribution) argRank(i int) int {
	if d.Err() != nil || i < 0 || i >= len(d.args) {
		return 0
	}
	return d.family.Params[i].Domain.rank()
}
