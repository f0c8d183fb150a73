package spatial

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

// ICAR returns effects φ from an intrinsic conditional autoregression, whose density is proportional to
//
//	exp(−Σ (φ[i] − φ[j])²/(2·sigma²))
//
// over pairs of neighbours. They sum to exactly 0 in each connected piece of the map, so add an
// intercept. A region with no neighbour is Normal(0, sigma).
//
// It declares a parameter with the given name and options, such as the regions' [model.Dim]. That is
// φ/sigma plus a level for each piece, which nothing uses. Record φ with [model.Model.Derived].
func ICAR[S autodiff.Operand](m *model.Model, name string, neighbours [][]int, sigma S, options ...model.Option) Expr {
	field, _ := declareField("ICAR", m, name, neighbours, options)
	return scalar("ICAR", "sigma", sigma, math.MaxFloat64).Mul(field)
}

// BYM2 returns effects of standard deviation about sigma, of whose variance the share rho is
// spatial (Riebler, Sørbye, Simpson and Rue 2016):
//
//	sigma·(√rho·φ/√s + √(1 − rho)·θ)
//
// φ is an [ICAR] of scale 1, θ is standard normal, and s is the geometric mean of φ's variances in
// the region's piece of the map. It declares name_spatial for φ and name_independent for θ, with the
// given options.
func BYM2[S, R autodiff.Operand](m *model.Model, name string, neighbours [][]int, sigma S, rho R, options ...model.Option) Expr {
	field, l := declareField("BYM2", m, name+"_spatial", neighbours, options)
	if field.Err() != nil {
		return field
	}
	independent := m.Param(name+"_independent", dist.Normal(make([]float64, len(neighbours)), 1), options...)
	field = field.Div(autodiff.Const(l.typicalSDs()))
	scale, share := scalar("BYM2", "sigma", sigma, math.MaxFloat64), scalar("BYM2", "rho", rho, 1)
	return scale.Mul(share.Sqrt()).Mul(field).Add(scale.Mul(share.OneMinus().Sqrt()).Mul(independent))
}

// declareField returns an ICAR of scale 1.
func declareField(owner string, m *model.Model, name string, neighbours [][]int, options []model.Option) (Expr, *laplacian) {
	g, err := newGraph(neighbours)
	if m == nil {
		err = errors.New("the model is nil")
	}
	if err != nil {
		return autodiff.Compose(owner, func(...Expr) (Expr, error) { return Expr{}, err }), nil
	}
	l := newLaplacian(g)
	z := m.Param(name, l.prior(), options...)
	return z.Sub(l.levels(z)), l
}

// prior is proper: the ICAR's differences, and a standard normal Σz/√n for each piece of n nodes.
// Its argument is its mean, which is 0 and gives it a length.
func (l *laplacian) prior() dist.Distribution {
	nodes := len(l.pieceOf)
	constant := (l.logDet - float64(nodes)*math.Log(2*math.Pi)) / 2
	sds := make([]float64, nodes)
	for i, variance := range l.variances {
		sds[i] = math.Sqrt(variance + 1/float64(len(l.pieces[l.pieceOf[i]])))
	}
	family := &dist.Family{
		Name:   "ICAR",
		Params: []dist.Param{{Name: "mean", Domain: dist.RealVector}},
		Rank:   1,
		LogDensity: func(z Expr, _ []Expr) Expr {
			last := autodiff.Axis(-1)
			at := func(nodes []int) Expr { return z.GatherAlong(last, autodiff.Const(nodes)) }
			squares := at(l.from).Sub(at(l.to)).Square().RowSums()
			for _, piece := range l.pieces {
				squares = squares.Add(at(piece).RowSums().Square().Scale(1 / float64(len(piece))))
			}
			return squares.Scale(-0.5).Shift(constant)
		},
		Moments:  func(p []Expr) (mean, sd Expr) { return p[0], autodiff.Const(sds) },
		DrawInto: func(r *rand.Rand, x []float64, _ [][]float64) { l.draw(r, x) },
	}
	return family.New(autodiff.Const(make([]float64, nodes)))
}

// levels returns the mean of z over each node's piece, or 0 for a lone node.
func (g *graph) levels(z Expr) Expr {
	if shape := z.Shape(); len(shape) > 1 {
		return autodiff.Compose("spatial", func(...Expr) (Expr, error) {
			return Expr{}, fmt.Errorf("the options make the effects %v, but they must be a vector", shape)
		})
	}
	means := make([]Expr, len(g.pieces))
	for k, piece := range g.pieces {
		if means[k] = autodiff.Const(0); len(piece) > 1 {
			means[k] = z.Gather(autodiff.Const(piece)).Mean()
		}
	}
	return autodiff.Concat(means...).Gather(autodiff.Const(g.pieceOf))
}

// scalar returns an argument, or a mistake unless it is a scalar that can be from 0 to most.
func scalar[T autodiff.Operand](owner, name string, value T, most float64) Expr {
	return autodiff.Compose(owner, func(args ...Expr) (Expr, error) {
		x := args[0]
		if len(x.Shape()) > 0 {
			return x, fmt.Errorf("%s must be a scalar, not %v", name, x.Shape())
		}
		if at, v := x.Find(func(v float64) bool { return !(v >= 0 && v <= most) }); at >= 0 {
			return x, fmt.Errorf("%s cannot be %v", name, v)
		}
		return x, nil
	}, autodiff.Const(value))
}
