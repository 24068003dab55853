package tcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/workload/poll"
)

// inheritedCounters is the descriptor of the shared counters in a worker. Its listeners have the next numbers.
const inheritedCounters = 3

// Serve serves l until ctx ends, and closes it. It calls ready once every
// process is listening.
func (s Server) Serve(ctx context.Context, l net.Listener, ready func()) (Totals, error) {
	defer l.Close()
	workers, err := s.workersNeeded()
	if err != nil {
		return Totals{}, err
	}
	listeners, err := shareListener(l, workers*s.listenersEach(), s.NoDelay)
	if err != nil {
		return Totals{}, err
	}
	defer closeAll(listeners)

	memory, err := unix.MemfdCreate("counters", unix.MFD_CLOEXEC)
	if err != nil {
		return Totals{}, os.NewSyscallError("memfd_create", err)
	}
	defer unix.Close(memory)
	if err := unix.Ftruncate(memory, int64(unsafe.Sizeof(counters{}))); err != nil {
		return Totals{}, os.NewSyscallError("ftruncate", err)
	}
	return s.serveShare(ctx, memory, listeners, ready)
}

// serveInherited is Serve in a worker.
func (s Server) serveInherited(ctx context.Context, ready func()) error {
	listeners := make([]int, s.listenersEach())
	for i := range listeners {
		listeners[i] = inheritedCounters + 1 + i
	}
	_, err := s.serveShare(ctx, inheritedCounters, listeners, ready)
	return err
}

// listenersEach returns how many listeners one process serves.
func (s Server) listenersEach() int {
	if s.Engine == Goroutine {
		return 1
	}
	return s.Threads
}

// workersNeeded returns how many processes to begin with.
func (s Server) workersNeeded() (int, error) {
	capacity, err := connsPerProcess(s.listenersEach())
	if err != nil {
		return 0, err
	}
	needed := ceilDiv(s.Conns, capacity)
	if needed > s.MaxWorkers {
		return 0, limitf("%d connections need %d processes, as each may open %d files; raise --max-workers, or %s",
			s.Conns, needed, fileLimit(), raiseFiles)
	}
	if needed <= 1 {
		return 1, checkMachine(s.Conns)
	}

	// The kernel spreads connections by a hash, which is not quite even. So allow 5% more.
	withMargin := ceilDiv(s.Conns+s.Conns/20, capacity)
	return min(withMargin, s.MaxWorkers), checkMachine(s.Conns)
}

// A supervisor is a server process that can start workers, and waits for them.
type supervisor struct {
	process
	memory int // the descriptor of the counters
	fail   context.CancelCauseFunc
	tasks  sync.WaitGroup
}

// serveShare serves as many of the listeners as one process takes, and starts
// workers for the rest.
func (s Server) serveShare(parent context.Context, memory int, listeners []int, ready func()) (Totals, error) {
	capacity, err := connsPerProcess(s.listenersEach())
	if err != nil {
		return Totals{}, err
	}
	shared, err := unix.Mmap(memory, 0, int(unsafe.Sizeof(counters{})), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return Totals{}, os.NewSyscallError("mmap", err)
	}
	defer func() { _ = unix.Munmap(shared) }()
	poll.GrowDescriptorTable(min(s.Conns, capacity))

	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)

	own, others := listeners[:s.listenersEach()], listeners[s.listenersEach():]
	const heldForWorker = 3 // two pipes and a pidfd, beside its listeners
	capacity -= len(others) + heldForWorker*len(others)/len(own)
	sv := &supervisor{memory: memory, fail: fail, process: process{
		Server: s, responder: newResponder(s.Reply, s.Size),
		counters: (*counters)(unsafe.Pointer(&shared[0])), capacity: int64(capacity),
	}}
	// A full process cannot refuse its share of new connections, so the worker
	// that relieves it accepts from the same listeners.
	sv.overflow = sync.OnceFunc(func() {
		sv.tasks.Go(func() {
			if err := sv.startWorker(ctx, own); err != nil && ctx.Err() == nil {
				s.Warn(fmt.Errorf("new connections must wait, as a process may open only %d files: %w", fileLimit(), err))
			}
		})
	})

	for group := range slices.Chunk(others, len(own)) {
		if ctx.Err() != nil {
			break
		}
		sv.check(sv.startWorker(ctx, group))
	}
	if ctx.Err() == nil {
		for _, listener := range own {
			sv.tasks.Go(func() { sv.check(sv.runEngine(ctx, listener)) })
		}
		ready()
	}

	sv.tasks.Wait()
	if parent.Err() != nil {
		return sv.totals(), nil
	}
	return sv.totals(), context.Cause(ctx)
}

// check stops the process and its workers if err is not nil.
func (sv *supervisor) check(err error) {
	if err != nil {
		sv.fail(err)
	}
}

// runEngine serves one listener until ctx ends.
func (sv *supervisor) runEngine(ctx context.Context, listener int) error {
	if sv.Engine != Goroutine {
		return sv.serveLoop(ctx, listener)
	}
	file, err := fileOf(listener)
	if err != nil {
		return err
	}
	l, err := net.FileListener(file)
	file.Close()
	if err == nil {
		sv.serveGoroutines(ctx, l)
	}
	return err
}

// startWorker starts a process that serves the listeners until ctx ends.
func (sv *supervisor) startWorker(ctx context.Context, listeners []int) error {
	workers := sv.workers.Add(1)
	if workers >= int64(sv.MaxWorkers) {
		return errors.New("raise --max-workers, or " + raiseFiles)
	}
	cmd := workerCommand(sv.Worker)
	for _, fd := range append([]int{sv.memory}, listeners...) {
		file, err := fileOf(fd)
		if err != nil {
			return err
		}
		defer file.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	}

	w, err := startWorker(cmd, &job{Server: &sv.Server})
	if err != nil {
		return err
	}
	sv.tasks.Go(func() {
		defer context.AfterFunc(ctx, w.dismiss)()
		sv.fail(w.exitError(w.cmd.Wait()))
	})
	return nil
}
