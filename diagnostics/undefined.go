package diagnostics

import "errors"

// ErrUndefined matches every reason for which a figure has no value.
var ErrUndefined = errors.New("undefined")

// The reasons for which a figure has no value. Each matches [ErrUndefined].
var (
	ErrNonFinite   error = undefinedError("some draws are NaN or infinite")
	ErrTooFewDraws error = undefinedError("too few draws")
	ErrConstant    error = undefinedError("all draws are equal")
	ErrFrozen      error = undefinedError("each chain is stuck at a value of its own")
)

type undefinedError string

func (e undefinedError) Error() string { return string(e) }

func (e undefinedError) Unwrap() error { return ErrUndefined }
