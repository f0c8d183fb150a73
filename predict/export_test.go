package predict

import "testing"

// SetBlockValues makes the blocks of Intervals small, for one test.
func SetBlockValues(t *testing.T, values int) {
	before := blockValues
	blockValues = values
	t.Cleanup(func() { blockValues = before })
}

// CopyNoDraws makes fits read their draws where they are, for one test.
func CopyNoDraws(t *testing.T) {
	before := mostCopied
	mostCopied = 0
	t.Cleanup(func() { mostCopied = before })
}
