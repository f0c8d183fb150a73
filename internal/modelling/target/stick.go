package target

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// stickBreaking takes the place of the log-ratio transform of a simplex. Coordinate k is the logit of the
// share that element k takes of what the earlier ones have left, from that of equal elements. Under a
// Dirichlet, as counts make of the posterior, those are independent. So each can be straightened by itself.
type stickBreaking struct{}

func (s Site) isSimplex() bool {
	shape := s.Value.Shape()
	return s.Kind == Parameter && len(shape) > 0 && shape[len(shape)-1] > 1 && s.support().Structure == dist.Simplex
}

// withPenalisedSimplexes marks those that keep their log-ratios, in which a prior that is written by hand is often normal.
func withPenalisedSimplexes(sites []Site) []Site {
	if !slices.ContainsFunc(sites, Site.isSimplex) {
		return sites
	}
	read, marked := penalised(sites), slices.Clone(sites)
	for i, s := range sites {
		marked[i].penalised = s.isSimplex() && read[ir.Of(s.Value)]
	}
	return marked
}

func (stickBreaking) FreeShape(value autodiff.Shape) autodiff.Shape {
	free := slices.Clone(value)
	free[len(free)-1]--
	return free
}

// asColumns makes a matrix with a column for each run along the last axis.
func asColumns(x Expr) Expr {
	shape := x.Shape()
	return x.Reshape(-1, shape[len(shape)-1]).T()
}

// evenLogits are those at which the elements of each column are equal.
func evenLogits(breaks, columns int) Expr {
	logits := make([]float64, 0, breaks*columns)
	for left := breaks; left > 0; left-- {
		logits = append(logits, slices.Repeat([]float64{-math.Log(float64(left))}, columns)...)
	}
	return autodiff.Const(logits).Reshape(breaks, columns)
}

// Constrain works in logs, so that a long stick's last elements keep their digits. The Jacobian is the product of the elements.
func (stickBreaking) Constrain(free Expr, shape autodiff.Shape) (value, logJacobian Expr) {
	logits := asColumns(free)
	breaks, columns := logits.Shape()[0], logits.Shape()[1]
	logits = logits.Add(evenLogits(breaks, columns))
	logLeft := logits.Neg().LogSigmoid().CumSum()
	logs := autodiff.Concat(logLeft.Add(logits).Reshape(-1), logLeft.At(-1))
	return logs.Reshape(breaks+1, columns).T().Reshape(shape...).Exp(), logs.Sum()
}

func (s stickBreaking) Unconstrain(value Expr) Expr {
	elements := asColumns(value)
	breaks, columns := elements.Shape()[0]-1, elements.Shape()[1]
	// Summed from the end, what is left never cancels.
	backwards := make([]int, breaks)
	for k := range backwards {
		backwards[k] = breaks - 1 - k
	}
	left := elements.Slice(1, breaks+1).Gather(autodiff.Const(backwards)).CumSum().Gather(autodiff.Const(backwards))
	logits := elements.Slice(0, breaks).Log().Sub(left.Log())
	return logits.Sub(evenLogits(breaks, columns)).T().Reshape(s.FreeShape(value.Shape())...)
}

// logRatioJacobian is the log Jacobian from these coordinates to those of the model as written, which is constant.
func (stickBreaking) logRatioJacobian(shape autodiff.Shape) Expr {
	elements := float64(shape[len(shape)-1])
	return autodiff.Const(-float64(shape.Size()) / elements * math.Log(elements) / 2)
}
