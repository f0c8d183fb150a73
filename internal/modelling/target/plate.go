package target

import (
	"encoding/binary"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/vectorise"
)

// A plate is a set of sites that a loop might have declared: they have one kind,
// one family and arguments of one form, and none depends on another. A large one
// is compiled as a single vector site.
type plate struct {
	members []Site
	lengths []int  // of each member
	free    []Expr // the coordinate of each, if they are parameters
}

// MinPlate is the fewest sites that are joined, since fewer compile quickly as they are.
// Tests raise it, to compare.
var MinPlate = 32

const (
	// A site of more than maxMember rows is vector work already.
	maxMember = 1024
	// maxFamilies bounds the search among families that share a name.
	maxFamilies = 16
	// With more than maxStrands priors in a plate, one program for all is the shorter.
	maxStrands = 8
)

// joinPlates returns the sites with each large plate as one, and each site after
// the unknowns that it uses. It returns nil if there is no such plate.
func joinPlates(sites []Site) (joined []Site) {
	if len(sites) < MinPlate {
		return nil
	}
	v := vectorise.New()
	unknownsBefore := make([]int, len(sites))
	for i, site := range sites[:len(sites)-1] {
		unknownsBefore[i+1] = unknownsBefore[i]
		if site.unknown() {
			unknownsBefore[i+1]++
		}
	}
	var plates [][]int
	for _, places := range findPlates(sites, v) {
		plates = append(plates, strands(sites, places)...)
	}
	for _, places := range plates {
		members := make([]Site, len(places))
		for i, place := range places {
			members[i] = sites[place]
			places[i] = unknownsBefore[place]
		}
		from, to := 0, len(members)
		if members[0].unknown() {
			from, to = withoutStrays(places)
		}
		if site, ok := join(members[from:to], v); ok {
			members = slices.Concat(members[:from], []Site{site}, members[to:])
		}
		joined = append(joined, members...)
	}
	if len(joined) == len(sites) {
		return nil
	}
	return joined
}

// strands parts a plate of unknowns whose members take turns among a few priors, as the intercepts
// and slopes of one loop do. Kept together, each argument would be a gather of hyperparameters.
func strands(sites []Site, places []int) [][]int {
	whole := [][]int{places}
	if len(places) < MinPlate || !sites[places[0]].unknown() {
		return whole
	}
	var parted [][]int
	var priors [][]Expr
	for _, place := range places {
		args := sites[place].Dist.Args()
		k := slices.IndexFunc(priors, func(prior []Expr) bool { return slices.EqualFunc(prior, args, sameArgument) })
		if k < 0 {
			k = len(priors)
			priors = append(priors, args)
			parted = append(parted, nil)
		}
		if k == maxStrands {
			return whole
		}
		parted[k] = append(parted[k], place)
	}
	loose := 0
	for _, strand := range parted {
		from, to := evenRun(strand)
		loose += len(strand)
		if to-from >= MinPlate {
			loose -= to - from
		}
	}
	if loose >= MinPlate || loose == len(places) {
		return whole
	}
	return parted
}

func sameArgument(a, b Expr) bool {
	known := ir.Of(a).Known()
	return a == b || known != nil && slices.Equal(known, ir.Of(b).Known())
}

// evenRun returns the range of places about the middle that rise at an even pace.
func evenRun(places []int) (from, to int) {
	if len(places) < 3 {
		return 0, len(places)
	}
	from = len(places) / 2
	to = from + 1
	pace := places[to] - places[from]
	for from > 0 && places[from]-places[from-1] == pace {
		from--
	}
	for to < len(places) && places[to]-places[to-1] == pace {
		to++
	}
	return from, to
}

// withoutStrays returns the range of a plate's places among the unknowns that a loop declared
// at an even pace, if that leaves out only a few. A hyperparameter whose prior is like those of the
// loop would otherwise turn a slice of the position into a gather.
func withoutStrays(places []int) (from, to int) {
	from, to = evenRun(places)
	if kept := to - from; kept < MinPlate || len(places)-kept >= MinPlate {
		return 0, len(places)
	}
	return from, to
}

// findPlates sorts the places of sites into plates. Each plate comes after those of the
// unknowns that it uses.
func findPlates(sites []Site, v *vectorise.Vectoriser) (plates [][]int) {
	known := generations{}
	byKey := map[string][]int{}
	var key []byte
	for place, site := range sites {
		key = site.plateKey(key[:0], v)
		if site.unknown() {
			key = binary.AppendUvarint(key, uint64(known.add(site)))
		}
		candidates := byKey[string(key)]
		at := slices.IndexFunc(candidates, func(i int) bool { return !site.hasDist() || families.SameFamily(site.Dist, sites[plates[i][0]].Dist) })
		if at < 0 {
			candidates = append(candidates[max(0, len(candidates)-maxFamilies):], len(plates))
			byKey[string(key)] = candidates
			at = len(candidates) - 1
			plates = append(plates, nil)
		}
		plates[candidates[at]] = append(plates[candidates[at]], place)
	}
	turn := func(places []int) int {
		if first := &sites[places[0]]; first.unknown() {
			return known[ir.Of(first.Value)]
		}
		return len(sites) + 1
	}
	slices.SortStableFunc(plates, func(a, b []int) int { return turn(a) - turn(b) })
	return plates
}

// generations holds the length of the longest chain of unknowns under each node.
type generations map[*ir.Node]int

// add returns the generation of the next unknown.
func (g generations) add(site Site) int {
	latest := 0
	for _, arg := range site.Dist.Args() {
		ir.Walk(ir.Of(arg), func(n *ir.Node) ([]*ir.Node, bool) {
			_, seen := g[n]
			return n.Args, !seen && len(n.Args) > 0
		}, func(n *ir.Node) {
			generation := 0
			for _, arg := range n.Args {
				generation = max(generation, g[arg])
			}
			g[n] = generation
		})
		latest = max(latest, g[ir.Of(arg)])
	}
	g[ir.Of(site.Value)] = latest + 1
	return latest + 1
}

func (s Site) hasDist() bool { return s.unknown() || s.Kind == Observation }

// plateKey appends what the sites of a plate have in common, besides family and generation.
func (s Site) plateKey(key []byte, v *vectorise.Vectoriser) []byte {
	add := func(number int) { key = binary.AppendUvarint(key, uint64(number)) }
	add(int(s.Kind))
	if !s.joinable() {
		return key
	}
	add(v.Form(ir.Of(s.Value)))
	for i, arg := range s.Dist.Args() {
		add(v.Form(ir.Of(arg)))
		add(families.ArgRank(s.Dist, i) * ir.Of(arg).Axes.Size())
	}
	if s.walls != nil {
		key = append(key, "walled"...)
	}
	return append(key, s.Dist.Name()...)
}

// joinable reports whether a site's elements could be rows of a longer one.
func (s Site) joinable() bool {
	shape := s.Value.Shape()
	switch {
	case len(shape) > 1, shape.Size() == 0, shape.Size() > maxMember, s.Dist.Rank() > 0:
		return false
	case s.Kind == Missing, s.Kind == DerivedValue:
		return false
	case s.Kind == Parameter && (len(shape) > 0 || s.Dist.Support().Structure != dist.Unstructured):
		return false
	}
	for i, arg := range s.Dist.Args() {
		if rank := len(arg.Shape()); rank > 1 || rank < families.ArgRank(s.Dist, i) {
			return false
		}
	}
	return true
}

// join returns one site that has the elements of all the members, and the name of the first.
func join(members []Site, v *vectorise.Vectoriser) (site Site, ok bool) {
	first := members[0]
	// A user's own family may look at shapes, or pool the elements of its value.
	if len(members) < MinPlate || !first.joinable() || families.IsCustom(first.Dist) {
		return site, false
	}
	p, total := &plate{members: members}, 0
	for _, member := range members {
		p.lengths = append(p.lengths, member.Value.Shape().Size())
		total += member.Value.Shape().Size()
	}
	joined := func(part func(Site) Expr) Expr { return ir.As[Expr](v.Join(ir.Nodes(p.each(part)...), p.lengths)) }
	site = Site{Kind: first.Kind, Name: first.Name, plate: p}
	if first.Kind == Parameter {
		site.Value = autodiff.Input(first.Name, total)
		p.free = p.each(func(s Site) Expr { return autodiff.Input(s.Name) })
	} else {
		site.Value = joined(func(s Site) Expr { return s.Value }).Broadcast(total)
	}
	if first.Kind == Observation {
		site.Weights = joined(func(s Site) Expr { return s.Weights })
	}
	if first.walls != nil {
		site.walls = &walls{
			lower: joined(func(s Site) Expr { return s.walls.lower }).Broadcast(total),
			upper: joined(func(s Site) Expr { return s.walls.upper }).Broadcast(total),
		}
	}
	if !first.hasDist() {
		return site, true
	}
	args := first.Dist.Args()
	for i := range args {
		arg := func(s Site) Expr { return s.Dist.Args()[i] }
		if families.ArgRank(first.Dist, i) == 0 {
			args[i] = joined(arg)
		} else {
			args[i] = ir.As[Expr](v.JoinRows(ir.Nodes(p.each(arg)...), p.lengths))
		}
	}
	site.Dist = families.WithArgs(first.Dist, args...)
	return site, site.Dist.Fits(site.Value.Shape()) == nil
}

func (p *plate) each(part func(Site) Expr) []Expr {
	parts := make([]Expr, len(p.members))
	for i, member := range p.members {
		parts[i] = part(member)
	}
	return parts
}
