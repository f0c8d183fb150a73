package caller

import (
	"path/filepath"
	"runtime"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/ir"
)

// places has the position of each program counter seen, or nil if it is in the library.
var places sync.Map

// Here returns the position of the user's call, which lies above the function that calls
// Here and the one that called that. It returns nil if the call is more than a few frames up.
// Each frame costs time, so it looks at the nearest alone first.
func Here() *ir.Pos {
	const skipped = 4 // with Callers and Here
	var counters [4]uintptr
	if pos := firstUser(counters[:runtime.Callers(skipped, counters[:1])]); pos != nil {
		return pos
	}
	return firstUser(counters[:runtime.Callers(skipped+1, counters[:])])
}

func firstUser(counters []uintptr) *ir.Pos {
	for _, counter := range counters {
		place, seen := places.Load(counter)
		if !seen {
			place = locate(counter)
			places.Store(counter, place)
		}
		if pos := place.(*ir.Pos); pos != nil {
			return pos
		}
	}
	return nil
}

func locate(counter uintptr) *ir.Pos {
	frame, _ := runtime.CallersFrames([]uintptr{counter}).Next()
	if inLibrary(frame) {
		return nil
	}
	return &ir.Pos{File: filepath.Base(frame.File), Line: frame.Line}
}
