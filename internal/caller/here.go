package caller

import (
	"path/filepath"
	"runtime"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/ir"
)

// places has the position of each program counter seen, or nil if it is in the library.
var places sync.Map

// Here returns the position of the user's call, or nil if that is more than a few frames
// up. It allocates only the first time that it meets a call.
func Here() *ir.Pos {
	var counters [9]uintptr
	for _, counter := range counters[:runtime.Callers(2, counters[:])] {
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
