package formula

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	horseshoeName   = "Horseshoe"
	horseshoeParams = "df?, scale_global?, df_global?, scale_slab?, df_slab?, par_ratio?, autoscale?"
)

// horseshoe is the regularised one of Piironen and Vehtari (2017), with brms's arguments and defaults:
//
//	b[j] ~ Normal(0, 1/√(1/(τ·λ[j])² + 1/c²))
//	λ[j] ~ HalfStudentT(df, 1)
//	τ    ~ HalfStudentT(dfGlobal, scaleGlobal), times sigma if autoscale is set and there is one
//	c²   ~ scaleSlab² · InverseGamma(dfSlab/2, dfSlab/2)
type horseshoe struct {
	df, scaleGlobal, dfGlobal, scaleSlab, dfSlab float64
	// parRatio is that of the coefficients which matter to those which do not, or 0 if it is not given.
	parRatio  float64
	autoscale bool
}

func readHorseshoe(n *node) (*horseshoe, error) {
	n.text = horseshoeName
	args, err := arguments(n, horseshoeParams)
	if err != nil {
		return nil, err
	}
	h := &horseshoe{df: 1, scaleGlobal: 1, dfGlobal: 1, scaleSlab: 2, dfSlab: 4, autoscale: true}
	for i, field := range []*float64{&h.df, &h.scaleGlobal, &h.dfGlobal, &h.scaleSlab, &h.dfSlab, &h.parRatio} {
		if args[i] == nil {
			continue
		}
		var ok bool
		if *field, ok = constant(args[i]); !ok || *field <= 0 || !vec.Finite(*field) {
			return nil, args[i].errorf("expected a number above 0")
		}
	}
	if autoscale := args[len(args)-1]; autoscale != nil {
		h.autoscale, err = flag(autoscale)
	}
	return h, err
}

var horseshoeScale = regexp.MustCompile(`(^|_)hs_(global|slab|local)(\[.*\])?$`)

// isHorseshoeScale takes the name of a variable or of an element.
func (d *Design) isHorseshoeScale(name string) bool {
	return horseshoeScale.MatchString(name) && !d.hasPrior(name)
}

// horseshoeSDs declares the horseshoe that some of a linear predictor's coefficients may
// share, and returns their prior sds by name.
func (b *builder) horseshoeSDs(l linearRows) map[string]expr {
	var h *horseshoe
	var names []string
	for _, c := range l.fixed {
		p := b.givenPrior(c.name, slope)
		if p.horseshoe == nil {
			continue
		} else if h != nil && *h != *p.horseshoe {
			b.fail(fmt.Errorf("%s and %s are given different horseshoes, but a formula's coefficients share one", names[0], c.name))
		}
		h, names = p.horseshoe, append(names, c.name)
	}
	if h == nil {
		return nil
	}
	scale := autodiff.Const(h.scaleGlobal)
	if h.parRatio > 0 {
		scale = autodiff.Const(h.parRatio / math.Sqrt(float64(b.stored.Rows)))
	}
	hasSigma := slices.Contains(b.family.extraNames(), sigma.name) && b.isOneUnknown(sigma)
	if h.autoscale && hasSigma && l.parameter == "" {
		scale = scale.Mul(b.extra(sigma))
	}
	global := b.Param(b.unused(l.prefix+"hs_global"), dist.HalfStudentT(h.dfGlobal, scale))
	slab := b.Param(b.unused(l.prefix+"hs_slab"), dist.InverseGamma(h.dfSlab/2, h.dfSlab/2)).Scale(square(h.scaleSlab))
	local := b.Param(b.unused(l.prefix+"hs_local"), dist.HalfStudentT(h.df, 1), b.Dim(b.unused(l.prefix+"coefficient"), names))
	sd := local.Mul(global).Square().Reciprocal().Add(slab.Reciprocal()).Sqrt().Reciprocal()
	sds := map[string]expr{}
	for j, name := range names {
		sds[name] = sd.At(j)
	}
	return sds
}
