// Package regression keeps a formula's design and rows with its draws, so that a
// stored fit can predict, be compared and be resumed without its table.
package regression
