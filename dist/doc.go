// Package dist has the probability distributions, for priors and likelihoods.
//
// Each is defined once, as a [Family] whose log density is an expression. Its
// gradient and its vector code follow from that. Constructors take expressions,
// numbers or slices; a scalar repeats, and other arguments must agree in shape.
// A multivariate distribution takes a vector, or a matrix with one observation in
// each row. Names and parameterisations follow PyMC.
//
// [Truncated], [Censored], [Mixture], [ZeroInflated] and [HiddenMarkov] make new
// distributions from others, and [Bounded] and [Ordered] constrain them. A
// prior's [Support] picks the transform under which it is sampled.
//
// Constructors return no errors. A constant argument outside its domain is kept
// as a mistake, which [Distribution.Err] or the model returns. An argument that
// depends on parameters and leaves its domain never gives a finite density.
package dist
