// Package stanfit keeps a Stan program and its data with a stored fit, so that the model can be built again.
package stanfit
