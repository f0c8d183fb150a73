package target

import (
	"cmp"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// A use says what a node does with the model's unknowns.
type use struct {
	first   *ir.Node // an unknown that it depends on, if any
	several bool     // it depends on others too
	scale   *ir.Node // a parameter of a factor that holds no columns of data, if it has one
	data    bool     // it has such columns outside that factor
	design  *ir.Node // a product with a matrix of data that it has been through, if any
}

// scaledEffects finds the parameters that are the z of effects written as scale·z. The
// log density multiplies an affine function of z alone by a scale that depends on
// another parameter, and that scale serves more than one element and is no longer than they are.
func scaledEffects(sites []Site) ir.Set {
	uses, unknowns := map[*ir.Node]use{}, ir.Set{}
	var roots []*ir.Node
	for _, site := range sites {
		value := ir.Of(site.Value)
		switch site.Kind {
		case Parameter:
			uses[value] = use{first: value, scale: value}
			unknowns[value] = true
		case Missing:
			uses[value] = use{first: value, data: true}
			unknowns[value] = true
		case PriorTerm, LikelihoodTerm:
			roots = append(roots, value)
		}
		for _, arg := range site.Dist.Args() {
			if n := ir.Of(arg); n.Varies() && len(n.Args) > 0 {
				roots = append(roots, n)
			}
		}
	}
	degree, scaled := ir.Linearity(unknowns), map[*ir.Node]ir.Set{}
	used, columns := map[*ir.Node]int{}, designs{} // used counts the elements of each scale's factors
	for _, n := range ir.All(nil, roots...) {
		if !n.Varies() || unknowns[n] {
			continue
		}
		uses[n] = useOf(n, uses)
		for i := 0; i < 2 && isProduct(n); i++ {
			z, scale := uses[n.Args[i]], uses[n.Args[1-i]].scale
			if z.first == nil || z.several || scale == nil || scale == z.first || n.Op == ir.Div && i == 1 || degree(n.Args[i]) != ir.Affine {
				continue
			}
			if columns.holdCovariates(z.design) {
				continue
			}
			used[scale] += n.Args[1-i].Axes.Size()
			if scaled[scale] == nil {
				scaled[scale] = ir.Set{}
			}
			scaled[scale][z.first] = true
		}
	}
	found := ir.Set{}
	for scale, effects := range scaled {
		served := 0
		for z := range effects {
			served += z.Axes.Size()
		}
		if served < min(used[scale], scale.Axes.Rows()) {
			continue // it is a latent covariate, and these are its coefficients
		}
		for z := range effects {
			// Of two factors, the smaller is the scale.
			size := z.Axes.Size()
			if (size > 1 || len(effects) > 1) && (size >= min(used[scale], scale.Axes.Size()) || !scaled[z][scale]) {
				found[z] = true
			}
		}
	}
	return found
}

// designs remembers what [designs.holdCovariates] has found.
type designs map[*ir.Node]bool

// holdCovariates reports whether the data in a matrix product are covariates. A Cholesky factor
// is not, and nor is a matrix that takes one effect for each row, as a gather does.
func (d designs) holdCovariates(product *ir.Node) bool {
	if covariates, known := d[product]; known || product == nil {
		return covariates
	}
	data := ir.As[Expr](product.Args[0])
	if product.Args[0].Varies() {
		data = ir.As[Expr](product.Args[1]).Transpose()
	}
	shape := data.Shape()
	width := shape[len(shape)-1]
	values, err := data.Eval()
	covariates, lastRow := err != nil, -1
	for i, v := range values {
		if v != 0 {
			covariates = covariates || i/width == lastRow
			lastRow = i / width
		}
	}
	d[product] = covariates && ir.Of(data).Resolved().Op != ir.Cholesky
	return d[product]
}

func isProduct(n *ir.Node) bool {
	return n.Op == ir.Mul || n.Op == ir.MulOrZero || n.Op == ir.Div || n.Op == ir.MatMul
}

func useOf(n *ir.Node, uses map[*ir.Node]use) (u use) {
	operands := n.Operands()
	if n.Op == ir.Gather || n.Op == ir.Choose {
		operands = operands[:1]
	}
	for _, operand := range operands {
		other := uses[operand]
		u.several = u.several || other.several || u.first != nil && other.first != nil && u.first != other.first
		u.first = cmp.Or(u.first, other.first)
		u.scale = cmp.Or(u.scale, other.scale)
		u.design = cmp.Or(u.design, other.design)
		u.data = u.data || other.data || !operand.Varies() && len(operand.Axes) > 0
	}
	switch {
	case n.Op == ir.MatMul && n.Args[0].Varies() != n.Args[1].Varies():
		u.design = n
	case n.Op == ir.Sqrt, n.Op == ir.Cholesky: // of a variance, whatever that is made of
		u.scale, u.data = u.first, false
	case u.data && !isProduct(n) && (n.Op.IsElementwise() || len(operands) > 1):
		u.scale = nil
	}
	return u
}
