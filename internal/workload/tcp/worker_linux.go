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

// The order that cuts a step short.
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
	if line, _ := orders.ReadBytes('\n'); json.Unmarshal(line, &j) != nil || j == (job{}) {
		return errors.New("a worker takes its orders from 'tcp serve' or 'tcp load'; run one of those")
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	steps := make(chan step)
	go func() {
		defer close(steps)
		defer cancel()
		for lines := bufio.NewScanner(orders); lines.Scan(); {
			if lines.Text() == interrupt {
				cancel()
			} else {
				steps <- step(lines.Text())
			}
		}
	}()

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
