// Package model joins data, priors and likelihoods into one log density.
//
// Declare data with [Model.Data], unknowns with [Model.Param] and responses
// with [Model.Observe], and combine the expressions that they return. A prior's
// support picks its transform and Jacobian, narrowed where data bound the
// parameter through their likelihood's support. Rows are counted from 0.
//
// Building a model returns no errors. The first mistake is kept, with the file
// and line of the call that made it, and [Model.Err] or any fit returns it.
//
// Build a model in one goroutine. After that, any number may fit it or rebind
// its data with [Model.With] at the same time.
package model
