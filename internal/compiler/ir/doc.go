// Package ir holds a model's expressions as plain data, and answers questions about
// their structure exactly, without evaluating them.
//
// A [Node] is an operation, its arguments and attributes, its axes and its position
// in the source. One table gives each [Op] its name, its shape rule, its [Effect] on
// each axis of each argument, and its linearity. Package autodiff builds nodes, and
// package lower compiles them. [Of] returns the node of an autodiff.Expr, and [As]
// goes back.
//
// Each analysis is one iterative walk, linear in the size of the graph:
//
//   - [Dependence]: does a value depend on these nodes?
//   - [Linearity]: is it affine in them?
//   - [Tie]: which axes are the same axis? Two of equal length are still two, until
//     an operation pairs their elements or they have one name. A parameter is per row
//     if one of its axes is in the [Class] of the rows.
//   - [Classes.Rows]: does row i of a value depend on row i alone? If not, which
//     operation couples the rows, and how?
//   - [Digests]: is it the same expression?
//
// A Compose is analysed through what it returns. A number that its function took from
// the values or lengths of its arguments is a constant there, and shows as a change
// of digest when the arguments are replaced. A Go function of a whole vector mixes.
package ir
