package tcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// A job is the first order that one of our own workers gets: to be a server, or
// a shard of a load.
type job struct {
	Server *Server
	Share  *share
}

// interrupt is the order that cuts a step short.
const interrupt = "interrupt"

func workerCommand(words []string) *exec.Cmd { return exec.Command(words[0], words[1:]...) }

// startWorker returns once the worker has taken up its job.
func startWorker(cmd *exec.Cmd, j *job) (*worker, error) {
	order, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	w, err := start(cmd)
	if err != nil {
		return nil, err
	}
	if err := w.ask(string(order), new(struct{})); err != nil {
		w.dismiss()
		return nil, errors.Join(err, cmd.Wait())
	}
	return w, nil
}

// Work is the main function of a worker process.
func Work(in io.Reader, out io.Writer, warn func(error)) error {
	orders := bufio.NewReader(in)
	var j job
	line, _ := orders.ReadBytes('\n') // after an error the line is not a job
	if err := json.Unmarshal(line, &j); err != nil || j == (job{}) {
		return errors.New("a worker takes its orders from 'tcp serve' or 'tcp load'; run one of those")
	}

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	steps := make(chan step)
	go readSteps(orders, steps, cancel)

	ready := func() { fmt.Fprintln(out, "{}") }
	if j.Server != nil {
		j.Server.Warn = warn
		return j.Server.serveInherited(ctx, ready)
	}

	c, err := newClient(ctx, *j.Share)
	if err != nil {
		return err
	}
	defer c.close()
	ready()
	for s := range steps {
		t, err := c.do(ctx, s)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(out).Encode(t); err != nil {
			return err
		}
	}
	return nil
}

// readSteps passes a worker's orders on as steps. It calls cancel on an interrupt, and when the orders end. It has
// a goroutine of its own, so that an interrupt is seen during a step.
func readSteps(orders io.Reader, steps chan<- step, cancel func()) {
	defer close(steps)
	defer cancel()
	lines := bufio.NewScanner(orders)
	for lines.Scan() {
		if lines.Text() == interrupt {
			cancel()
		} else {
			steps <- step(lines.Text())
		}
	}
}
