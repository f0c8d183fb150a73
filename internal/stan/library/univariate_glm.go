package library

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// A generalised linear model is a product and then a plain density, so that folding sees both.

func init() { section(defineGLMs) }

func defineGLMs() {
	const (
		manyRows = "matrix, real|vector, vector"
		oneRow   = "row_vector, real|vector, vector"
		counts   = "ints, " + manyRows + " => real; int[], " + oneRow + " => real"
	)
	scalarGLM := func(name, family string, at int, notation string) {
		define(name, notation, withPredictor(name, at, univariateNamed(family).density(name)))
	}
	scalarGLM("bernoulli_logit_glm_lpmf", "bernoulli_logit", 1, counts)
	scalarGLM("poisson_log_glm_lpmf", "poisson_log", 1, counts)
	scalarGLM("binomial_logit_glm_lpmf", "binomial_logit", 2,
		"ints, ints, matrix, real, vector => real; T=int|int[]: T, T, "+manyRows+" => real; int[], int[], "+oneRow+" => real")
	scalarGLM("neg_binomial_2_log_glm_lpmf", "neg_binomial_2_log", 1, "ints, "+manyRows+", real => real; int[], "+oneRow+", real => real")
	scalarGLM("normal_id_glm_lpdf", "normal", 1,
		"real|vector, "+manyRows+", real|vector => real; vector, "+oneRow+", real|vector => real")

	const rng = "bernoulli_logit_glm_rng"
	define(rng, "matrix|row_vector, vector, vector => int[]", withPredictor(rng, 0, univariateNamed("bernoulli_logit").rng(rng)))

	const ordered = "ordered_logistic_glm_lpmf"
	orderedDensity := orderedLogisticLaw.density(ordered)
	define(ordered, "ints, matrix|row_vector, vector, vector => real", func(m value.Machine, args []value.Value) value.Value {
		return orderedDensity(m, []value.Value{args[0], productOf(m, ordered, args[1], args[2]), args[3]})
	})

	const nominal = "categorical_logit_glm_lpmf"
	nominalDensity := categoricalLogitLaw.density(nominal)
	define(nominal, "ints, matrix|row_vector, vector, matrix => real", func(m value.Machine, args []value.Value) value.Value {
		x, alpha, beta := args[1], args[2], args[3]
		matchSizes(nominal, "the size of alpha", len(alpha.Cells), "the columns of beta", beta.Shape[1])
		logits := m.Apply(value.Add, productOf(m, nominal, x, beta), tiled(alpha, x.Shape[:len(x.Shape)-1]...))
		return nominalDensity(m, []value.Value{args[0], logits})
	})
}

// withPredictor returns the function that passes x·beta + alpha on, in place of the x, alpha and beta at a position.
func withPredictor(name string, at int, plain Call) Call {
	return func(m value.Machine, args []value.Value) value.Value {
		product, alpha := productOf(m, name, args[at], args[at+2]), args[at+1]
		commonShape(name, product, alpha)
		return plain(m, slices.Replace(slices.Clone(args), at, at+3, m.Apply(value.Add, product, alpha)))
	}
}
