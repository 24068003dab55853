package measure

import (
	"os"
	"strconv"

	"github.com/prometheus/procfs"
)

// Resident returns the memory that a process and its living descendants hold
// between them, or 0. Processes that run one program share its pages, so unlike
// Sample it counts mapped files once for each program.
func Resident(pid int) int64 {
	var total uint64
	mapped := map[string]uint64{}
	queue := []int{pid}
	for len(queue) > 0 {
		proc, err := procfs.NewProc(queue[0])
		queue = queue[1:]
		if err != nil || proc.PID != pid && proc.PID == os.Getpid() {
			continue // it has ended, or it is this load generator, started by the server
		}
		status, _ := proc.NewStatus()
		program, err := proc.Executable()
		if err != nil {
			program = strconv.Itoa(proc.PID) // another user's program, so assume that it is not shared
		}
		total += status.RssAnon + status.RssShmem
		mapped[program] = max(mapped[program], status.RssFile)
		queue = append(queue, Children(proc.PID)...)
	}

	for _, size := range mapped {
		total += size
	}
	return int64(total)
}
