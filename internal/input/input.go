// Package input finds messages in what engineers have at hand: hex in any
// habit, dumps, base64, PEM, raw bytes, files of records, and captures.
//
// It streams. Memory is bounded by the largest message, and time is linear in
// the input.
package input

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/asn1"
)

// DefaultMaxSize is the default for [Options.MaxSize].
const DefaultMaxSize = 64 << 20

// Options say how to read. The zero value tells the format by content.
type Options struct {
	Format Format

	// Records says that raw bytes are BER records one after another, rather
	// than one message.
	Records bool

	// MaxSize is the size in bytes of the largest message. RaiseLimit, such as
	// "--max-size", is named in the error about a larger one.
	MaxSize    int
	RaiseLimit string

	// Select picks the traffic of a capture that is wanted. Faults in other
	// traffic go unreported. By default it picks all that has a Protocol.
	// It may be asked about one message several times.
	Select func(*Packet) bool

	// Skipped, if not nil, counts all that a capture holds beside its messages.
	// It is then for the caller to say so if a capture has none.
	Skipped *Skipped

	// IsMessage reports whether text that starts with head is itself one
	// message, as in H.248, rather than a notation for bytes.
	IsMessage func(head []byte) bool

	// Warn hears of what was passed over and is unlikely to be a message.
	Warn func(*Error)
}

// A Format is a way to hold messages. A *Format is a command-line flag's value.
type Format string

// The formats. All but Raw may be gzipped.
const (
	Auto       Format = ""
	Hex        Format = "hex"         // a message a line, dumps with offsets, and arrays
	WrappedHex Format = "wrapped-hex" // hex without offsets, where a blank line ends a message
	Base64     Format = "base64"
	PEM        Format = "pem"
	Raw        Format = "raw"
	Records    Format = "records" // BER, or any rule with the headers of TS 32.297
	Capture    Format = "pcap"    // pcapng too
)

// FormatNames lists the formats, for help texts.
const FormatNames = "auto, hex, wrapped-hex, base64, pem, raw, records, pcap"

// Set sets f to the format of that name.
func (f *Format) Set(name string) error {
	name = strings.ToLower(name)
	switch {
	case name == "auto":
		*f = Auto
	case name == "pcapng":
		*f = Capture
	case slices.Contains(strings.Split(FormatNames, ", "), name):
		*f = Format(name)
	default:
		return fmt.Errorf("expected one of %s", FormatNames)
	}
	return nil
}

func (f Format) String() string { return string(f) }

// Type names the flag's value in help texts.
func (Format) Type() string { return "format" }

// A Message is the bytes of one message, and where they came from. Bytes and
// Packet are valid until the next message is read: copy them to keep them.
type Message struct {
	Bytes  []byte
	Place  Place
	Packet *Packet   // nil unless from a capture
	Hint   string    // if not empty, what to suggest should Bytes fail to decode
	Rule   asn1.Rule // that the input states, as a file of TS 32.297 does; else 0
}

// A Packet tells how a message travelled. For a reassembled message, it is the
// packet that completed it.
type Packet struct {
	Frame     int // from 1, as Wireshark counts
	Time      time.Time
	Src, Dst  netip.AddrPort // not valid if the capture has no addresses
	Transport Transport
	PPID      uint32    // SCTP's payload protocol identifier
	Tag       uint32    // SCTP's verification tag, which is the same on every path of an association
	TSN       uint32    // SCTP's number for the message's chunk, or for one of them
	Protocol  *Protocol // nil if not known
	IsGuess   bool      // whether Protocol comes from a port, a subsystem number or a user link type
	Label     string    // Wireshark's name for an exported PDU whose Protocol is not stated
}

// A Transport is the protocol that carried a message.
type Transport string

// The transports. A bare or exported PDU may have none.
const (
	SCTP Transport = "sctp"
	TCP  Transport = "tcp" // with TPKT framing
	UDP  Transport = "udp"
	SCCP Transport = "sccp" // or SUA; the addresses are those of the IP packet, if there is one
)

// A Place is a position in the input. Numbers that do not apply are 0.
type Place struct {
	Name         string
	Line, Column int
	Frame        int
	Record       int   // from 1
	Offset       int64 // of the record, after gunzipping
}

func (p Place) String() string {
	switch {
	case p.Column > 0:
		return fmt.Sprintf("%s:%d:%d", p.Name, p.Line, p.Column)
	case p.Line > 0:
		return fmt.Sprintf("%s:%d", p.Name, p.Line)
	case p.Frame > 0:
		return fmt.Sprintf("%s: frame %d", p.Name, p.Frame)
	case p.Record > 0:
		return fmt.Sprintf("%s: record %d at byte %d", p.Name, p.Record, p.Offset)
	}
	return p.Name
}

// An Error is a fault at one place in the input.
type Error struct {
	Place Place
	Err   error
}

func (e *Error) Error() string { return e.Place.String() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Messages yields the messages of r, which errors call name. Each error is an
// [*Error], and does not end the sequence: what can be read after it follows.
func Messages(r io.Reader, name string, opts Options) iter.Seq2[Message, error] {
	return readWith((*reader).read, r, name, opts)
}

func readWith(read func(*reader), r io.Reader, name string, opts Options) iter.Seq2[Message, error] {
	if opts.MaxSize <= 0 {
		opts.MaxSize = DefaultMaxSize
	}
	opts.MaxSize = min(opts.MaxSize, math.MaxInt/4) // leaves room for sums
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

// A reader is what the readers of all formats share: bytes in, messages out.
type reader struct {
	Options
	name    string
	in      *bufio.Reader
	offset  int64 // of in, as moved by take and skip
	readErr error // what ended the input early

	yield   func(Message, error) bool
	yielded bool
	stopped bool // the caller wants no more
}

func (r *reader) emit(m Message) {
	m.Place.Name = r.name
	if len(m.Bytes) > r.MaxSize {
		r.fail(m.Place, "%w", r.tooLarge())
		return
	}
	r.send(m, nil)
}

func (r *reader) fail(at Place, format string, args ...any) {
	at.Name = r.name
	r.send(Message{Place: at}, &Error{at, fmt.Errorf(format, args...)})
}

func (r *reader) send(m Message, err error) {
	r.yielded, r.stopped = true, r.stopped || !r.yield(m, err)
}

func (r *reader) warn(at Place, format string, args ...any) {
	at.Name = r.name
	if r.Warn != nil && !r.stopped {
		r.Warn(&Error{at, fmt.Errorf(format, args...)})
	}
}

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
