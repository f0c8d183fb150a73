// Package latent finds the Gaussian effects in a log density, and takes them out of a sampler's way.
//
// Given the other coordinates θ, the log density of effects x is −x'·H(θ)·x/2 + b(θ)'·x for a sparse
// H = L·L', plus any terms that are not quadratic. The map
//
//	x = L⁻ᵀ·(L⁻¹·b + z),   log p(θ, z) = log p(θ, x) − Σ log Lᵢᵢ
//
// whitens them. An effect that only quadratic terms touch has z exactly standard normal, so it is
// integrated out by taking z = 0, and drawn when a draw is kept. For the others, normal factors that
// warm-up fits and freezes stand in for the remaining terms inside H and b; whatever they are, the
// map is an exact change of variables.
//
// [Find] reads H and b off the compiler's graph, and returns a [Plan]. A [Map] applies it.
// docs/hierarchies.md has the derivation.
package latent
