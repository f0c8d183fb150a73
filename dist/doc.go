// Package dist has the probability distributions, for priors and likelihoods.
//
// Each is defined once, as a [Family] whose log density is an expression. Its
// gradient and its vector code follow from that. Constructors take expressions,
// numbers or slices; a scalar repeats, and other arguments must agree in shape.
// Names and parameterisations follow PyMC.
package dist
