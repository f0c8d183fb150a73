// Package basis turns a column into the columns of a smooth function: B-splines, penalised
// splines and Fourier terms.
//
// Each returns a matrix with a row for each element of a vector, to multiply by weights with
// MatMul. A row depends on its own element and on the numbers given, never on other rows, so it
// follows a model to new data. On data the matrix is computed once, at compile time; the vector
// may also depend on parameters. Mistakes are kept in the expression, as in package autodiff.
//
// A [ThinPlate] is instead learnt from data, and gives its columns as numbers.
package basis
