package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

// openFlags mean nothing to a regular file, but spare os.OpenFile four system calls.
const openFlags = unix.O_NONBLOCK

// startWriteback sends a file on its way to the disk, so that a sync has less to
// wait for. Any failure shows in that sync.
func startWriteback(f *os.File) {
	_ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}

// uncache frees the memory that holds a synced file. It is only advice.
func uncache(f *os.File) { _ = unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED) }
