package httpload

import (
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"
)

// rows is the CSV file that all loops write to, or nil.
type rows struct {
	mu     sync.Mutex
	w      io.Writer
	failed error
}

func newRows(w io.Writer) *rows {
	if w == nil {
		return nil
	}
	r := &rows{w: w}
	r.write([]byte("client,request,start_ns,latency_ns,status,step,error\n"))
	return r
}

func (r *rows) write(b []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failed == nil {
		_, r.failed = r.w.Write(b)
	}
}

func (r *rows) err() error {
	if r == nil || r.failed == nil {
		return nil
	}
	return fmt.Errorf("the rows are not complete: %w", r.failed)
}

// A rowBuffer holds a loop's latest rows.
type rowBuffer struct {
	to      *rows
	started time.Time
	buf     []byte
}

// add needs no quoting, and writes nothing that a spreadsheet would run, since
// the only text of the user's is a name that matches stepName.
func (b *rowBuffer) add(c *client, epoch time.Time) {
	if b.to == nil {
		return
	}
	row := append(append(b.buf, c.values[clientSlot].text...), ',')
	for _, n := range [...]int64{c.requests, int64(max(0, c.due-b.started.Sub(epoch))), int64(c.reply.at - c.due)} {
		row = append(strconv.AppendInt(row, n, 10), ',')
	}
	if c.reply.status != 0 {
		row = strconv.AppendInt(row, int64(c.reply.status), 10)
	}
	row = append(append(row, ','), c.step.name...)
	row = append(append(row, ','), outcomeNames[c.reply.outcome]...)
	row = append(row, '\n')
	b.buf = row
	if len(b.buf) > 32<<10 {
		b.flush()
	}
}

func (b *rowBuffer) flush() {
	if len(b.buf) > 0 {
		b.to.write(b.buf)
		b.buf = b.buf[:0]
	}
}
