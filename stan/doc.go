// Package stan runs Stan programs.
package stan
