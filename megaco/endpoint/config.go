package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"time"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
	"github.com/busyhour/busyhour/megaco/text"
)

// A Handler executes a request, and returns the actions of its reply. Many handlers run at once.
//
// The handler is called once for each transaction, however often the transaction arrives. The one
// exception is a registration, which it gets again if the sender has come back as another [Peer].
// If a request has a syntax error, the handler gets the commands before the error, and the endpoint
// adds the error to the reply.
//
// If the handler returns an error, that error is the whole reply. A *[megaco.Error] is sent as it
// is. Any other error, or a panic, is sent as error 500. To report a failure after some commands
// have been executed, put the error in an action or a command instead.
//
// ctx ends when the handler returns, when the endpoint closes, or after [Config.PendingLimit].
type Handler func(ctx context.Context, from *Peer, request *megaco.Request) ([]megaco.Action, error)

// Config describes an [Endpoint]. Only MID is required. Any other field that is zero gets its default.
type Config struct {
	MID      megaco.Address // the endpoint's name in each message
	Handler  Handler        // without one, every request gets error 501
	Encoding Encoding       // by default, pretty text
	Version  int            // the highest version to speak, from 1 to 3; by default 3

	// FirstID is the ID of the first request. By default it is random, so that
	// after a restart no peer takes a new request for a repeat of an old one.
	FirstID uint32

	// The timers. Each comment ends with the default.
	Retransmit    time.Duration // the shortest wait before a request is repeated; 200 ms
	MaxRetransmit time.Duration // the longest that this wait grows to; 4 s
	Timeout       time.Duration // how long a call waits for a silent peer (T-MAX); 25 s
	LongTimer     time.Duration // how long a reply is kept (LONG-TIMER); Timeout plus 5 s, and at least 30 s
	PendingAfter  time.Duration // how long a handler runs before each Pending; 1 s
	PendingLimit  time.Duration // how long a transaction may stay pending, at either end; 2 min

	// The limits. Each comment ends with the default.
	MaxMessageSize int // in bytes, of a request or reply that is sent; 65,507, which is also the maximum
	MaxMemory      int // in bytes, for running requests and kept replies; 64 MiB
	MaxConnections int // accepted over TCP and SCTP at one time; 1,024

	// Logger gets failures of the handler as errors, and overload as a warning. Problems with
	// peers and with the network are logged at debug level. By default it is [slog.Default].
	Logger *slog.Logger

	// Trace sees each message that is sent or received. It is called from many
	// goroutines, must be quick, and must not keep or change the message.
	Trace func(sent bool, remote net.Addr, message []byte)
}

const (
	highestVersion = 3
	maxDatagram    = 65507    // the largest payload of UDP over IPv4; a TPKT holds a little more
	minMessageSize = 256      // the least Config.MaxMessageSize
	minMemory      = 64 << 10 // the least Config.MaxMemory
)

// setDefaults fills in the fields that are zero. Some defaults depend on other fields, so the order matters.
func (c *Config) setDefaults() {
	c.Version = cmp.Or(c.Version, highestVersion)
	// Starting below 1<<30 leaves a billion IDs before the sign bit, for peers that store them signed.
	c.FirstID = cmp.Or(c.FirstID, 1+rand.Uint32N(1<<30))
	c.Retransmit = cmp.Or(c.Retransmit, 200*time.Millisecond)
	c.MaxRetransmit = cmp.Or(c.MaxRetransmit, max(4*time.Second, c.Retransmit))
	c.Timeout = cmp.Or(c.Timeout, 25*time.Second)
	c.LongTimer = cmp.Or(c.LongTimer, max(30*time.Second, c.Timeout+5*time.Second))
	c.PendingAfter = cmp.Or(c.PendingAfter, time.Second)
	c.PendingLimit = cmp.Or(c.PendingLimit, 2*time.Minute)
	c.MaxMessageSize = cmp.Or(c.MaxMessageSize, maxDatagram)
	c.MaxMemory = cmp.Or(c.MaxMemory, 64<<20)
	c.MaxConnections = cmp.Or(c.MaxConnections, 1024)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.Handler == nil {
		c.Handler = func(context.Context, *Peer, *megaco.Request) ([]megaco.Action, error) {
			return nil, &megaco.Error{Code: codeNotImplemented, Text: "Not implemented"}
		}
	}
}

// check returns an error for a Config that cannot work. The defaults must have been set.
func (c *Config) check() error {
	switch {
	case c.Version < 1 || c.Version > highestVersion:
		return fmt.Errorf("the Version is %d, and must be 1, 2 or 3", c.Version)
	case min(c.Retransmit, c.MaxRetransmit, c.Timeout, c.LongTimer, c.PendingAfter, c.PendingLimit) < 0:
		return errors.New("a timer is negative")
	case c.MaxRetransmit < c.Retransmit:
		return fmt.Errorf("MaxRetransmit (%v) is less than Retransmit (%v)", c.MaxRetransmit, c.Retransmit)
	case c.MaxMessageSize < minMessageSize || c.MaxMessageSize > maxDatagram:
		return fmt.Errorf("MaxMessageSize is %d, and must be from %d to %d", c.MaxMessageSize, minMessageSize, maxDatagram)
	case c.MaxMemory < minMemory:
		return fmt.Errorf("MaxMemory is %d, and must be at least %d", c.MaxMemory, minMemory)
	case c.MaxConnections < 0:
		return errors.New("MaxConnections is negative")
	}

	// Encode a message now, so that later code can rely on the MID being valid in this encoding.
	probe := megaco.Message{Version: c.Version, From: c.MID, Transactions: megaco.Transactions{&megaco.Pending{}}}
	if _, err := c.Encoding.append(nil, &probe); err != nil {
		return fmt.Errorf("the MID cannot be sent: %w", err)
	}
	return nil
}

// An Encoding is the form of an endpoint's messages. The zero value is pretty text.
type Encoding struct {
	isBinary bool
	style    text.Style
	rule     binary.Rule
	options  []binary.Option
}

// Text returns the encoding that writes text in this style. It reads text in any style.
func Text(style text.Style) Encoding { return Encoding{style: style} }

// Binary returns the encoding that writes with this rule. It reads both BER and PER.
func Binary(rule binary.Rule, options ...binary.Option) Encoding {
	return Encoding{isBinary: true, rule: rule, options: options}
}

func (c *Encoding) append(b []byte, m *megaco.Message) ([]byte, error) {
	if c.isBinary {
		return binary.Append(b, m, c.rule, c.options...)
	}
	return text.Append(b, m, c.style)
}

// unmarshal decodes a message. After an error, m holds what the codec could read before it.
func (c *Encoding) unmarshal(b []byte, m *megaco.Message) error {
	if c.isBinary {
		return binary.Unmarshal(b, m, c.options...)
	}
	return text.Unmarshal(b, m)
}
