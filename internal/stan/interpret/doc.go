// Package interpret runs a checked Stan program.
package interpret
