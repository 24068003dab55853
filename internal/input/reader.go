package input

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"math"
)

// readWith fills in the default options, and returns a sequence that runs read on a new reader.
func readWith(read func(*reader), r io.Reader, name string, opts Options) iter.Seq2[Message, error] {
	if opts.MaxSize <= 0 {
		opts.MaxSize = DefaultMaxSize
	}
	opts.MaxSize = min(opts.MaxSize, math.MaxInt/4) // so that sums of sizes cannot overflow
	if opts.Select == nil {
		opts.Select = func(p *Packet) bool { return p.Protocol != nil }
	}
	return func(yield func(Message, error) bool) {
		rd := &reader{Options: opts, name: name, yield: yield}
		rd.push(r)
		read(rd)
		if rd.readErr != nil {
			rd.fail(Place{}, "%w", rd.readErr)
		}
		isCounted := opts.Skipped != nil && opts.Skipped.IsCapture
		if !rd.yielded && !isCounted {
			rd.warn(Place{}, "no messages found")
		}
	}
}

// A reader is the state that all formats share: the bytes that come in, and the caller that gets the results.
type reader struct {
	Options
	name    string
	in      *bufio.Reader
	offset  int64 // how many bytes take and skip have consumed
	readErr error // the error that ended the input early, if any

	yield   func(Message, error) bool
	yielded bool // whether any message or error has been yielded
	stopped bool // whether the caller wants no more; every loop over the input checks this
}

// emit yields a message, or an error if it is larger than the limit.
func (r *reader) emit(m Message) {
	m.Place.Name = r.name
	if len(m.Bytes) > r.MaxSize {
		r.fail(m.Place, "%w", r.tooLarge())
		return
	}
	r.send(m, nil)
}

// fail yields an error. Reading goes on after it.
func (r *reader) fail(at Place, format string, args ...any) {
	at.Name = r.name
	r.send(Message{Place: at}, &Error{at, fmt.Errorf(format, args...)})
}

// send yields a result, unless the caller has stopped.
func (r *reader) send(m Message, err error) {
	r.yielded = true
	if !r.stopped {
		r.stopped = !r.yield(m, err)
	}
}

// warn passes a warning to Options.Warn.
func (r *reader) warn(at Place, format string, args ...any) {
	at.Name = r.name
	if r.Warn != nil && !r.stopped {
		r.Warn(&Error{at, fmt.Errorf(format, args...)})
	}
}

// tooLarge returns the error for a message that is larger than MaxSize.
func (r *reader) tooLarge() error {
	limit := fmt.Sprintf("%d bytes", r.MaxSize)
	if r.MaxSize%(1<<20) == 0 {
		limit = fmt.Sprintf("%d MiB", r.MaxSize>>20)
	}
	if r.RaiseLimit != "" {
		limit += "; raise it with " + r.RaiseLimit
	}
	return fmt.Errorf("the message is larger than the limit of %s", limit)
}
