// Package drawstore is the implementation of package store. Beyond that package's API it
// has what a sampler needs to checkpoint, rewind and resume its chains.
//
// Package store documents in full the functions that it shares.
//
// The types of package store are defined as these, so a pointer to one converts to the other.
package drawstore
