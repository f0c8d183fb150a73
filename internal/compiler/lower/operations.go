package lower

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// functions has the elementwise operations that the graph has too.
var functions = [ir.NumOps]*graph.Function{
	ir.Add:              graph.Add,
	ir.Mul:              graph.Mul,
	ir.MulOrZero:        graph.MulZero,
	ir.Div:              graph.Div,
	ir.Where:            graph.Select,
	ir.Pow:              graph.Pow,
	ir.Max:              graph.Max,
	ir.Min:              graph.Min,
	ir.Less:             graph.Less,
	ir.LessEq:           graph.LessEqual,
	ir.Eq:               graph.Equal,
	ir.LogAddExp:        graph.LogAddExp,
	ir.Atan2:            graph.Atan2,
	ir.Abs:              graph.Abs,
	ir.Floor:            graph.Floor,
	ir.Sqrt:             graph.Sqrt,
	ir.Exp:              graph.Exp,
	ir.Expm1:            graph.Expm1,
	ir.Log:              graph.Log,
	ir.Log1p:            graph.Log1p,
	ir.Log1mExp:         graph.Log1mExp,
	ir.Softplus:         graph.Softplus,
	ir.Sigmoid:          graph.Sigmoid,
	ir.Sin:              graph.Sin,
	ir.Cos:              graph.Cos,
	ir.Tan:              graph.Tan,
	ir.Asin:             graph.Asin,
	ir.Acos:             graph.Acos,
	ir.Atan:             graph.Atan,
	ir.Sinh:             graph.Sinh,
	ir.Cosh:             graph.Cosh,
	ir.Tanh:             graph.Tanh,
	ir.Erf:              graph.Erf,
	ir.Erfc:             graph.Erfc,
	ir.LogNormalCDF:     graph.LogNormalCDF,
	ir.Lgamma:           graph.Lgamma,
	ir.Digamma:          graph.Digamma,
	ir.LogBesselI0:      graph.LogBesselI0,
	ir.LogGammaRatio:    graph.LogGammaRatio,
	ir.LogBeta:          graph.LogBeta,
	ir.LogGammaP:        graph.LogGammaP,
	ir.LogGammaQ:        graph.LogGammaQ,
	ir.LogSkewNormalCDF: graph.LogSkewNormalCDF,
	ir.LogBetaI:         graph.LogBetaI,
}

// apply lowers one operation, given its operands.
func (l *Lowering) apply(n *ir.Node, args []*graph.Node) *graph.Node {
	if fn := functions[n.Op]; fn != nil {
		return l.Apply(fn, args...)
	}
	rows := n.Axes.Rows()
	switch n.Op {
	case ir.Const:
		return l.Const(n.Attrs.Data)
	case ir.Input:
		return l.fail(fmt.Errorf("the expression depends on %q, which is not among the inputs", n.Attrs.Name))
	case ir.Tunable:
		return l.tunable(n)
	case ir.Sub:
		return l.Apply(graph.Add, args[0], l.Apply(graph.Mul, l.Scalar(-1), args[1]))
	case ir.Neg:
		return l.Apply(graph.Mul, l.Scalar(-1), args[0])
	case ir.Map:
		return l.Apply(l.function(n), args[0])

	case ir.Rename:
		return args[0]
	case ir.Broadcast, ir.Expand:
		return l.Broadcast(args[0], n.Axes.Size())
	case ir.Arrange:
		return l.arrange(n, args[0])
	case ir.Reshape:
		return l.fromRows(l.toRows(args[0], n.Args[0].Axes), n.Axes)
	case ir.Concat:
		return l.Concat(args...)
	case ir.StackCols:
		for i, arg := range args {
			args[i] = l.Broadcast(arg, rows)
		}
		return l.Concat(args...)
	case ir.At, ir.Slice:
		return l.part(n, args[0])
	case ir.Gather:
		return l.gather(n, args[0], args[1])
	case ir.Choose:
		index := args[1].Values()
		return l.Pick(args[0], len(index), func(i int) int { return int(index[i])*len(index) + i })
	case ir.Diagonal:
		return l.Gather(args[0], l.diagonal(rows))
	case ir.Diag:
		return l.Scatter(args[0], l.diagonal(rows))

	case ir.Count:
		return l.Scalar(float64(n.Args[0].Axes.Size()))
	case ir.Sum:
		return l.Total(args[0])
	case ir.Largest:
		return l.Largest(args[0])
	case ir.SumAlong:
		return l.sumAlong(n, args[0])
	case ir.LargestAlong:
		return l.largestAlong(along(n), args[0])
	case ir.LogSumExp:
		return l.LogSumExp(l.toLast(along(n), args[0]), n.Axes.Size())
	case ir.CumSum:
		return l.cumSum(along(n), args[0])

	case ir.MatMul:
		a, b := n.Args[0].Axes, n.Args[1].Axes
		return l.MatMul(args[0], args[1], a[:len(a)-1].Size(), b.Rows(), b[1:].Size())
	case ir.Cholesky:
		return l.Cholesky(args[0], rows)
	case ir.LogDet:
		return l.LogDet(args[0], n.Args[0].Axes.Rows())
	case ir.SolveLower, ir.SolveLowerT:
		return l.Transpose(l.Solve(args[0], l.Transpose(args[1], rows), rows, n.Op == ir.SolveLowerT), n.Axes[1:].Size())
	case ir.Solve:
		return l.Transpose(l.SolveGeneral(args[0], l.Transpose(args[1], rows), rows), n.Axes[1:].Size())
	case ir.Det:
		return l.Det(args[0], n.Args[0].Axes.Rows())
	case ir.Eigen:
		return l.Eigen(args[0], rows)
	case ir.MatExp:
		return l.MatExp(args[0], rows)
	case ir.Scatter:
		return l.scatter(n, args[0], args[1])

	case ir.State, ir.Row:
		return l.NewHole(n.Axes.Size())
	case ir.Scan:
		initial, state, inputs, placeholders, step := ir.ScanParts(args)
		result, err := l.Scan(rows, initial, state, step, inputs, placeholders, subprogram)
		if err != nil {
			return l.fail(err)
		}
		return result
	case ir.ODE:
		return l.ode(n, args)
	case ir.MarkovLogSum:
		logSum, _ := l.Markov(args[0], args[1], args[2])
		return logSum
	case ir.MarkovPosterior:
		_, posterior := l.Markov(args[0], args[1], args[2])
		if !posterior.Fixed() {
			l.NoGradient = n.Name()
		}
		return posterior

	case ir.IfHuge, ir.IfNotFinite:
		return l.fallback(n, args[0], args[1])
	case ir.Func:
		return l.scalarFunc(n, args[0])
	case ir.VectorFunc:
		return l.Call(l.routine(n), rows, args[0])
	}
	return l.fail(fmt.Errorf("%v cannot be compiled", n.Op))
}

func (l *Lowering) tunable(n *ir.Node) *graph.Node {
	start, placed := l.Tunables[n]
	if !placed {
		start = (l.Slots + 7) &^ 7 // on a cache line
		l.Tunables[n] = start
		l.Slots = start + n.Axes.Size()
	}
	return l.Input(start, n.Axes.Size())
}

func (l *Lowering) diagonal(size int) *graph.Index {
	at := make([]int32, size)
	for i := range at {
		at[i] = int32(i*size + i)
	}
	return l.NewIndex(at, size*size)
}
