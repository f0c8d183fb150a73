// Package family lends this module's packages the methods of dist.Distribution and
// dist.Support that are no part of the public API. Package dist registers them as it is
// initialised, and documents each. This package cannot name its types, so they are D and S.
package family

import "github.com/kurumi-mcmc/kurumi/autodiff"

// Methods are unexported methods of a distribution D and its support S. L is dist.LocationScale.
type Methods[D, S, L any] struct {
	SameFamily    func(d, e D) bool
	WithArgs      func(d D, args ...autodiff.Expr) D
	AnyCounts     func(d D) D
	ArgRank       func(d D, i int) int
	Along         func(d D, i, rank int) []int
	FullName      func(d D) string
	IsCustom      func(d D) bool
	IsSeries      func(d D) bool
	SkipsMissing  func(d D) bool
	Following     func(d D, past autodiff.Expr) D
	Relaxed       func(d D, like autodiff.Expr) D
	Unconstrained func(d D, like autodiff.Expr) (form L, exact, ok bool)
	Narrowed      func(s S, lower, upper autodiff.Expr) (narrowed S, ok bool)
	FlatOn        func(s S) D
	Bracket       func(d D, x autodiff.Expr) (atMost, above, mass autodiff.Expr)
	IsMarked      func(d D) bool
	LogMass       func(d D, shape autodiff.Shape, observed bool) (float64, error)
}

var registered any

// Register is for package dist alone.
func Register[D, S, L any](m Methods[D, S, L]) { registered = m }

// Of returns the methods of dist.Distribution and dist.Support.
func Of[D, S, L any]() Methods[D, S, L] { return registered.(Methods[D, S, L]) }
