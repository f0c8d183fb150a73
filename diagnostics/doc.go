// Package diagnostics says what a set of draws shows and whether to trust it.
//
// [Summarize] gives a table of every element of a trace, and findings in plain
// language. [Check] says only whether the draws are fit for use. Both take a trace in
// memory or a store of any size. [RHat], [BulkESS],
// [TailESS], [MCSEMean], [MCSESD], [HDI] and [BFMI] work on plain slices.
//
// A summary also says how far the priors decide the result. [LOO] and [WAIC]
// estimate how well a model predicts, and [Compare] ranks models by that.
//
// The estimators are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner
// (2021), and agree with ArviZ 0.23. Where the draws cannot support a figure it
// is NaN, and comes with an error that matches [ErrUndefined] and says why.
//
// Every chain is split in two, so a single chain is judged by its halves. Where
// chains differ in length, R-hat and effective sample sizes use the end of each,
// as many draws as the shortest has, leaving out any chain under a tenth as long
// as the longest.
package diagnostics
