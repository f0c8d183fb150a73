package dist

import "github.com/kurumi-mcmc/kurumi/internal/modelling/family"

func init() {
	family.Register(family.Methods[Distribution, Support, LocationScale]{
		SameFamily:    Distribution.sameFamily,
		WithArgs:      Distribution.withArgs,
		AnyCounts:     Distribution.anyCounts,
		ArgRank:       Distribution.argRank,
		Along:         Distribution.along,
		FullName:      Distribution.fullName,
		IsCustom:      Distribution.isCustom,
		IsSeries:      Distribution.isSeries,
		SkipsMissing:  func(d Distribution) bool { return d.Err() == nil && d.family.skipsMissing },
		Following:     Distribution.following,
		Relaxed:       Distribution.relaxed,
		Narrowed:      Support.narrowedIfMapped,
		Unconstrained: Distribution.unconstrained,
		FlatOn:        Support.flatOn,
		Bracket:       Distribution.bracket,
		IsMarked:      Distribution.isMarked,
		LogMass:       Distribution.logMass,
	})
}
