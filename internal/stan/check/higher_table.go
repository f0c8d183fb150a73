package check

import (
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// form is one way to call a built-in function whose first argument is a function, the callback.
type form struct {
	// fixed are the arguments after the callback. If variadic, any others are handed on to it.
	fixed    []types.Param
	variadic bool
	result   types.Type
	// callback has the arguments that come before those handed on.
	callback types.Signature
	// slicing says that the first of the fixed arguments, and of the callback's, is an array of any one type.
	slicing bool
}

func (f form) with(controls ...types.Param) form {
	f.fixed = slices.Concat(f.fixed, controls)
	return f
}

// higherOrder has the forms of each function that takes a function.
var higherOrder = higherOrderForms()

func higherOrderForms() map[string][]form {
	type params = []types.Param
	var (
		number     = types.Param{Type: realType}
		count      = types.Param{Type: intType}
		vector     = types.Param{Type: vectorType}
		reals      = types.Param{Type: arrayOf(realType)}
		ints       = types.Param{Type: arrayOf(intType), DataOnly: true}
		vectors    = types.Param{Type: arrayOf(vectorType)}
		dataReal   = types.Param{Type: realType, DataOnly: true}
		dataVector = types.Param{Type: vectorType, DataOnly: true}
		dataReals  = types.Param{Type: reals.Type, DataOnly: true}
		controls   = params{dataReal, dataReal, count}
	)
	giving := func(result types.Param, args ...types.Param) types.Signature {
		return types.Signature{Params: args, Result: result.Type}
	}
	table := map[string][]form{}
	add := func(names string, forms ...form) {
		for name := range strings.FieldsSeq(names) {
			table[name] = forms
		}
	}

	ode := form{fixed: params{vector, number, reals}, variadic: true, result: vectors.Type, callback: giving(vector, number, vector)}
	add("ode_rk45 ode_ckrk ode_adams ode_bdf", ode)
	add("ode_rk45_tol ode_ckrk_tol ode_adams_tol ode_bdf_tol", ode.with(controls...))
	add("ode_adjoint_tol_ctl", ode.with(dataReal, dataVector, dataReal, dataVector, dataReal, dataReal, count, count, count, count, count))

	oldODE := form{
		fixed: params{reals, number, reals, reals, dataReals, ints}, result: arrayOf(reals.Type),
		callback: giving(reals, number, reals, reals, dataReals, ints),
	}
	add("integrate_ode", oldODE)
	add("integrate_ode_rk45 integrate_ode_adams integrate_ode_bdf", oldODE, oldODE.with(dataReal, dataReal, dataReal))

	dae := form{
		fixed: params{vector, vector, dataReal, dataReals}, variadic: true, result: vectors.Type,
		callback: giving(vector, number, vector, vector),
	}
	add("dae", dae)
	add("dae_tol", dae.with(controls...))

	solver := form{fixed: params{vector}, variadic: true, result: vectorType, callback: giving(vector, vector)}
	add("solve_newton solve_powell", solver)
	add("solve_newton_tol solve_powell_tol", solver.with(controls...))

	oldSolver := form{fixed: params{vector, vector, dataReals, ints}, result: vectorType, callback: giving(vector, vector, vector, dataReals, ints)}
	add("algebra_solver algebra_solver_newton", oldSolver, oldSolver.with(dataReal, dataReal, dataReal))

	oldIntegral := form{
		fixed: params{number, number, reals, dataReals, ints}, result: realType,
		callback: giving(number, number, number, reals, dataReals, ints),
	}
	add("integrate_1d", oldIntegral, oldIntegral.with(dataReal))

	add("reduce_sum reduce_sum_static", form{
		fixed: params{reals, count}, variadic: true, result: realType,
		callback: giving(number, reals, count, count), slicing: true,
	})
	add("map_rect", form{
		fixed:  params{vector, vectors, {Type: arrayOf(reals.Type), DataOnly: true}, {Type: arrayOf(ints.Type), DataOnly: true}},
		result: vectorType, callback: giving(vector, vector, vector, dataReals, ints),
	})
	return table
}
