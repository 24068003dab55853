package cli

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
)

// untilInterrupted returns a context that ends on SIGINT, SIGTERM or SIGHUP. It is for a
// command that must finish something before it exits. A second SIGINT or SIGTERM
// kills the process as usual.
func untilInterrupted(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	// Ctrl-C also ends a `| tee`. Printing to it must not kill us before the result is saved.
	surviveClosedPipe()
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
		signals = append(signals, syscall.SIGHUP)
		// A terminal that closes may cause two SIGHUPs, so the second must not kill.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// surviveClosedPipe makes a write to a closed pipe return an error. It is for a command
// that has results to save. By default such a write ends the process at once, which
// suits a filter that runs before `| head`.
func surviveClosedPipe() {
	// signal.Ignore would do this too, but child processes would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// onSecondInterrupt returns a channel that is closed at the second SIGINT or SIGTERM.
// A third one kills the process as usual. Call stop to end the watch.
func onSecondInterrupt() (second <-chan struct{}, stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	interruptedTwice := make(chan struct{})
	done := make(chan struct{})

	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer signal.Stop(signals)
		for range 2 {
			select {
			case <-signals:
			case <-done:
				return
			}
		}
		close(interruptedTwice)
	})
	return interruptedTwice, func() {
		close(done)
		watcher.Wait()
	}
}
