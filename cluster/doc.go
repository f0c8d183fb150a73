// Package cluster runs a batch on many machines, with Temporal.
//
// Workers call [Cluster.Serve] or [Cluster.ServeFormulas]. Then [Cluster.Run] does
// what [batch.Run] does, and gives the same draws. Data and results stay in the
// batch's folder, which every worker must have at the same path; Temporal sees only
// that path and counts. See docs/cluster.md.
package cluster
