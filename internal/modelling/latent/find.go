package latent

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// A Problem is a log density in which to look for effects.
type Problem struct {
	Graph *graph.Graph
	Point *graph.Node // the coordinates, which are the graph's only inputs
	// Guide is the log density, perhaps with normal terms in place of the terms in Replaced.
	Guide, Replaced *graph.Node
	// Prior is the part of Guide that is the log prior. It may be nil.
	Prior *graph.Node
	// Sites are the runs of coordinates that may enter linearly.
	Sites []Site
	// Cost is the nominal nanoseconds of one gradient of the log density.
	Cost float64
	// Integrate allows effects to be integrated out. Otherwise all are whitened.
	Integrate bool
}

// A Site is the coordinates of one parameter.
type Site struct {
	Start, Size int
	Prior       Prior
	// Width is that of the rows that a lower-triangular factor multiplies, or 0.
	Width int
}

// A Prior says how a site's elements hang together.
type Prior uint8

// A site under any but the first is an effect.
const (
	Fixed   Prior = iota // not at all, so it is taken only along with an effect
	Tied                 // through its density, as in a series or a map
	Scaled               // its coordinates are independent, and the model multiplies them by a scale
	Centred              // likewise, though it was written with the scale in its prior
)

type site struct {
	Site
	bit uint64
}

func (s *site) assign(roles []role, r role) {
	for i := range s.Size {
		roles[s.Start+i] = r
	}
}

type problem struct {
	graph                 *graph.Graph
	point, root, replaced *graph.Node
	inPrior               map[*graph.Node]bool
	sites                 []site
	all                   []int32 // 0, 1, …, by coordinate
	siteOf                []int32
	cost                  float64
}

const (
	mostLayers = 4
	// mostPasses bounds the classifications of the graph, and the sites that one layer may shed.
	mostPasses = 8
)

// Find returns the layers that pay, of which there may be none. It adds to the problem's graph.
func Find(spec Problem) *Plan {
	p := newProblem(spec)
	if q, restatings := p.onStates(); len(restatings) > 0 {
		if layers := q.findLayers(spec.Integrate); bindStates(layers, restatings, len(p.all)) {
			return newPlan(layers, restatings, len(p.all))
		}
	}
	return newPlan(p.findLayers(spec.Integrate), nil, len(p.all))
}

func (p *problem) allSites() []*site {
	sites := make([]*site, len(p.sites))
	for i := range sites {
		sites[i] = &p.sites[i]
	}
	return sites
}

func (p *problem) findLayers(integrate bool) (layers []*layer) {
	roles, pending := make([]role, len(p.all)), p.allSites()
	for round := 0; round < mostLayers && slices.ContainsFunc(pending, isEffect); round++ {
		l, members := p.findLayer(roles, pending, integrate && len(layers) == 0)
		after := given
		if l != nil {
			layers, after = append(layers, l), inner
		}
		taken := map[*site]bool{}
		for _, s := range members {
			s.assign(roles, after)
			taken[s] = true
		}
		pending = slices.DeleteFunc(pending, func(s *site) bool { return taken[s] })
	}
	return layers
}

func newProblem(spec Problem) *problem {
	p := &problem{
		graph: spec.Graph, point: spec.Point, root: spec.Guide, replaced: spec.Replaced, cost: spec.Cost,
		all: count(0, spec.Point.Len), siteOf: make([]int32, spec.Point.Len),
	}
	if spec.Prior != nil {
		p.inPrior = map[*graph.Node]bool{}
		for _, n := range p.graph.Live(spec.Prior) {
			p.inPrior[n] = true
		}
	}
	var effects, others uint
	for k, s := range spec.Sites {
		bit := uint64(1) << (effects % 32)
		if s.Prior != Fixed {
			effects++
		} else {
			bit = 1 << (32 + others%32)
			others++
		}
		p.sites = append(p.sites, site{s, bit})
		for i := range s.Size {
			p.siteOf[s.Start+i] = int32(k)
		}
	}
	return p
}

func isEffect(s *site) bool { return s.Prior != Fixed }

// findLayer tries ever cheaper layers, and returns the first that can be afforded, with its
// sites. With none, or one that would do nothing, it returns the sites that it gave up on.
func (p *problem) findLayer(before []role, candidates []*site, integrate bool) (*layer, []*site) {
	for pass := 1; ; pass++ {
		u, members := p.settle(before, candidates)
		if u == nil {
			return nil, candidates
		}
		if l := p.affordableLayer(u, integrate); l != nil {
			return l.ifOfUse(members), members
		}
		// Large crossed groups fill the factor in. The largest then gets a layer of its own.
		effects := slices.DeleteFunc(slices.Clone(members), func(s *site) bool { return !isEffect(s) })
		if len(effects) > 1 && pass < mostPasses {
			largest := slices.MaxFunc(effects, func(a, b *site) int { return cmp.Compare(a.Size, b.Size) })
			candidates = slices.DeleteFunc(members, func(s *site) bool { return s == largest })
			continue
		}
		independent := slices.DeleteFunc(slices.Clone(effects), func(s *site) bool { return s.Prior == Tied })
		if u, members = p.settle(before, independent); u == nil {
			return nil, effects
		}
		return p.newBuilder(u, ownReach).build(integrate).ifOfUse(members), members
	}
}

// affordableLayer tries the exact weights of the rows, and then frozen ones. With rows to spare the frozen come first.
func (p *problem) affordableLayer(u *uses, integrate bool) *layer {
	whole := p.newBuilder(u, wholeReach)
	attempts := []func() *layer{func() *layer { return whole.build(integrate) }}
	if whole.weighsRows {
		attempts = append(attempts, func() *layer { return p.newBuilder(u, steadyReach).build(integrate) })
		if whole.hasRowsToSpare() {
			slices.Reverse(attempts)
		}
	}
	for _, attempt := range attempts {
		if l := attempt(); l != nil {
			return l
		}
	}
	return nil
}

// ifOfUse returns nil for a layer that does no more than a diagonal metric would. Effects that are
// mixed beyond their cuts stay as they were written: factors on each alone overstate what the data say.
func (l *layer) ifOfUse(members []*site) *layer {
	switch {
	case l == nil, l.integrated == 0 && l.elements == nil && !l.coupled:
		return nil
	case l.mixed && l.integrated == 0 && !l.coupled && !slices.ContainsFunc(members, func(s *site) bool { return s.Prior == Centred }):
		return nil
	}
	return l
}

// settle finds the candidates that can be members together, and the uses of the graph given that.
// It returns nil if no effect is among them.
func (p *problem) settle(before []role, candidates []*site) (*uses, []*site) {
	roles, members := slices.Clone(before), slices.Clone(candidates)
	for _, s := range members {
		s.assign(roles, member)
	}
	for range mostPasses {
		u, changed := p.classify(roles)
		if !changed {
			tied := u.tiedToEffects()
			for _, s := range members {
				if s.bit&tied == 0 {
					s.assign(roles, given)
					changed = true
				}
			}
		}
		members = slices.DeleteFunc(members, func(s *site) bool { return roles[s.Start] != member })
		if !slices.ContainsFunc(members, isEffect) {
			break
		}
		if !changed {
			return u, members
		}
	}
	return nil, nil
}
