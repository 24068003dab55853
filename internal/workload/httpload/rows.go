package httpload

import (
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"
)

// rows is the CSV file that all loops write to. A nil *rows means that there is none.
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

// flushSize is how many bytes of rows a loop collects before it takes the file's lock.
const flushSize = 32 << 10

// add appends the row of a client's last request. The only text from the user is the step's name, which matches
// stepName. So nothing needs quoting, and a spreadsheet finds no formula.
func (b *rowBuffer) add(c *client, epoch time.Time) {
	if b.to == nil {
		return
	}
	start := max(0, c.due-b.started.Sub(epoch))
	latency := c.reply.at - c.due

	row := b.buf
	row = append(row, c.values[clientSlot].text...)
	row = append(row, ',')
	for _, n := range [...]int64{c.requests, int64(start), int64(latency)} {
		row = strconv.AppendInt(row, n, 10)
		row = append(row, ',')
	}
	if c.reply.status != 0 {
		row = strconv.AppendInt(row, int64(c.reply.status), 10)
	}
	row = append(row, ',')
	row = append(row, c.step.name...)
	row = append(row, ',')
	row = append(row, outcomeNames[c.reply.outcome]...)
	row = append(row, '\n')
	b.buf = row

	if len(b.buf) > flushSize {
		b.flush()
	}
}

func (b *rowBuffer) flush() {
	if len(b.buf) > 0 {
		b.to.write(b.buf)
		b.buf = b.buf[:0]
	}
}
