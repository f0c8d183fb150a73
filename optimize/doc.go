// Package optimize finds the mode of a posterior, and approximates a posterior by a normal
// distribution at or near its mode.
//
// [MAP] maximises the density of the parameters on their own scale, so it leaves out the Jacobian
// of their transforms. [Laplace] works with the unconstrained density that samplers see, Jacobian
// included. Both find a local mode, by L-BFGS in coordinates that are rescaled again and
// again to the measured curvature, so the units of the parameters do not matter. MAP also
// finds a mode at a kink, as a lasso's is.
//
// [Pathfinder] takes the best normal approximation on the way to a mode, corrects it by importance
// sampling, and says whether that worked. [ADVI] goes on to the normal distribution that is nearest to the posterior.
package optimize
