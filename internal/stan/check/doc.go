// Package check resolves the names, types and overloads of a Stan program.
package check
