package trace

import "errors"

// ErrNoStats is returned when a trace is asked for sampler statistics and no
// Markov chain sampler made it.
var ErrNoStats = errors.New("trace: these draws have no sampler statistics")

var (
	errNoRecorder = errors.New("trace: no such chain to record; use NewRecorder and Recorder.Chain")
	errNoTrace    = errors.New("trace: the trace is nil")
)
