// Package panics turns a panic in a user's function into an error, of one type in
// every package that runs such functions.
package panics
