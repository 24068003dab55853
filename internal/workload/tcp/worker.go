package tcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// A worker is a process that takes orders on its standard input, a line each,
// and answers each with a line of JSON. It ends when its input does, and so
// never outlives us.
type worker struct {
	cmd     *exec.Cmd
	orders  io.WriteCloser
	answers *json.Decoder
}

// start runs cmd as a worker.
func start(cmd *exec.Cmd) (*worker, error) {
	if cmd.Stderr == nil {
		cmd.Stderr = os.Stderr
	}
	orders, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start a worker process: %w", err)
	}
	return &worker{cmd, orders, json.NewDecoder(answers)}, nil
}

// ask sends an order and waits for its answer.
func (w *worker) ask(order string, answer any) error {
	_, err := fmt.Fprintln(w.orders, order)
	if err == nil {
		err = w.answers.Decode(answer)
	}
	if err != nil {
		return w.exitError(err)
	}
	return nil
}

// exitError returns the error for a worker that stopped before it was dismissed.
func (w *worker) exitError(cause error) error {
	if cause == nil || errors.Is(cause, io.EOF) {
		return fmt.Errorf("worker process %d ended early", w.cmd.Process.Pid)
	}
	return fmt.Errorf("worker process %d failed: %w", w.cmd.Process.Pid, cause)
}

// dismiss closes the worker's input, which makes it exit.
func (w *worker) dismiss() { w.orders.Close() }

// A remoteShard is a worker that takes a load's steps as its orders.
type remoteShard struct {
	*worker
	interrupt func() // cuts short the step that it is in
}

func (r remoteShard) do(ctx context.Context, s step) (t tally, err error) {
	defer context.AfterFunc(ctx, r.interrupt)()
	err = r.ask(string(s), &t)
	return t, err
}

func (r remoteShard) close() {
	r.dismiss()
	_ = r.cmd.Wait() // a step has already reported any failure
}

// A peerShard is a client in another language. Its only count of right replies is its histogram.
type peerShard struct{ remoteShard }

func (p peerShard) do(ctx context.Context, s step) (tally, error) {
	t, err := p.remoteShard.do(ctx, s)
	if t.Tally != nil {
		t.Done = t.Latency.Count()
	}
	return t, err
}
