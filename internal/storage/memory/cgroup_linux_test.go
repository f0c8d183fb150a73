package memory

import (
	"math"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestTheLimitIsThatOfTheProcessesOwnGroups(t *testing.T) {
	for name, c := range map[string]struct {
		memberships string
		files       map[string]string
		want        int64
	}{
		"none":        {"0::/user.slice\n", map[string]string{"user.slice/memory.max": "max"}, math.MaxInt64},
		"a container": {"0::/\n", map[string]string{"memory.max": "500"}, 500},
		"systemd": {"0::/system.slice/fit:1.service\n", map[string]string{
			"system.slice/memory.max": "900", "system.slice/fit:1.service/memory.max": "700", "system.slice/other.service/memory.max": "1",
		}, 700},
		"Slurm, on the job and not its task": {"0::/slurm/job_7/step_0/task_0\n", map[string]string{
			"slurm/job_7/memory.max": "300", "slurm/job_7/step_0/task_0/memory.max": "max",
		}, 300},
		"version 1": {"5:cpu,cpuacct:/other\n4:memory:/slurm/job_7\n0::/\n", map[string]string{
			"memory/memory.limit_in_bytes": "9223372036854771712", "memory/slurm/job_7/memory.limit_in_bytes": "200", "memory/other/memory.limit_in_bytes": "1",
		}, 200},
		"version 1, in a container that sees the host's path": {"4:memory:/docker/ab12\n", map[string]string{"memory/memory.limit_in_bytes": "100"}, 100},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.memberships)}}
		for path, text := range c.files {
			root["sys/fs/cgroup/"+path] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
		assert.Equal(t, c.want, groupLimit(root), name)
	}
}
