package trial

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// packetPipe makes a pipe in packet mode, where each read returns the data of one write. It
// falls back to an ordinary pipe.
func packetPipe() (r, w *os.File, err error) {
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_DIRECT|unix.O_CLOEXEC) != nil {
		return os.Pipe()
	}
	// Each write takes a page of the pipe, and a full pipe would stall the writer.
	_, _ = unix.FcntlInt(uintptr(ends[1]), unix.F_SETPIPE_SZ, 1<<20)
	_ = unix.SetNonblock(ends[0], true) // so that closing it ends a read
	return os.NewFile(uintptr(ends[0]), "|0"), os.NewFile(uintptr(ends[1]), "|1"), nil
}

// findListener finds the oldest process in a process group that listens on addr's port.
func findListener(group int, addr string) Process {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return Process{}
	}

	sockets := listeningSockets(fs, addr)
	procs, _ := fs.AllProcs()
	var found Process
	var oldest uint64
	for _, proc := range procs {
		stat, err := proc.Stat()
		if err != nil || stat.PGRP != group || found.PID != 0 && stat.Starttime >= oldest {
			continue
		}
		files, _ := proc.FileDescriptorTargets()
		if slices.ContainsFunc(files, func(file string) bool { return sockets[file] }) {
			env, _ := proc.Environ()
			found = Process{PID: proc.PID, Started: startTime(stat), Env: env}
			oldest = stat.Starttime
		}
	}
	return found
}

// listeningSockets returns the sockets that listen on addr's port, named as in /proc/PID/fd.
func listeningSockets(fs procfs.FS, addr string) map[string]bool {
	const listen = 10 // TCP_LISTEN
	_, port, _ := net.SplitHostPort(addr)
	v4, _ := fs.NetTCP()  //nolint:staticcheck // once a trial, it is not worth a netlink library
	v6, _ := fs.NetTCP6() //nolint:staticcheck // likewise
	sockets := map[string]bool{}
	for _, s := range append(v4, v6...) {
		if s.St == listen && strconv.FormatUint(s.LocalPort, 10) == port {
			sockets[fmt.Sprintf("socket:[%d]", s.Inode)] = true
		}
	}
	return sockets
}

// startTime returns when a process started. It uses the time since boot, because procfs's
// StartTime can be off by a second.
func startTime(stat procfs.ProcStat) time.Time {
	const tick = 10 * time.Millisecond
	var up unix.Timespec
	now := time.Now() // first, so that a delay errs on the early side
	if unix.ClockGettime(unix.CLOCK_BOOTTIME, &up) != nil {
		return time.Time{}
	}
	return now.Add(time.Duration(stat.Starttime)*tick - time.Duration(up.Nano()))
}
