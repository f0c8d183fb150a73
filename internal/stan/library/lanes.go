package library

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// minLoopLanes is the fewest lanes for which a loop is better than an expression for each.
const minLoopLanes = 8

// laneCount returns the number of lanes, or 0 if no argument is stacked.
func laneCount(args []value.Arg) int {
	for _, arg := range args {
		if arg.Stacked {
			return arg.Shape()[0]
		}
	}
	return 0
}

// stacksKnown reports whether an argument that must be a constant differs by lane.
func stacksKnown(known uint64, args []value.Arg) bool {
	for k, arg := range args {
		if arg.Stacked && known>>k&1 != 0 {
			return true
		}
	}
	return false
}

// wholeOp returns an operation that has no form across lanes, and so loops over them.
func wholeOp(name string, known uint64, lower func(args []value.Expr) value.Expr) *value.Op {
	return &value.Op{Name: name, Batching: value.Mixed, Known: known, Lower: func(args []value.Arg) value.Expr {
		if stacksKnown(known, args) {
			return value.Expr{}
		}
		return overLanes(args, lower)
	}}
}

// overLanes lowers a [value.Mixed] operation as a scan whose steps are its lanes.
func overLanes(args []value.Arg, lower func(args []value.Expr) value.Expr) value.Expr {
	switch lanes := laneCount(args); {
	case lanes == 0:
		return lower(exprsOf(args))
	case lanes < minLoopLanes:
		return value.Expr{}
	}
	step := func(states, rows []value.Expr) []value.Expr {
		return []value.Expr{states[0], lower(withRows(args, rows))}
	}
	results, err := autodiff.ScanMany(step, []value.Expr{autodiff.Const(0)}, stackedOnly(args)...)
	if err != nil {
		return value.Expr{} // a single lane gives the better message
	}
	return results[1]
}

func stackedOnly(args []value.Arg) (stacked []value.Expr) {
	for _, arg := range args {
		if arg.Stacked {
			stacked = append(stacked, arg.Expr)
		}
	}
	return stacked
}

// withRows returns the arguments of one lane, given its row of each that is stacked.
func withRows(args []value.Arg, rows []value.Expr) []value.Expr {
	lane := exprsOf(args)
	for k, arg := range args {
		if arg.Stacked {
			lane[k], rows = rows[0], rows[1:]
		}
	}
	return lane
}
