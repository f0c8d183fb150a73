// Package trace holds the draws of a fit and finds them by name.
//
// A draw is one row: the elements of every [Variable], side by side, each
// variable in row-major order. A [Trace] is a read-only set of chains of such
// rows. It is safe for concurrent use, and everything it returns is a copy.
//
// Samplers fill a trace through a [Recorder]. [FromChains] makes one from
// draws that came from elsewhere. Package store keeps traces on disk, and
// package stancsv exchanges them with Stan.
package trace
