package memory

import (
	"os"

	"golang.org/x/sys/unix"
)

func installed() int64 {
	total := int64(assumed)
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		total = int64(info.Totalram) * int64(info.Unit)
	}
	return min(total, groupLimit(os.DirFS("/")))
}
