package input

import (
	"fmt"
	"io"
	"iter"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/asn1"
)

// DefaultMaxSize is the default for [Options.MaxSize].
const DefaultMaxSize = 64 << 20

// Options say how to read. With the zero value, the format is detected from the content.
type Options struct {
	Format Format

	// Records says that raw bytes are BER records one after another, rather
	// than one message.
	Records bool

	// MaxSize is the size in bytes of the largest message. RaiseLimit, such as
	// "--max-size", is named in the error about a larger one.
	MaxSize    int
	RaiseLimit string

	// Select picks the packets of a capture that the caller wants. Errors in other packets are
	// not reported. By default it picks every packet that has a Protocol. It may be
	// called several times for one message.
	Select func(*Packet) bool

	// Skipped, if not nil, counts everything in a capture that is not yielded as a message.
	// The caller must then report a capture that has no messages.
	Skipped *Skipped

	// IsMessage reports whether text that starts with head is itself one
	// message, as in H.248, rather than a notation for bytes.
	IsMessage func(head []byte) bool

	// Warn, if not nil, is told about skipped input that is unlikely to be a message.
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
	Hint   string    // advice to show if Bytes fail to decode; usually empty
	Rule   asn1.Rule // the rule that the input states, as a file of TS 32.297 does; otherwise 0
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

// String returns the place as the prefix of an error, such as "file:3:14".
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

// An Error is an error at one place in the input.
type Error struct {
	Place Place
	Err   error
}

func (e *Error) Error() string { return e.Place.String() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Messages yields the messages in r. Errors refer to r by name. Each error is an [*Error],
// and does not end the sequence: whatever can be read after it follows.
func Messages(r io.Reader, name string, opts Options) iter.Seq2[Message, error] {
	return readWith((*reader).read, r, name, opts)
}
