package durable

import (
	"fmt"
	"os"
	"slices"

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

// exchange swaps two folders in one step.
func exchange(a, b string) error {
	err := unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
	return os.NewSyscallError("renameat2", err)
}

// openVolume opens a folder if syncfs is as good there as a sync of each file: on a local
// file system, and from Linux 5.17, before which it could hide a failure.
func openVolume(folder string) *os.File {
	var system unix.Utsname
	var volume unix.Statfs_t
	if unix.Uname(&system) != nil || unix.Statfs(folder, &volume) != nil {
		return nil
	}
	var major, minor int
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor) // Failing that, it counts as old.
	local := []uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, unix.TMPFS_MAGIC}
	if slices.Compare([]int{major, minor}, []int{5, 17}) < 0 || !slices.Contains(local, uint32(volume.Type)) {
		return nil
	}
	f, _ := os.Open(folder) // It is nil on failure.
	return f
}

func syncVolume(folder *os.File) error {
	if err := unix.Syncfs(int(folder.Fd())); err != nil {
		return err
	}
	// Without a journal, syncfs writes metadata after it has flushed the disk's cache.
	return folder.Sync()
}
