// Package eager computes a program's operations at once.
package eager
