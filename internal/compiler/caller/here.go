package caller

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// A site is what is known of a program counter.
type site struct {
	pos *ir.Pos // nil in the library
	// relays is set in the packages that build expressions for their callers.
	relays bool
}

var (
	sites    sync.Map
	relaying = []string{"autodiff.", "gp.", "ode."}
)

// Here returns the position of the user's call, which lies above the function that calls
// Here and the one that called that. It returns nil for the library's own formulas.
// Each frame costs time, so it looks further than the nearest only if it must.
func Here() *ir.Pos {
	const skipped = 4 // with Callers and Here
	var counters [5]uintptr
	found := firstSite(counters[:runtime.Callers(skipped, counters[:1])])
	if found.relays {
		found = firstSite(counters[:runtime.Callers(skipped+1, counters[:])])
	}
	return found.pos
}

// firstSite returns the first that does not relay, or else the last.
func firstSite(counters []uintptr) (found site) {
	for _, counter := range counters {
		known, seen := sites.Load(counter)
		if !seen {
			known = locate(counter)
			sites.Store(counter, known)
		}
		found = known.(site)
		if !found.relays {
			break
		}
	}
	return found
}

func locate(counter uintptr) site {
	frame, _ := runtime.CallersFrames([]uintptr{counter}).Next()
	if inLibrary(frame) {
		return site{relays: slices.ContainsFunc(relaying, func(pkg string) bool { return strings.HasPrefix(frame.Function, module+pkg) })}
	}
	return site{pos: &ir.Pos{File: filepath.Base(frame.File), Line: frame.Line}}
}
