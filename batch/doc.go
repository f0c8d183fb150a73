// Package batch fits one model to many data sets, on every core.
//
// [Run] keeps each fit's summary and draws in a folder as the fit ends, and a
// rerun skips what is finished. A fit's seed comes from the batch's seed and its
// data set's key, so its draws do not depend on the other data sets, their order,
// or the machines that do the work.
//
// Package cluster runs the same batch on many machines. See docs/batch.md.
package batch
