// Package seeded makes property tests repeatable. A test package imports it for
// its effect: rapid's seed becomes 1, unless the -rapid.seed flag gives another.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
