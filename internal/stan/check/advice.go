package check

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/library"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// Advice is empty, or a line to add to a message.

// replacements are for the functions that Stan 2.33 removed.
var replacements = map[string]string{
	"increment_log_prob":       "target +=",
	"get_lp":                   "target()",
	"if_else":                  "condition ? a : b",
	"fabs":                     "abs",
	"multiply_log":             "lmultiply",
	"binomial_coefficient_log": "lchoose",
	"cov_exp_quad":             "gp_exp_quad_cov",
}

// oldSuffixes are those that Stan 2.33 removed, each with one that may have taken its place.
var oldSuffixes = [][2]string{{"_ccdf_log", "_lccdf"}, {"_cdf_log", "_lcdf"}, {"_log", "_lpdf"}, {"_log", "_lpmf"}}

func (c *checker) functionAdvice(name string) prose {
	const removed = "\nIt was removed in Stan 2.33. Write "
	if replacement, ok := replacements[name]; ok {
		return prose(removed + replacement + " instead.")
	}
	for _, suffixes := range oldSuffixes {
		if family, ok := strings.CutSuffix(name, suffixes[0]); ok && builtinSignatures(family+suffixes[1]) != nil {
			return prose(removed + family + suffixes[1] + " instead.")
		}
	}
	return suggestion(name, slices.Values(c.functionNames()))
}

func (c *checker) functionNames() []string {
	return slices.AppendSeq(library.Names(), maps.Keys(c.functions))
}

func (c *checker) distributionNames() []string {
	var families []string
	for _, name := range c.functionNames() {
		if isDensity(name) {
			families = append(families, name[:len(name)-len("_lpdf")])
		}
	}
	return families
}

// suggestion offers the known name that is nearest to a misspelt one, if any is near.
func suggestion(name string, known iter.Seq[string]) prose {
	const longest = 64
	if len(name) > longest {
		return ""
	}
	best, least := "", min(len(name)/3, 2)
	for other := range known {
		if max(len(other)-len(name), len(name)-len(other)) > least {
			continue
		}
		distance := editDistance(strings.ToLower(name), strings.ToLower(other))
		if distance < least || distance == least && (best == "" || other < best) {
			best, least = other, distance
		}
	}
	if best == "" {
		return ""
	}
	return prose("\nDid you mean " + best + "?")
}

// editDistance counts the insertions, deletions and substitutions that turn one word into another.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func conversionAdvice(from, to types.Type) prose {
	isVector := func(t types.Type) bool { return t.Equal(vectorType) || t.Equal(rowVectorType) }
	switch {
	case isVector(from) && isVector(to):
		return "\nTranspose it with '."
	case isVector(to) && promotes(from, arrayOf(realType)):
		return prose("\nConvert it with to_" + to.String() + ".")
	case isVector(from) && to.Equal(arrayOf(realType)):
		return "\nConvert it with to_array_1d."
	default:
		return ""
	}
}

func operatorAdvice(name string, left, right types.Type) prose {
	switch {
	case left.Dims > 0 || right.Dims > 0:
		return "\nArithmetic takes scalars, vectors and matrices. Convert an array with to_vector or to_matrix."
	case name == "multiply" && left.Equal(right) && left.Rank() == 1:
		return "\nWrite .* to multiply element by element, or use dot_product."
	case name == "divide" && left.Equal(right) && left.Rank() == 1:
		return "\nWrite ./ to divide element by element."
	case name == "modulus":
		return "\nThe remainder of reals is fmod."
	default:
		return ""
	}
}
