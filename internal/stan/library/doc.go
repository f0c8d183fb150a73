// Package library has Stan's built-in functions.
package library
