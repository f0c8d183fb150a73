// Package memory says how much memory one set of draws may take.
package memory

import (
	"fmt"
	"runtime/debug"
)

const (
	// Ample is an amount that any machine can spare. Asking for the [Limit]
	// costs system calls, which smaller needs can skip.
	Ample = 64 << 20
	// assumed is the machine's memory where the system does not tell.
	assumed = 8 << 30
)

// Limit returns half of the memory that the process may use: the least of the
// machine's, its control group's and GOMEMLIMIT. It is never under [Ample].
func Limit() int64 {
	return max(Ample, min(installed(), debug.SetMemoryLimit(-1))/2)
}

// Check returns an error if so many bytes are over the [Limit].
func Check(bytes float64) error {
	if bytes <= Ample {
		return nil
	}
	if limit := float64(Limit()); bytes > limit {
		return fmt.Errorf("it needs %s of memory, and the limit is %s", Format(bytes), Format(limit))
	}
	return nil
}

// Format writes a number of bytes for people: "1.5 GB".
func Format(bytes float64) string {
	units := []string{"bytes", "kB", "MB", "GB", "TB", "PB"}
	for bytes >= 999.5 && len(units) > 1 {
		bytes, units = bytes/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", bytes, units[0])
}
