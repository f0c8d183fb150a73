package predict

import "testing"

// SetBlockValues makes the blocks of Intervals small, for one test.
func SetBlockValues(t *testing.T, values int) {
	before := blockValues
	blockValues = values
	t.Cleanup(func() { blockValues = before })
}
