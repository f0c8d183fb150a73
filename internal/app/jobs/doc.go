// Package jobs carries out a batch, as steps that any process with its folder can take.
// Package batch takes them all on one machine, and package cluster runs them on Temporal.
package jobs
