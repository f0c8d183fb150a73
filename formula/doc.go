// Package formula turns a table and a formula in R's notation into a model.
//
// [Build] reads a formula such as
//
//	sold ~ log(price) * season + (1 + log(price) | store)
//
// with a family and any priors, and returns a model to fit. Priors that are not
// given are weak and scaled to the data. Its [Design] prints them, marshals to
// JSON, and makes the same model on other rows, for prediction. [FitOf] reopens a
// fit that a program, a batch or the kurumi command has stored.
//
// The syntax, families, default priors and names are in docs/formulas.md.
package formula
