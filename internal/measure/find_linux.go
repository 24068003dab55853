package measure

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// FindProcess returns the id of the only process with the given name, other than this one. A
// process whose parent has the same name is a worker, and is not counted: [Sample] includes it
// in its parent.
func FindProcess(name string) (int, error) {
	all, err := procfs.AllProcs()
	if err != nil {
		return 0, err
	}

	type candidate struct {
		parent int
		words  []string
	}
	found := map[int]candidate{}
	for _, p := range all {
		stat, err := p.Stat()
		words, _ := p.CmdLine()
		if err != nil || len(words) == 0 || p.PID == os.Getpid() { // it has ended, or is the kernel's
			continue
		}
		if stat.Comm == name || words[0] == name || filepath.Base(words[0]) == name {
			found[p.PID] = candidate{stat.PPID, words}
		}
	}

	var pid int
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(found)) {
		if _, isWorker := found[found[id].parent]; isWorker {
			continue
		}
		pid = id
		lines = append(lines, fmt.Sprintf("  --pid %-7d  %s", id, safeCommandLine(found[id].words)))
	}

	switch len(lines) {
	case 0:
		return 0, fmt.Errorf("no process is named %q; give the name that 'ps -e' shows, or --pid", name)
	case 1:
		return pid, nil
	}
	return 0, fmt.Errorf("%d processes are named %q; choose one:\n%s", len(lines), name, strings.Join(lines, "\n"))
}

var plainWord = regexp.MustCompile(`^[\w./][\w./-]*$`)

// safeCommandLine returns the start of a command line. It stops at the first flag or URL,
// since those may hold secrets.
func safeCommandLine(words []string) string {
	const maxWords = 4
	n := 1
	for n < min(len(words), maxWords) && plainWord.MatchString(words[n]) {
		n++
	}
	return strings.Join(words[:n], " ")
}
