// Package stream gives independent, reproducible random streams whose state
// can be saved and restored.
package stream
