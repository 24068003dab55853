package measure

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

const (
	unifiedMount = "30 24 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
	// As Docker mounts version 1: only the container's own part of each tree.
	legacyMounts = "31 24 0:27 /docker/a /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n" +
		"32 24 0:28 /docker/a /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
	legacyGroups = "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/\n"
)

func writeFiles(t testing.TB, root string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// fakeSystem returns a root in which process 7 is in some cgroups.
func fakeSystem(t testing.TB, mounts, groups string, files map[string]string) string {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{"proc/self/mountinfo": mounts, "proc/7/cgroup": groups})
	writeFiles(t, filepath.Join(root, "sys/fs/cgroup"), files)
	return root
}

func TestCgroupLimits(t *testing.T) {
	for name, c := range map[string]struct {
		mounts, groups string
		files          map[string]string
		want           Limits
	}{
		"none": {unifiedMount, "0::/a\n", map[string]string{"a/cpu.max": "max 100000\n", "a/memory.max": "max\n"}, Limits{}},
		"a container": {
			unifiedMount, "0::/\n", map[string]string{"cpu.max": "150000 100000\n", "memory.max": "1000000\n"},
			Limits{CPUCores: 1.5, MemoryBytes: 1e6},
		},
		"a tighter parent": {
			unifiedMount, "0::/a/b\n",
			map[string]string{"a/cpu.max": "25000 50000\n", "a/b/cpu.max": "200000 100000\n", "a/memory.max": "9000\n",
				"a/b/memory.high": "8000\n"},
			Limits{CPUCores: 0.5, MemoryBytes: 8000},
		},
		"outside our namespace": {unifiedMount, "0::/../other\n", map[string]string{"cpu.max": "1000 100000\n"}, Limits{}},
		"version 1": {
			legacyMounts, legacyGroups,
			map[string]string{"cpu,cpuacct/cpu.cfs_quota_us": "200000\n", "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
				"memory/memory.limit_in_bytes": "4096\n"},
			Limits{CPUCores: 2, MemoryBytes: 4096},
		},
		"none in version 1": {
			legacyMounts, legacyGroups,
			map[string]string{"cpu,cpuacct/cpu.cfs_quota_us": "-1\n", "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
				"memory/memory.limit_in_bytes": "9223372036854771712\n"},
			Limits{},
		},
		"another container's": {legacyMounts, "4:memory:/docker/b\n", map[string]string{"memory/memory.limit_in_bytes": "4096\n"},
			Limits{}},
	} {
		if got := cgroupOf(fakeSystem(t, c.mounts, c.groups, c.files), 7).limits(); got != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestThrottlingIsCountedFromTheStart(t *testing.T) {
	root := fakeSystem(t, unifiedMount, "0::/pod/app\n", map[string]string{
		"pod/cpu.max": "50000 100000\n", "pod/cpu.stat": "usage_usec 5\nnr_periods 1000\nnr_throttled 900\n",
	})
	group := cgroupOf(root, 7)
	if got := group.limits().ThrottledShare; got != 0 {
		t.Errorf("earlier throttling counts as %v", got)
	}
	writeFiles(t, root, map[string]string{"sys/fs/cgroup/pod/cpu.stat": "usage_usec 9\nnr_periods 1040\nnr_throttled 910\n"})
	if got := group.limits().ThrottledShare; got != 0.25 {
		t.Errorf("10 periods of 40 count as %v", got)
	}
}

// FuzzCgroup holds that whatever the files say, the limits can be stored.
func FuzzCgroup(f *testing.F) {
	f.Add("50000 100000", "4096", "nr_periods 4\nnr_throttled 1")
	f.Add("1 0", "-1", "nr_periods")
	root := fakeSystem(f, unifiedMount, "0::/\n", nil)
	f.Fuzz(func(t *testing.T, cpu, memory, stat string) {
		writeFiles(t, root, map[string]string{"sys/fs/cgroup/cpu.max": cpu, "sys/fs/cgroup/memory.max": memory})
		group := cgroupOf(root, 7)
		writeFiles(t, root, map[string]string{"sys/fs/cgroup/cpu.stat": stat})
		got := group.limits()
		if _, err := json.Marshal(got); err != nil || min(got.CPUCores, got.MemoryBytes, got.ThrottledShare) < 0 ||
			got.ThrottledShare > 1 {
			t.Errorf("%+v, %v", got, err)
		}
	})
}
