package measure

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// A cgroup holds the limits on a process, in either version of cgroups.
type cgroup struct {
	Limits
	quotas []quota // each level with a CPU limit, since any of them may throttle
}

// A quota is a sample of one cgroup's cpu.stat. It counts the scheduler's periods so far, and
// those in which the cgroup was throttled.
type quota struct {
	dir                string
	periods, throttled float64
}

// ownLimits returns the cgroup limits on this process.
func ownLimits() Limits { return cgroupOf("/", os.Getpid()).Limits }

// cgroupOf reads the limits on a process. Root is the root of the file system, which tests
// replace. A limit that cannot be read counts as no limit.
func cgroupOf(root string, pid int) cgroup {
	var c cgroup
	for _, dir := range cgroupDirs(root, pid) {
		cores := cpuLimit(dir)
		c.Limits = c.intersect(Limits{CPUCores: cores, MemoryBytes: memoryLimit(dir)})
		if cores > 0 {
			c.quotas = append(c.quotas, readQuota(dir))
		}
	}
	return c
}

// limits returns the limits, with the share of periods that were throttled since cgroupOf.
func (c cgroup) limits() Limits {
	limits := c.Limits
	for _, first := range c.quotas {
		last := readQuota(first.dir)
		if periods := last.periods - first.periods; periods > 0 {
			share := min(1, (last.throttled-first.throttled)/periods)
			limits.ThrottledShare = max(limits.ThrottledShare, thousandths(share))
		}
	}
	return limits
}

// cgroupDirs returns the folders of a process's cgroups for CPU and memory, and
// of their ancestors as far as those are mounted.
func cgroupDirs(root string, pid int) []string {
	fs, err := procfs.NewFS(filepath.Join(root, "proc"))
	if err != nil {
		return nil
	}

	proc, err := fs.Proc(pid)
	if err != nil {
		return nil
	}

	groups, _ := proc.Cgroups()
	mounts, _ := fs.GetMounts() // our own mounts, because this process reads the files
	var dirs []string
	for _, group := range groups {
		for _, mount := range mounts {
			if !holdsLimits(mount, group) {
				continue
			}
			// A container has only its own part of the tree mounted.
			below, err := filepath.Rel(mount.Root, group.Path)
			if err != nil || !filepath.IsLocal(below) || strings.HasPrefix(group.Path, "/..") {
				continue
			}
			top := filepath.Join(root, mount.MountPoint)
			for ; below != "."; below = filepath.Dir(below) {
				dirs = append(dirs, filepath.Join(top, below))
			}
			dirs = append(dirs, top)
		}
	}
	return dirs
}

// holdsLimits reports whether a mount is of a group's hierarchy, and may limit CPU or memory.
func holdsLimits(mount *procfs.MountInfo, group procfs.Cgroup) bool {
	if mount.FSType == "cgroup2" {
		return group.HierarchyID == 0
	}
	return mount.FSType == "cgroup" && slices.ContainsFunc(group.Controllers, func(controller string) bool {
		_, mounted := mount.SuperOptions[controller]
		return mounted && (controller == "cpu" || controller == "memory")
	})
}

// cpuLimit returns how many cores a cgroup may use, or 0 if it has no limit. Version 2 of
// cgroups has the quota and the period in one file, and version 1 has them in two.
func cpuLimit(dir string) float64 {
	words := readFields(dir, "cpu.max")
	if words == nil {
		words = append(readFields(dir, "cpu.cfs_quota_us"), readFields(dir, "cpu.cfs_period_us")...)
	}
	if len(words) != 2 {
		return 0
	}
	allowed, period := parseLimit(words[0]), parseLimit(words[1])
	if period == 0 {
		return 0
	}
	return allowed / period
}

// memoryLimit returns the bytes at which a cgroup is slowed or stopped, or 0.
func memoryLimit(dir string) float64 {
	var limits Limits
	for _, name := range []string{"memory.max", "memory.high", "memory.limit_in_bytes"} {
		for _, word := range readFields(dir, name) {
			limits = limits.intersect(Limits{MemoryBytes: parseLimit(word)})
		}
	}
	return limits.MemoryBytes
}

// parseLimit reads a limit. It returns 0 for each way of writing "no limit": max, -1, or a
// huge number.
func parseLimit(word string) float64 {
	const huge = 1 << 60
	n, err := strconv.ParseInt(word, 10, 64)
	if err != nil || n < 0 || n >= huge {
		return 0
	}
	return float64(n)
}

// readQuota reads a cgroup's cpu.stat, which is a list of names and numbers.
func readQuota(dir string) quota {
	q := quota{dir: dir}
	words := readFields(dir, "cpu.stat")
	for i := 0; i+1 < len(words); i += 2 {
		switch words[i] {
		case "nr_periods":
			q.periods = parseLimit(words[i+1])
		case "nr_throttled":
			q.throttled = parseLimit(words[i+1])
		}
	}
	return q
}

// readFields returns the words of a file, or nil if there is no such file.
func readFields(dir, name string) []string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return nil
	}
	return strings.Fields(string(text))
}
