package diagnostics

import (
	"cmp"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/verdict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Check returns an error, naming the worst variables, if the draws are unfit for use:
//
//   - a parameter's rank-normalised R-hat is above 1.05, saying so if the chains sit
//     in separate modes;
//   - a parameter's bulk or tail effective sample size is under 25 a chain;
//   - a chain never moves;
//   - a parameter or derived value has a NaN or infinite draw;
//   - over 2% of the draws diverged; or
//   - chains have under 20 draws, too few to tell.
//
// The first two limits are milder for short chains. An element that is constant by
// construction is no fault. [Summarize] finds subtler problems.
// Draws that cannot be read give that error.
func Check(from trace.Draws) error {
	unfit, err := CheckStore(draws.OrEmpty(from))
	return cmp.Or(err, unfit)
}

// CheckStore is [Check] with the verdict on the draws apart from any failure to read them.
func CheckStore(from trace.Draws) (unfit, err error) {
	v, err := verdict.Judge(from, verdict.Known{}, 1)
	return v.Err, err
}
