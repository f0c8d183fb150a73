package target

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Digest stands for one part of a model.
type Digest struct {
	// Part names it as messages do, such as `data "x"` or `prior of "slope"`.
	Part string
	// Sum changes when the part does, unless the change is inside a Go function.
	Sum string
}

// Fingerprint returns a digest of each part of the model and of its data, so
// that two models can be told apart and the difference named. opaque says that
// the model has a Go function, of which they hold only the name.
func (d Definition) Fingerprint() (digests []Digest, opaque bool) {
	digests = d.digests(ir.Digests, families.FullName)
	var roots []*ir.Node
	for _, s := range d.Sites {
		roots = append(roots, ir.Nodes(append(s.Dist.Args(), s.Value, s.Weights)...)...)
		if families.IsCustom(s.Dist) && s.Kind != Missing {
			density := ir.Of(s.Dist.LogDensity(s.Value))
			digests = append(digests, digestOf("density of", s.Name, ir.Digests(nil)(density)))
			roots = append(roots, density)
		}
	}
	opaque = slices.ContainsFunc(ir.All(nil, roots...), func(n *ir.Node) bool {
		return n.Op == ir.Map || n.Op == ir.Func || n.Op == ir.VectorFunc
	})
	return digests, opaque
}

func digestOf(part, name string, contents ...any) Digest {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", contents))
	return Digest{fmt.Sprintf("%s %q", part, name), fmt.Sprintf("%x", sum[:12])}
}

// digests takes a function like [ir.Digests], and one that names a distribution.
func (d Definition) digests(digester func(named map[*ir.Node]string) func(*ir.Node) ir.Digest, nameOf func(dist.Distribution) string) []Digest {
	var digests []Digest
	add := func(part, name string, contents ...any) { digests = append(digests, digestOf(part, name, contents...)) }
	// Formulas refer to data by name, so that a change shows only where it was made.
	byValue, named := digester(nil), map[*ir.Node]string{}
	for _, in := range d.Inputs {
		switch {
		case in.IsDim:
			add("dimension", in.Name, in.Labels)
			continue
		case in.IsIndex:
			add("index", in.Name, byValue(ir.Of(in.Value)))
		default:
			add("data", in.Name, byValue(ir.Of(in.Value)))
		}
		named[ir.Of(in.Value)] = in.Name
	}
	digest := digester(named)
	byName := func(x Expr) ir.Digest { return digest(ir.Of(x)) }
	for _, s := range d.Sites {
		contents := []any{nameOf(s.Dist), byName(s.Weights)}
		for _, arg := range s.Dist.Args() {
			contents = append(contents, byName(arg))
		}
		for _, dim := range s.Dims {
			contents = append(contents, dim.Name, dim.Size)
		}
		switch s.Kind {
		case Parameter:
			add("prior of", s.Name, contents...)
		case Observation:
			add("observed data", s.Name, byName(s.Value))
			add("likelihood of", s.Name, contents...)
			named[ir.Of(s.Value)] = cmp.Or(named[ir.Of(s.Value)], s.Name)
		case Missing: // It follows from its observation.
		default:
			add(s.Kind.String(), s.Name, append(contents, byName(s.Value))...)
		}
	}
	return digests
}
