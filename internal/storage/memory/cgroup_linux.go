package memory

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// groupLimit returns the least limit on the process's control group and those above it, in either
// version of cgroups. systemd and Slurm set it some way down; a container sees its own at the root.
func groupLimit(root fs.FS) int64 {
	least := int64(math.MaxInt64)
	climb := func(mount, group, file string) {
		for group = path.Clean("/" + group); ; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join(mount, group, file)) // A missing file, like "max", sets no limit.
			if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				least = min(least, limit)
			}
			if group == "/" {
				return
			}
		}
	}
	var first, second string
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		// A line is hierarchy:controllers:group, and that of version 2 names no controllers.
		switch parts := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3); {
		case len(parts) < 3:
		case parts[1] == "":
			second = parts[2]
		case slices.Contains(strings.Split(parts[1], ","), "memory"):
			first = parts[2]
		}
	}
	climb("sys/fs/cgroup/memory", first, "memory.limit_in_bytes")
	climb("sys/fs/cgroup", second, "memory.max")
	return least
}
