package diagnostics

import "github.com/kurumi-mcmc/kurumi/internal/inference/mixing"

// ErrUndefined matches every reason for which a figure has no value.
var ErrUndefined = mixing.ErrUndefined

// The reasons for which a figure has no value. Each matches [ErrUndefined].
var (
	ErrNonFinite   = mixing.ErrNonFinite   // some draws are NaN or infinite
	ErrTooFewDraws = mixing.ErrTooFewDraws // the chains are too short
	ErrConstant    = mixing.ErrConstant    // all draws are equal
	ErrFrozen      = mixing.ErrFrozen      // each chain is stuck at a value of its own
)
