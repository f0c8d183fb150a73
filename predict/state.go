package predict

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A state is a value for every parameter and observation of a model.
type state struct {
	sites  []model.Site
	values map[string][]float64
}

// joinStates starts each value with that of first, and ends it with that of second.
func joinStates(sites []model.Site, first, second state) state {
	s := state{sites, map[string][]float64{}}
	for _, site := range sites {
		if !isRandom(site) {
			continue
		}
		values := make([]float64, site.Value.Shape().Size())
		for k, part := range []state{second, first} {
			for i, at := range corner(siteNamed(part.sites, site.Name).Value.Shape(), site.Value.Shape(), k == 0) {
				values[at] = part.values[site.Name][i]
			}
		}
		s.values[site.Name] = values
	}
	return s
}

// corner lists the first or last elements of a whole that make up a part, or
// none if it does not fit.
func corner(part, whole autodiff.Shape, last bool) (elements []int) {
	rows, cols := extent(part)
	allRows, allCols := extent(whole)
	if len(part) != len(whole) || rows > allRows || cols > allCols {
		return nil
	}
	start := 0
	if last {
		start = (allRows-rows)*allCols + allCols - cols
	}
	for i := range rows * cols {
		elements = append(elements, start+i/cols*allCols+i%cols)
	}
	return elements
}

func (s state) substitution() autodiff.Substitution {
	known := autodiff.Substitution{}
	for _, site := range s.sites {
		if values, ok := s.values[site.Name]; ok {
			known[site.Value] = constant(values, site.Value.Shape())
		}
	}
	return known
}

// agrees returns the failure unless the arguments of every distribution are the
// first, or last, part of those in a larger state.
func (s state) agrees(larger state, last bool, failure error) error {
	inPart, inWhole := s.substitution(), larger.substitution()
	args := map[string][]autodiff.Expr{}
	for _, site := range s.sites {
		args[site.Name] = site.Dist.Args()
	}
	for _, site := range larger.sites {
		for k, wholeArg := range site.Dist.Args() {
			partArg := args[site.Name][k]
			if partArg == wholeArg || last && partArg.Shape().Equal(wholeArg.Shape()) {
				continue
			}
			part, errPart := inPart.Apply(partArg).Eval()
			whole, errWhole := inWhole.Apply(wholeArg).Eval()
			if errPart != nil || errWhole != nil {
				continue // the simulation reports what cannot be computed
			}
			for i, at := range corner(partArg.Shape(), wholeArg.Shape(), last) {
				if !near(part[i], whole[at], guardTolerance) {
					return blame(site, failure)
				}
			}
		}
	}
	return nil
}
