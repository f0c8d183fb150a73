// Package hypothesis answers questions about any expression of a posterior's variables,
// such as "season[winter] - season[spring]", "exp(beta[1])" or "sd(x|store) > 0.5".
//
// The expression is computed at each draw, so the answer is its posterior: a mean, an interval
// and a probability. The draws may be of a formula, a Go model or a Stan program, in memory or in a store.
//
// Names are written as a summary prints them. The longest one that fits is taken, so log(price) is
// a coefficient if there is one of that name; backquotes mark a name off, as in log(`price`).
// A whole array gives a result for each element.
//
// The operators are + - * / ^, the comparisons < <= > >= == !=, which may be chained, and ! & | on
// comparisons. As in brms, a = b asks about a − b. The functions are abs, exp, expm1, inv_logit, log,
// log10, log1p, log2, logit, Phi and sqrt, and over arrays or several arguments max, mean, min, sd and sum.
package hypothesis
