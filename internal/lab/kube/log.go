package kube

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A log is what has been read of one pod's output. It may be read many times,
// from its start or from wherever rotation has left it, and gives each record once.
type log struct {
	given   map[[sha256.Size]byte]int // how often each line has been
	text    tail                      // what is not records
	damaged int                       // records that could not be read
}

// How a worker's records begin.
var recordStart = []byte(`{"format":`)

func (l *log) read(r io.Reader, deliver func(measure.Record)) error {
	if l.given == nil {
		l.given = map[[sha256.Size]byte]int{}
	}
	var (
		text    tail
		damaged int
		seen    = map[[sha256.Size]byte]int{} // two results may well be equal
	)
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, measure.MaxLine)
	for lines.Scan() {
		// A record begins its line. One within a line is only quoted, as a failed trial's output is.
		line := lines.Bytes()
		if !bytes.HasPrefix(line, recordStart) {
			if len(line) > 0 {
				fmt.Fprintf(&text, "%s\n", line)
			}
			continue
		}
		id := sha256.Sum256(line)
		seen[id]++
		if seen[id] <= l.given[id] {
			continue
		}
		if rec, err := measure.Parse(line); err != nil || rec.Bench == "" || rec.Status == "" {
			damaged++
		} else {
			l.given[id]++
			deliver(rec)
		}
	}
	// An empty log, as of a container that has been cleared away, corrects nothing.
	if len(text) > 0 || len(seen) > 0 {
		l.text, l.damaged = text, damaged
	}
	return lines.Err()
}

// follow reads a pod's log as it is written, since a pod that is deleted takes
// its log along, and once more when the pod has ended, since following can miss the end.
func (r *run) follow(ctx context.Context, a *attempt, name string) {
	const mostTries = 5 // at the log of a pod that has ended
	var (
		l   log
		err error
	)
	for tries := 0; tries < mostTries && ctx.Err() == nil; {
		last := a.over.Err() != nil
		err = r.readLog(ctx, a, name, &l, last)
		if refused(err, http.StatusForbidden) {
			r.update(func() { r.trouble(ctx, err) })
			break
		}
		if !last {
			sleep(a.over, pause)
		} else if tries++; err == nil || refused(err, http.StatusNotFound) || errors.Is(err, bufio.ErrTooLong) {
			break
		} else if tries < mostTries {
			sleep(ctx, pause)
		}
	}
	r.update(func() { a.log, a.logErr, a.following = l, err, false })
}

func (r *run) readLog(ctx context.Context, a *attempt, name string, l *log, last bool) error {
	// The log of a pod on a lost node neither ends nor fails.
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.over, func() {
		if sleep(reading, 30*time.Second) {
			cancel()
		}
	})()
	body, err := r.api.stream(reading, fmt.Sprintf("%s/%s/log?container=%s&follow=%t", r.path("pods"), name, container, !last))
	if err != nil {
		return err
	}
	defer body.Close()
	return l.read(body, func(rec measure.Record) { r.update(func() { r.receive(a, rec) }) })
}
