package tcp

import (
	"fmt"
	"math"
	"net"
	"os"
	"syscall"

	"github.com/prometheus/procfs"

	"github.com/busyhour/busyhour/internal/workload/poll"
)

const raiseFiles = "raise the hard limit: 'ulimit -n' as root, LimitNOFILE in systemd, --ulimit nofile in Docker"

// fileLimit returns how many files this process may open. Go has raised the soft
// limit to the hard one already.
func fileLimit() int {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // fails only on a bad argument
	return int(min(limit.Max, math.MaxInt32))
}

// connsPerProcess returns how many connections fit in a process with the given number of event loops. It leaves
// enough descriptors for the loops themselves, and to start a worker.
func connsPerProcess(loops int) (int, error) {
	spare := 24 + 5*loops
	if limit := fileLimit(); limit <= spare {
		return 0, limitf("a process may open %d files, and needs %d before its first connection; lower --threads, or %s",
			limit, spare, raiseFiles)
	}
	return fileLimit() - spare, nil
}

// PreparePeer checks that a peer, which is one process, can hold the given number of connections. It also makes
// child processes inherit our limit on open files.
func PreparePeer(conns int) error {
	const spare = 64
	if conns > max(0, fileLimit()-spare) {
		return limitf("a peer is one process, which may open %d files, too few for %d connections; %s",
			fileLimit(), conns, raiseFiles)
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	// Go gives a child the lower limit that this process started with, unless the program sets the limit itself.
	return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
}

// checkMachine returns an error if the given number of sockets would exceed a limit of the whole machine.
func checkMachine(sockets int) error {
	var used, unused, limit uint64
	if sysctl("fs/file-nr", &used, &unused, &limit) && used+uint64(sockets) > limit {
		return limitf("%d sockets would pass this machine's limit of %d files; raise it with 'sysctl -w fs.file-max=N'",
			sockets, limit)
	}
	if sysctl("fs/epoll/max_user_watches", &limit) && uint64(sockets) > limit {
		return limitf("%d sockets would pass the %d that epoll may watch; raise that with 'sysctl -w fs.epoll.max_user_watches=N'",
			sockets, limit)
	}

	const kernelBytesEach = 4 << 10
	need := uint64(sockets) * kernelBytesEach
	if free, ok := availableMemory(); ok && need > free {
		return limitf("%d sockets need about %d MB of the kernel's memory, and %d MB are free; lower --conns",
			sockets, need/1e6, free/1e6)
	}
	return nil
}

// availableMemory returns how many bytes the kernel can still give out, if it says.
func availableMemory() (uint64, bool) {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, false
	}
	mem, err := fs.Meminfo()
	if err != nil || mem.MemAvailableBytes == nil {
		return 0, false
	}
	return *mem.MemAvailableBytes, true
}

// checkTarget returns an error if the given number of connections to addr would exceed a limit.
func checkTarget(addr *net.TCPAddr, conns int) error {
	if ports := poll.LocalPorts(); conns > ports && !poll.HasManySources(addr) {
		return limitf("%d connections to %v need as many local ports, and there are %d; %s, or share the load among machines",
			conns, addr, ports, poll.WidenPorts)
	}
	if addr.IP.IsLoopback() {
		return checkMachine(2 * conns) // both ends are here
	}
	return checkMachine(conns)
}

// sysctl reads the numbers of a kernel setting, and reports whether it could.
func sysctl(name string, values ...any) bool {
	text, err := os.ReadFile("/proc/sys/" + name)
	if err == nil {
		_, err = fmt.Sscan(string(text), values...)
	}
	return err == nil
}
