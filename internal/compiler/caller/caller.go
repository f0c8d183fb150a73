// Package caller ties an error to the line of the user's program that caused
// it, for calls that keep their mistakes instead of returning them.
package caller

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const module = "github.com/kurumi-mcmc/kurumi/"

// library lists the packages whose frames lie between a user and a mistake.
var library = []string{"autodiff", "basis", "dist", "gp", "model", "ode", "predict", "spatial", "stan", "internal"}

type located struct {
	place string
	cause error
}

func (e *located) Error() string { return e.place + ": " + e.cause.Error() }
func (e *located) Unwrap() error { return e.cause }

// Errorf formats an error and prefixes the file and line of the nearest caller
// outside the library. When it wraps an error that has a place already, that
// earlier place moves to the front instead.
func Errorf(format string, args ...any) error {
	place := ""
	args = slices.Clone(args)
	for i, arg := range args {
		var inner *located
		if err, ok := arg.(error); ok && errors.As(err, &inner) {
			place, args[i] = inner.place, inner.cause
		}
	}
	if place == "" {
		place = nearestUser()
	}
	return &located{place, fmt.Errorf(format, args...)}
}

// Unplaced returns an error without its place, for a front end that has places of its own.
func Unplaced(err error) error {
	var inner *located
	if errors.As(err, &inner) {
		return inner.cause
	}
	return err
}

func nearestUser() string {
	var counters [128]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(3, counters[:])])
	for {
		frame, more := frames.Next()
		if !more || !inLibrary(frame) {
			return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		}
	}
}

func inLibrary(frame runtime.Frame) bool {
	rest, ours := strings.CutPrefix(frame.Function, module)
	if !ours || strings.HasSuffix(frame.File, "_test.go") {
		return false
	}
	return slices.Contains(library, rest[:strings.IndexAny(rest, "./")])
}
