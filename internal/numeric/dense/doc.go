// Package dense multiplies and factorises column-major matrices, and differentiates through the factor.
// It works in blocks that stay in the caches, on the product kernel of package vec, and never allocates.
package dense
