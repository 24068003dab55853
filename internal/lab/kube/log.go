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

// A podLog is what has been read of one pod's output.
//
// A log is read several times. Each reading begins at the start, or wherever log rotation
// has left it, so positions cannot identify records. Their hashes do.
type podLog struct {
	delivered lineCounts
	text      tailBuffer // the output that is not records
	damaged   int        // the number of records that could not be parsed
}

// lineCounts counts lines by their hash. It is not a set, because two results may be equal.
type lineCounts map[[sha256.Size]byte]int

// recordPrefix begins every record. It counts only at the start of a line: anywhere else it
// is quoted text, such as the output of a failed trial.
var recordPrefix = []byte(`{"format":`)

// read reads the log once, and delivers the records that no earlier reading has delivered.
func (l *podLog) read(r io.Reader, deliver func(measure.Record)) error {
	if l.delivered == nil {
		l.delivered = lineCounts{}
	}
	var (
		text    tailBuffer
		damaged int
		seen    = lineCounts{} // in this reading
	)
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, measure.MaxLine)
	for lines.Scan() {
		line := lines.Bytes()
		if !bytes.HasPrefix(line, recordPrefix) {
			if len(line) > 0 {
				fmt.Fprintf(&text, "%s\n", line)
			}
			continue
		}

		hash := sha256.Sum256(line)
		seen[hash]++
		if seen[hash] <= l.delivered[hash] {
			continue
		}
		rec, err := measure.Parse(line)
		if err != nil || rec.Bench == "" || rec.Status == "" {
			damaged++
			continue
		}
		l.delivered[hash]++
		deliver(rec)
	}

	// This reading replaces the last, which a broken connection may have cut in mid-record.
	// But an empty log only means that the container has been removed.
	if len(text) > 0 || len(seen) > 0 {
		l.text = text
		l.damaged = damaged
	}
	return lines.Err()
}

// followLog reads a pod's log while it is being written, because the log is lost when the
// pod is deleted. It reads it again after the pod has ended, because following can miss the end.
func (r *run) followLog(ctx context.Context, a *attempt, podName string) {
	const maxFinalReads = 5
	var (
		log        podLog
		err        error
		finalReads int
	)
	for ctx.Err() == nil {
		isFinal := a.hasEnded()
		err = r.readLog(ctx, a, podName, &log, isFinal)
		if hasStatus(err, http.StatusForbidden) {
			r.update(func() { r.onAPIError(ctx, err) })
			break
		}
		if !isFinal {
			sleep(a.lifetime, pollInterval)
			continue
		}

		finalReads++
		if !isWorthRetrying(err) || finalReads == maxFinalReads {
			break
		}
		sleep(ctx, pollInterval)
	}

	r.update(func() {
		a.log = log
		a.logErr = err
		a.isFollowed = false
	})
}

// isWorthRetrying reports whether another reading of a log could give more than the one that returned err.
func isWorthRetrying(err error) bool {
	return err != nil && !hasStatus(err, http.StatusNotFound) && !errors.Is(err, bufio.ErrTooLong)
}

// readLog makes one request for a pod's log. Unless it is final, it follows the log as it grows.
func (r *run) readLog(ctx context.Context, a *attempt, podName string, log *podLog, isFinal bool) error {
	// The log of a pod on a lost node neither ends nor fails, so give up some time after the pod has ended.
	const drainTimeout = 30 * time.Second
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	stopTimeout := context.AfterFunc(a.lifetime, func() {
		if sleep(reading, drainTimeout) {
			cancel()
		}
	})
	defer stopTimeout()

	path := fmt.Sprintf("%s/%s/log?container=%s&follow=%t", r.path("pods"), podName, container, !isFinal)
	body, err := r.api.stream(reading, path)
	if err != nil {
		return err
	}
	defer body.Close()
	return log.read(body, func(rec measure.Record) {
		r.update(func() { r.onRecord(a, rec) })
	})
}
