package mixing

import "errors"

// ErrUndefined matches every reason for which a figure has no value.
var ErrUndefined = errors.New("undefined")

// The reasons for which a figure has no value.
var (
	ErrNonFinite   error = UndefinedError("some draws are NaN or infinite")
	ErrTooFewDraws error = UndefinedError("too few draws")
	ErrConstant    error = UndefinedError("all draws are equal")
	ErrFrozen      error = UndefinedError("each chain is stuck at a value of its own")
)

// An UndefinedError says why a figure has no value.
type UndefinedError string

func (e UndefinedError) Error() string { return string(e) }

func (e UndefinedError) Unwrap() error { return ErrUndefined }
