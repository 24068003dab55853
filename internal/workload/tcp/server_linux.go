package tcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/workload/poll"
)

// A worker inherits the counters as this descriptor, and its listeners after it.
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

func (s Server) listenersEach() int {
	if s.Engine == Goroutine {
		return 1
	}
	return s.Threads
}

// workersNeeded returns how many processes to begin with.
func (s Server) workersNeeded() (int, error) {
	room, err := roomForConns(s.listenersEach())
	if err != nil {
		return 0, err
	}
	if needed := ceilDiv(s.Conns, room); needed > s.MaxWorkers {
		return 0, limitf("%d connections need %d processes, as each may open %d files; raise --max-workers, or %s", s.Conns, needed, fileLimit(), raiseFiles)
	} else if needed <= 1 {
		return 1, checkMachine(s.Conns)
	}
	// The kernel deals by a hash, and so not quite evenly.
	return min(ceilDiv(s.Conns+s.Conns/20, room), s.MaxWorkers), checkMachine(s.Conns)
}

// A family is a process and the workers that it has started.
type family struct {
	process
	memory int // the descriptor of the counters
	fail   context.CancelCauseFunc
	tasks  sync.WaitGroup
}

// serveShare serves as many of the listeners as one process takes, and starts
// workers for the rest.
func (s Server) serveShare(parent context.Context, memory int, listeners []int, ready func()) (Totals, error) {
	room, err := roomForConns(s.listenersEach())
	if err != nil {
		return Totals{}, err
	}
	shared, err := unix.Mmap(memory, 0, int(unsafe.Sizeof(counters{})), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return Totals{}, os.NewSyscallError("mmap", err)
	}
	defer func() { _ = unix.Munmap(shared) }()
	poll.GrowDescriptorTable(min(s.Conns, room))

	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)
	own, others := listeners[:s.listenersEach()], listeners[s.listenersEach():]
	const heldForWorker = 3 // two pipes and a pidfd, beside its listeners
	room -= len(others) + heldForWorker*len(others)/len(own)
	f := &family{memory: memory, fail: fail, process: process{
		Server: s, responder: newResponder(s.Reply, s.Size),
		counters: (*counters)(unsafe.Pointer(&shared[0])), room: int64(room),
	}}
	// A full process cannot refuse its share of new connections, so the worker
	// that relieves it accepts from the same listeners.
	f.overflow = sync.OnceFunc(func() {
		f.tasks.Go(func() {
			if err := f.startWorker(ctx, own); err != nil && ctx.Err() == nil {
				s.Warn(fmt.Errorf("new connections must wait, as a process may open only %d files: %w", fileLimit(), err))
			}
		})
	})

	for ; len(others) > 0 && ctx.Err() == nil; others = others[len(own):] {
		f.check(f.startWorker(ctx, others[:len(own)]))
	}
	if ctx.Err() == nil {
		for _, listener := range own {
			f.tasks.Go(func() { f.check(f.runEngine(ctx, listener)) })
		}
		ready()
	}
	f.tasks.Wait()
	if parent.Err() != nil {
		return f.totals(), nil
	}
	return f.totals(), context.Cause(ctx)
}

// check ends the family on an error.
func (f *family) check(err error) {
	if err != nil {
		f.fail(err)
	}
}

func (f *family) runEngine(ctx context.Context, listener int) error {
	if f.Engine != Goroutine {
		return f.serveLoop(ctx, listener)
	}
	file, err := fileOf(listener)
	if err != nil {
		return err
	}
	l, err := net.FileListener(file)
	file.Close()
	if err == nil {
		f.serveGoroutines(ctx, l)
	}
	return err
}

// startWorker starts a process that serves the listeners until ctx ends.
func (f *family) startWorker(ctx context.Context, listeners []int) error {
	if f.workers.Add(1) >= int64(f.MaxWorkers) {
		return errors.New("raise --max-workers, or " + raiseFiles)
	}
	cmd := workerCommand(f.Worker)
	for _, fd := range append([]int{f.memory}, listeners...) {
		file, err := fileOf(fd)
		if err != nil {
			return err
		}
		defer file.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	}
	w, err := startWorker(cmd, &job{Server: &f.Server})
	if err != nil {
		return err
	}
	f.tasks.Go(func() {
		defer context.AfterFunc(ctx, w.dismiss)()
		f.fail(w.ended(w.cmd.Wait()))
	})
	return nil
}
