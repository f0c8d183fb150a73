package dist

import "slices"

// LocationScale writes a distribution as Location + Scale·z, or the exp of that,
// where the elements of z are independent draws from Standard.
type LocationScale struct {
	Location, Scale Expr
	Standard        Distribution
	// Log says that the distribution is that of the exp.
	Log bool
	// Factor says that Scale is a lower-triangular matrix, which multiplies a
	// vector z or each row of a matrix z.
	Factor bool
	// Guard is 0 where the arguments are allowed and −∞ where they are not.
	Guard Expr
}

// LocationScale returns that form of the distribution, if it has one. Samplers
// use it to non-centre a hierarchy.
func (d Distribution) LocationScale() (form LocationScale, ok bool) {
	if d.Err() != nil {
		return form, false
	}
	f, p := d.family, d.family.byPosition(d.args, none)
	unit := normal.New(zero, one)
	switch {
	case slices.Contains([]*Family{normal, cauchy, laplace, logistic, gumbel}, f):
		form = LocationScale{Location: p[0], Scale: p[1], Standard: f.New(zero, one)}
	case f == studentT:
		form = LocationScale{Location: p[1], Scale: p[2], Standard: f.New(p[0], zero, one)}
	case f == logNormal:
		form = LocationScale{Location: p[0], Scale: p[1], Standard: unit, Log: true}
	case f == mvNormalCholesky:
		form = LocationScale{Location: p[0], Scale: p[1], Standard: unit, Factor: true}
	case f == mvNormal:
		form = LocationScale{Location: p[0], Scale: p[1].Cholesky(), Standard: unit, Factor: true}
	default:
		return form, false
	}
	form.Guard = d.guard(p)
	return form, true
}
