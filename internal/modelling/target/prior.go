package target

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// describePrior returns what a trace keeps of a top-level prior.
func describePrior(site Site) (trace.Prior, error) {
	prior := trace.Prior{Name: site.Name, Family: site.Dist.Name()}
	like := zero.Broadcast(site.Value.Shape()...)
	_, spread := site.Dist.Moments(like)
	sds, err := spread.Eval()
	if err != nil {
		return prior, err
	}
	for i, sd := range sds {
		if !vec.Finite(sd) {
			sds[i] = math.NaN()
		}
	}
	prior.SD = sds
	if location, ok := locationOf(site); ok && !isZero(location) {
		prior.Location, err = location.Expand(like).Eval()
	}
	return prior, err
}

// markNonCentred marks the priors about 0 whose parameters are scaled as effects are.
func markNonCentred(priors []trace.Prior, sites []Site) {
	candidates, elements := map[string]*ir.Node{}, 0
	for _, site := range sites {
		if site.Kind == Parameter && site.Dist.IsConst() && isAboutZero(site) {
			candidates[site.Name] = ir.Of(site.Value)
			elements += site.Value.Shape().Size()
		}
	}
	if elements < 2 {
		return
	}
	scaled := scaledEffects(sites)
	for i := range priors {
		priors[i].NonCentred = scaled[candidates[priors[i].Name]]
	}
}

// locationOf returns the location of a prior whose elements are location + scale·z.
func locationOf(site Site) (Expr, bool) {
	form, ok := site.Dist.LocationScale()
	return form.Location, ok && !form.Log && !form.Factor
}

// isAboutZero reports whether a prior's location is 0, or its mean if its elements are tied.
func isAboutZero(site Site) bool {
	centre, ok := locationOf(site)
	if site.Dist.Rank() > 0 {
		centre, _ = site.Dist.Moments(zero.Expand(site.Value))
		ok = true
	}
	return ok && isZero(centre)
}

func isZero(constant Expr) bool {
	at, _ := constant.Find(func(v float64) bool { return v != 0 })
	return at < 0
}
