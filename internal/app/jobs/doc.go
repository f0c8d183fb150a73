// Package jobs carries out a batch, as steps that any process with its folder can take.
// Package batch takes them all on one machine, and the cluster module runs them on Temporal.
package jobs
