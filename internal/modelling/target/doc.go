// Package target compiles a model's sites to the log density that samplers and
// optimisers work on.
//
// Package model builds a [Definition]: plain sites and inputs. [Compile] gives each
// unknown its transform, narrowed where data bound it, and returns a [Posterior]. That
// also finds starting points, and names the term at fault where the density is not
// finite. Samplers draw from its [Marginal], in which Gaussian effects are integrated
// out or whitened. [Definition.Fingerprint] tells one model from another.
package target
