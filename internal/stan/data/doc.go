// Package data reads the data of a Stan program from JSON, and fits Go values to its declarations.
package data
