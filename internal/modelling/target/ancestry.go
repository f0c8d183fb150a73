package target

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// ancestry draws positions with regard to the prior, by ancestral sampling. It
// keeps nothing from one draw to the next.
type ancestry struct {
	mu          sync.Mutex
	generations []generation
	position    []float64
}

// generation holds the unknowns whose priors use earlier generations only, so
// that they share their programs.
type generation struct {
	members     []*member
	arguments   *formula // of the members' priors
	coordinates *formula // of the members' draws
	values      *formula // of the members that are parents, from their coordinates
	candidates  [candidates][]float64
}

type member struct {
	*unknown
	value     []float64
	bounded   []bool
	sampler   *dist.Sampler // nil if the prior cannot be drawn from
	arguments int           // their number of elements
	joint     bool          // the coordinates are not independent
	parent    bool
}

// Generations may share work, as when each step of a Go loop uses all the earlier
// ones. Once they have repeated the model's work so often, the rest start in the box.
const (
	mostRepeats = 16
	freeWork    = 1 << 16
)

func (p *Posterior) newAncestry() *ancestry {
	a := &ancestry{position: make([]float64, p.Dim())}
	memory := formulaMemory{slots: make(map[Expr][]float64, 2*len(p.unknowns))}
	tree := familyTree{members: make(map[Expr]*member, len(p.unknowns)), depths: map[Expr]int{}}
	bounded := p.Bounded()
	for i := range p.unknowns {
		u := &p.unknowns[i]
		end := u.start + u.free.Shape().Size()
		m := &member{unknown: u, value: make([]float64, u.Value.Shape().Size()), bounded: bounded[u.start:end]}
		memory.slots[u.declared.Value] = m.value
		memory.slots[u.free] = a.position[u.start:end]
		depth := tree.add(m)
		if depth == len(a.generations) {
			a.generations = append(a.generations, generation{})
		}
		a.generations[depth].members = append(a.generations[depth].members, m)
	}
	for i := range a.generations {
		if memory.work > mostRepeats*tree.work+freeWork || a.generations[i].compile(p.mode, &memory) != nil {
			a.generations = a.generations[:i]
			break
		}
	}
	return a
}

// familyTree finds which unknowns each prior uses.
type familyTree struct {
	members map[Expr]*member // by declared value
	depths  map[Expr]int     // the number of generations that an expression needs
	work    int
}

// add returns the generation of the next member.
func (t *familyTree) add(m *member) (generation int) {
	for _, arg := range m.declared.Dist.Args() {
		generation = max(generation, t.depth(arg))
	}
	t.members[m.declared.Value] = m
	t.depths[m.declared.Value] = generation + 1
	t.work += workOf(m.declared.Value)
	return generation
}

func (t *familyTree) depth(x Expr) int {
	if m := t.members[x]; m != nil {
		m.parent = true
	}
	depth, seen := t.depths[x]
	if seen || x.IsConst() || x.Err() != nil {
		return depth
	}
	for _, arg := range ir.Of(x).Args {
		depth = max(depth, t.depth(ir.As[Expr](arg)))
	}
	t.depths[x] = depth
	t.work += workOf(x)
	return depth
}

func (g *generation) compile(how Mode, memory *formulaMemory) (err error) {
	var arguments, coordinates, values []Expr
	for _, m := range g.members {
		prior, drawn := m.declared.Dist, m.declared.Value
		transform := how.transformOf(m.declared, m.depth)
		if m.parent {
			value, _ := transform.Constrain(m.free, drawn.Shape())
			values = append(values, value)
		}
		if s, ok := transform.(standardised); ok && s.exact && m.free.Shape().Equal(drawn.Shape()) {
			prior, transform = s.Standard, direct{}
		}
		coordinates = append(coordinates, transform.Unconstrain(drawn))
		m.joint = prior.Rank() > 0 || !m.free.Shape().Equal(drawn.Shape())
		if m.Kind == Missing {
			continue
		}
		prior = families.Relaxed(prior, drawn)
		m.sampler, _ = prior.NewSampler(drawn.Shape()) // without one it starts in the box
		for _, arg := range prior.Args() {
			arguments = append(arguments, arg)
			m.arguments += arg.Shape().Size()
		}
	}
	if g.arguments, err = memory.compile(arguments); err != nil {
		return err
	}
	if g.coordinates, err = memory.compile(coordinates); err != nil {
		return err
	}
	g.values, err = memory.compile(values)
	return err
}

// draw replaces the coordinates of a position in the box of the given radius,
// wherever the prior says more than the box does.
func (a *ancestry) draw(r *rand.Rand, position []float64, radius float64, given map[string][]float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	copy(a.position, position)
	for i := range a.generations {
		g := &a.generations[i]
		g.drawCandidates(r)
		g.choose(a.position, radius)
		values := g.values.run()
		for _, m := range g.members {
			if m.parent {
				values = values[copy(m.value, values):]
				copy(m.value, given[m.Name])
			}
		}
	}
	copy(position, a.position)
}

func (g *generation) drawCandidates(r *rand.Rand) {
	arguments := g.arguments.run()
	for k := range g.candidates {
		rest := arguments
		for _, m := range g.members {
			m.draw(r, rest[:m.arguments])
			rest = rest[m.arguments:]
		}
		g.candidates[k] = append(g.candidates[k][:0], g.coordinates.run()...)
	}
}

// draw leaves NaN where there is no draw.
func (m *member) draw(r *rand.Rand, arguments []float64) {
	if m.sampler == nil || m.sampler.Draw(r, m.value, arguments) != nil {
		for i := range m.value {
			m.value[i] = math.NaN()
		}
		return
	}
	if support, ok := m.transform.(dist.Support); ok && support.Structure == dist.Increasing {
		shape := m.Value.Shape()
		for row := range slices.Chunk(m.value, max(1, shape[len(shape)-1])) {
			slices.Sort(row)
		}
	}
}

func (g *generation) choose(position []float64, radius float64) {
	at := 0
	for _, m := range g.members {
		size := 1
		if m.joint {
			size = len(m.bounded)
		}
		for i := 0; i < len(m.bounded); i += size {
			var drawn [candidates][]float64
			for k := range drawn {
				drawn[k] = g.candidates[k][at+i:][:size]
			}
			temper(position[m.start+i:][:size], drawn[:], m.bounded[i:][:size], radius)
		}
		at += len(m.bounded)
	}
}
