package latent

import (
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
)

// A series that is written through its shocks z, as in
//
//	h[t] = slope·h[t−1] + scale·z[t] + rest[t]
//
// has a dense H in z and a banded one in h. So each state takes the place of its shock among the
// coordinates. A long sum, as in a zero-sum vector, is the last state of its running sums.

// A restating maps a point that has states to one that has their shocks.
type restating struct {
	coordinates []int32
	shocks      *function     // and then the log of the Jacobian
	states      *tape.Program // the inverse
}

// A series is a recurrence with the coordinate of each step's shock.
type series struct {
	node   *graph.Node
	shocks []int32
}

// longSum is the number of effects from which a sum is run as a series.
const longSum = 32

// onStates restates a problem until no series is left, since one may be the sum of another's states.
func (p *problem) onStates() (*problem, []*restating) {
	var restatings []*restating
	for range mostPasses {
		q, r := p.restated()
		if q == nil {
			break
		}
		p, restatings = q, append(restatings, r)
	}
	return p, restatings
}

// bindStates reports whether each state is in a layer that has the terms between neighbours.
// Otherwise states are no better than shocks.
func bindStates(layers []*layer, restatings []*restating, dim int) bool {
	loose := make([]bool, dim)
	for _, r := range restatings {
		for _, i := range r.coordinates {
			loose[i] = true
		}
	}
	for _, l := range layers {
		for _, i := range l.effects.places {
			loose[i] = loose[i] && l.reach == ownReach
		}
	}
	return !slices.Contains(loose, true)
}

// restated returns the problem with states in place of shocks, or nil if it has no such series.
func (p *problem) restated() (*problem, *restating) {
	if !slices.ContainsFunc(p.graph.Live(p.root), func(n *graph.Node) bool { return n.Runs("recurrence") || isLongSum(n) }) {
		return nil, nil
	}
	q := *p
	f := q.allForms()
	if f != nil {
		q.root = f.withRunningSums()
	}
	if q.root != p.root {
		f = q.allForms()
	}
	if f == nil {
		return nil, nil
	}
	found := f.findSeries()
	if len(found) == 0 {
		return nil, nil
	}
	r, err := q.restate(f.uses, found)
	if err != nil {
		return nil, nil
	}
	return &q, r
}

// allForms returns the forms with all the sites as members that can be, or nil.
func (p *problem) allForms() *forms {
	u, _ := p.settle(make([]role, len(p.all)), p.allSites())
	if u == nil {
		return nil
	}
	return newForms(u, wholeReach, p.newEffort(len(p.all)))
}

func isLongSum(n *graph.Node) bool { return n.Kind == graph.Sum && n.Args[0].Len >= longSum }

// withRunningSums returns the root with a recurrence for each long sum of effects that is no mere term of it.
func (f *forms) withRunningSums() *graph.Node {
	inside := map[*graph.Node]bool{}
	for _, n := range slices.Backward(f.Live(f.root)) {
		adds := n.Len == 1 && !inside[n] && (n.Is(graph.Add) || n.Is(graph.Mul) && (f.given(n.Args[0]) || f.given(n.Args[1])))
		for _, arg := range n.Args {
			if !adds && arg.Len == 1 {
				inside[arg] = true
			}
		}
	}
	return f.Rewrite(f.root, func(original, n *graph.Node) *graph.Node {
		if !isLongSum(original) || !inside[original] || f.grade(original) != affine || f.coordinates(original.Args[0]) == nil {
			return n
		}
		x := original.Args[0]
		return f.Slice(f.LinearRecurrence(x.Len, false, f.Scalar(0), f.Scalar(1), x), x.Len-1, 1)
	})
}

// findSeries returns the recurrences that have a shock of their own at each step, each after those that it reads.
func (f *forms) findSeries() (found []series) {
	dim := int32(len(f.all))
	isShock, isRead := make([]bool, dim), make([]bool, dim)
	for _, n := range slices.Clone(f.Live(f.root)) {
		if !n.Runs("recurrence") || f.grade(n) != affine || f.of(n.Args[0]) == nil || f.of(n.Args[2]) == nil {
			continue
		}
		reads := map[int32]int{}
		countReads(reads, f.of(n.Args[0]), 1)
		countReads(reads, f.of(n.Args[2]), n.Len)
		maps.DeleteFunc(reads, func(i int32, _ int) bool { return i == offset || i >= dim })
		shocks := ownEffects(f.of(n.Args[2]), n.Len, func(i int32) bool { return reads[i] == 1 && !isRead[i] })
		if shocks == nil || slices.ContainsFunc(slices.Collect(maps.Keys(reads)), func(i int32) bool { return isShock[i] }) {
			continue
		}
		for i := range reads {
			isRead[i] = true
		}
		states := make([]int32, n.Len) // numbered apart from the coordinates, for later series to read
		for t, i := range shocks {
			isShock[i], states[t] = true, dim+i
		}
		f.known[n] = []term{{scale: 1, atom: ones, effect: lookup{table: states}}}
		found = append(found, series{n, shocks})
	}
	return found
}

func countReads(reads map[int32]int, form []term, rows int) {
	for _, t := range form {
		for r := range rows {
			if t.coefficient(r) != 0 {
				reads[t.effect.at(r)]++
			}
		}
	}
}

// ownEffects returns an acceptable effect from each row of a form, or nil if some row has none.
func ownEffects(form []term, rows int, accept func(effect int32) bool) []int32 {
	effects := make([]int32, rows)
	for r := range effects {
		k := slices.IndexFunc(form, func(t term) bool { return t.coefficient(r) != 0 && accept(t.effect.at(r)) })
		if k < 0 {
			return nil
		}
		effects[r] = form[k].effect.at(r)
	}
	return effects
}

// restate rewrites the problem on the states of some series.
func (p *problem) restate(u *uses, found []series) (r *restating, err error) {
	g, r := p.graph, new(restating)
	states, zeros := map[*graph.Node]*graph.Node{}, map[*graph.Node]*graph.Node{}
	var nodes []*graph.Node
	for _, s := range found {
		r.coordinates = append(r.coordinates, s.shocks...)
		states[s.node], zeros[s.node] = g.Gather(p.point, g.NewIndex(s.shocks, len(p.all))), g.Zeros(s.node.Len)
		nodes = append(nodes, s.node)
	}
	places := slices.Repeat([]int32{offset}, len(p.all))
	for k, i := range r.coordinates {
		places[i] = int32(k)
	}
	isShock, isMember := func(i int32) bool { return places[i] != offset }, func(i int32) bool { return u.roles[i] == member }
	never, all := func(int32) bool { return false }, g.Concat(nodes...)

	// A step is affine in the members, so its scale is what a unit shock adds to it.
	rests := p.substitute(all, states, p.setting(isShock, never))
	atOne, atZero := p.substitute(all, zeros, p.setting(isMember, isShock)), p.substitute(all, zeros, p.setting(isMember, never))
	var parts []*graph.Node
	logJacobian := g.Scalar(0)
	for _, s := range found {
		initial, slope, step, h := s.node.Args[0], s.node.Args[1], s.node.Args[2], states[s.node]
		scale := g.Sub(atOne[step], atZero[step])
		previous := g.Concat(rests[initial], g.Slice(h, 0, h.Len-1))
		parts = append(parts, g.Div(g.Sub(g.Sub(h, g.Mul(slope, previous)), rests[step]), scale))
		logJacobian = g.Sub(logJacobian, g.Total(g.Apply(graph.Log, g.Apply(graph.Abs, scale))))
	}
	shocks := g.Concat(parts...)
	withShocks := func(leaf *graph.Node, at []int32) *graph.Node {
		if !slices.ContainsFunc(at, isShock) {
			return leaf
		}
		return g.Pick(g.Concat(shocks, leaf), leaf.Len, func(k int) int {
			if isShock(at[k]) {
				return int(places[at[k]])
			}
			return shocks.Len + k
		})
	}
	restated, inPrior := p.substitute(p.root, states, withShocks), map[*graph.Node]bool{}
	for n := range p.inPrior {
		inPrior[restated[n]] = true
	}
	p.root, p.inPrior = restated[p.root], inPrior
	p.replaced = p.substitute(p.replaced, states, withShocks)[p.replaced]
	if r.states, err = p.compileValues(all, 0); err != nil {
		return nil, err
	}
	r.shocks, err = p.compileFunction(g.Concat(shocks, logJacobian))
	return r, err
}

// A leafRule gives the node that replaces one that reads some coordinates.
type leafRule func(leaf *graph.Node, at []int32) *graph.Node

// setting returns the rule that fixes some coordinates, at 1 or else at 0.
func (p *problem) setting(fixed, toOne func(coordinate int32) bool) leafRule {
	return func(leaf *graph.Node, at []int32) *graph.Node {
		kept, values := make([]float64, len(at)), make([]float64, len(at))
		for k, i := range at {
			if !fixed(i) {
				kept[k] = 1
			} else if toOne(i) {
				values[k] = 1
			}
		}
		return p.graph.Add(p.graph.Mul(p.graph.Const(kept), leaf), p.graph.Const(values))
	}
}

// substitute returns what each node under root becomes when some are replaced, and the leaves by a rule.
func (p *problem) substitute(root *graph.Node, replaced map[*graph.Node]*graph.Node, rule leafRule) map[*graph.Node]*graph.Node {
	g, results := p.graph, map[*graph.Node]*graph.Node{}
	for _, n := range slices.Clone(g.Live(root)) {
		result := replaced[n]
		switch at := p.coordinates(n); {
		case result != nil:
		case at != nil:
			result = rule(n, at)
		case len(n.Args) == 0:
			result = n
		case n.Kind == graph.Slice: // so that a scale that all the steps share stays a scalar
			whole := results[n.Args[0]]
			result = g.Restrict(g.NewIndex(count(n.Offset, n.Len), whole.Len))(whole)
		default:
			args := make([]*graph.Node, len(n.Args))
			for k, arg := range n.Args {
				args[k] = results[arg]
			}
			result = g.Remake(n, args)
		}
		results[n] = result
	}
	return results
}

// A restater is the memory for applying a restating.
type restater struct {
	*restating
	call     call
	inverse  *tape.Evaluator
	adjoints []float64
}

func (r *restating) newRestater() *restater {
	return &restater{r, r.shocks.newCall(), r.states.NewEvaluator(), make([]float64, len(r.coordinates)+1)}
}

// forward replaces the states in a point, and returns the log of the Jacobian.
func (r *restater) forward(point []float64) (logJacobian float64) {
	shocks := r.call.run(point)
	for k, i := range r.coordinates {
		point[i] = shocks[k]
	}
	return shocks[len(r.coordinates)]
}

func (r *restater) backward(gradient []float64) {
	for k, i := range r.coordinates {
		r.adjoints[k], gradient[i] = gradient[i], 0
	}
	r.adjoints[len(r.coordinates)] = 1
	r.call.pullBack(gradient, 1, r.adjoints)
}

// toStates replaces the shocks in a point.
func (r *restater) toStates(point []float64) {
	copy(r.inverse.Inputs, point)
	r.inverse.Run()
	for k, i := range r.coordinates {
		point[i] = r.inverse.Result[k]
	}
}
