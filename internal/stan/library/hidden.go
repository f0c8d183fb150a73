package library

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// The models of series with hidden states.

func init() {
	section(defineHiddenMarkov)
	section(defineDynamicLinear)
}

func defineHiddenMarkov() {
	recursion := func(name string, f func(initial, transition, logEmission value.Expr) value.Expr) *value.Op {
		return &value.Op{Name: name, Lower: func(args []value.Arg) value.Expr {
			initial, transition := args[2].Expr, args[1].Expr
			return requiring(f(initial, transition, args[0].T()), areSimplexes(initial).Mul(areSimplexes(transition)))
		}}
	}
	states := recursion("hmm_hidden_state_prob", func(initial, transition, logEmission value.Expr) value.Expr {
		return autodiff.MarkovPosterior(initial, transition, logEmission).T()
	})
	path := &value.Op{Name: "hmm_latent_rng", Random: true, Lower: func(args []value.Arg) value.Expr {
		logEmission := args[0].T()
		valid := areSimplexes(args[1].Expr).Mul(areSimplexes(args[2].Expr))
		flat := []value.Expr{logEmission.Reshape(-1), args[1].Reshape(-1), args[2].Expr, args[3].Expr}
		states := lastLength(logEmission)
		draw := func(path, inputs []float64) { drawPath(path, inputs, states) }
		return requiring(withoutGradient("hmm_latent_rng", draw, flat, logEmission.Shape()[0]), valid)
	}}
	for result, op := range map[string]*value.Op{"real": recursion("hmm_marginal", autodiff.MarkovLogSum), "matrix": states, "int[]": path} {
		define(op.Name, "matrix, matrix, vector => "+result, func(m value.Machine, args []value.Value) value.Value {
			simplexOperand("Gamma", "matrix").check(op.Name, args[1])
			simplexOperand("rho", "vector").check(op.Name, args[2])
			matchSizes(op.Name, "the rows of log_omega", args[0].Shape[0], "the size of Gamma", args[1].Shape[0])
			matchSizes(op.Name, "the rows of log_omega", args[0].Shape[0], "the size of rho", args[2].Shape[0])
			if args[0].Shape[1] == 0 {
				value.Fail("%s: log_omega has no columns", op.Name)
			}
			return m.Apply(op, args...)
		})
	}
}

// areSimplexes is 1 if every run along the last axis is one, and 0 if not.
func areSimplexes(x value.Expr) value.Expr {
	faults := x.Less(autodiff.Const(0)).Sum().Add(x.RowSums().Shift(-1).Abs().Greater(autodiff.Const(structureTolerance)).Sum())
	return faults.Eq(autodiff.Const(0))
}

// drawPath draws states, counted from 1, given all observations. The inputs are the log emissions
// of each step, the transitions, the initial probabilities and a seed.
func drawPath(path, inputs []float64, states int) {
	// ahead[t, k] becomes the density of the observations from step t on, given state k then, up to a factor.
	ahead := slices.Clone(inputs[:len(path)*states])
	transition := inputs[len(ahead):][:states*states]
	for t := len(path) - 1; t >= 0; t-- {
		row := ahead[t*states:][:states]
		for k := 0; k < states && t+1 < len(path); k++ {
			row[k] += math.Log(floats.Dot(transition[k*states:][:states], ahead[(t+1)*states:][:states]))
		}
		largest := slices.Max(row)
		for k := range row {
			row[k] = math.Exp(row[k] - largest)
		}
	}
	random, chances := seededBy(inputs[len(inputs)-1]), inputs[len(ahead)+len(transition):][:states]
	for t := range path {
		row := ahead[t*states:][:states]
		floats.Mul(row, chances)
		floats.CumSum(row, row)
		u := random.Float64() * row[states-1]
		k := slices.IndexFunc(row, func(below float64) bool { return below > u })
		if k < 0 { // no path is possible
			floats.AddConst(math.NaN(), path)
			return
		}
		path[t] = float64(k + 1)
		chances = transition[k*states:][:states]
	}
}

const dynamicLinearName = "gaussian_dlm_obs_lpdf"

// dynamicLinear takes y, F, G, V, W, m0 and C0. Stan's first state is a step after the one that m0 and C0 describe.
var dynamicLinear = &value.Op{Name: dynamicLinearName, Lower: func(args []value.Arg) value.Expr {
	y, design, noise := args[0].Expr, args[1].T(), args[3].Expr
	transition, shocks := args[2].Expr, args[4].Expr
	logScale := autodiff.Const(0)
	if len(noise.Shape()) == 2 { // The filter wants independent noise.
		factor := noise.Cholesky()
		y, design = factor.SolveLower(y), factor.SolveLower(design)
		logScale = factor.Diagonal().Log().Sum().Scale(float64(lastLength(y)))
		noise = autodiff.Const(1)
	}
	first := transition.MatMul(args[6].Expr).MatMul(transition.T()).Add(shocks)
	// A StateSpace's arguments have covariances, where its fields have their roots.
	d := dist.StateSpace{Transition: transition, Design: design}.Distribution()
	d = distMethods.WithArgs(d, transition, design, shocks, transition.MatMul(args[5].Expr), first, noise.Sqrt(), autodiff.Const(0))
	present := y.Eq(y).Sum().Eq(y.Count()) // It would take a NaN to be missing.
	return requiring(d.LogDensity(y.T()).Sub(logScale), present)
}}

func defineDynamicLinear() {
	const name = dynamicLinearName
	define(name, "matrix, matrix, matrix, vector|matrix, matrix, vector, matrix => real", func(m value.Machine, args []value.Value) value.Value {
		y, design := args[0], args[1]
		bounded{"y", finiteReal}.check(name, y)
		bounded{"F", finiteReal}.check(name, design)
		noise := operand{bounded: bounded{"V", finiteFrom0}, kind: "vector"}
		if len(args[3].Shape) == 2 {
			noise = symmetricOperand("V")
		}
		series, _ := commonSizes(name, []operand{noise}, args[3:4])
		ofStates := []operand{finiteOperand("G", "matrix"), symmetricOperand("W"), finiteOperand("m0", "vector"), symmetricOperand("C0")}
		states, _ := commonSizes(name, ofStates, slices.Concat(args[2:3], args[4:]))
		matchSizes(name, "the rows of y", y.Shape[0], "the size of V", series)
		matchSizes(name, "the rows of y", y.Shape[0], "the columns of F", design.Shape[1])
		matchSizes(name, "the rows of F", design.Shape[0], "the size of G", states)
		if len(y.Cells) == 0 {
			return value.Scalar(0)
		}
		if len(args[3].Shape) == 2 && slices.EqualFunc(args[3].Cells, diagonalMatrix(diagonalOf(args[3])).Cells, value.Same) {
			args = slices.Clone(args)
			args[3] = diagonalOf(args[3]) // which may then have zeros
		}
		return m.Apply(dynamicLinear, args...)
	})
}
