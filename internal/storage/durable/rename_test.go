package durable

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRenameWaitsForAFileInUseOnWindows(t *testing.T) {
	// The numbers are those of Windows' system error codes.
	for number, want := range map[syscall.Errno]bool{5: true, 32: true, 33: true, 2: false, 112: false} {
		err := &os.LinkError{Op: "rename", Err: number}
		assert.Equal(t, want, isInUse(err, "windows"), uintptr(number))
		assert.False(t, isInUse(err, "linux"))
	}
	assert.False(t, isInUse(nil, "windows"))
}
