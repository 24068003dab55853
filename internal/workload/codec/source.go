package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/charset"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
	"github.com/busyhour/busyhour/megaco/text"
)

// A Source finds H.248 messages in files, and decodes them.
type Source struct {
	From   *Encoding    // nil to detect each message's encoding
	Format input.Format // what holds the messages, such as hex
	Option binary.Option
	Ports  []uint // to look at in a capture, in addition to the two of H.248

	// EitherDialect lets binary that is not of the standard dialect be read as OTP's.
	EitherDialect bool

	Found   func(*megaco.Message, input.Message) // is called for each message
	OnError func(error)                          // is called for a message that cannot be read; reading goes on
	Warn    func(error)

	warnedOfDialect bool
}

// These recognize the kinds of text: a message's header and body, a hex dump with offsets, plain hex, JSON, and
// comments.
var (
	textHeader = regexp.MustCompile(`(?im)(?:^|\r)[ \t]*(?:(?:Authentication|AU)\s*=\s*0x\S+\s+(?:;.*\s+)*)?(?:MEGACO|!)/\d`)
	textBody   = regexp.MustCompile(`(?i)\b(?:T|P|Transaction|Reply|Pending|PN)\s*=\s*\d+\s*\{`)
	dumpLine   = regexp.MustCompile(`(?im)^\s*(?:0x)?[0-9a-f]{4,8}:?\s+[0-9a-f]{2}`)
	hexLine    = regexp.MustCompile(`(?im)^(?:[0-9a-f]{2} ?){8}`)
	jsonStart  = regexp.MustCompile(`^\s*\{\s*"`)
	onlyNotes  = regexp.MustCompile(`^(?:\s|;.*)*$`)
)

// isMessage reports whether a file that starts with head is itself a message, perhaps a broken one, and not hex.
func (s *Source) isMessage(head []byte) bool {
	saidToBe := s.From != nil && s.From.IsText && !hexLine.Match(head)
	return textHeader.Match(head) || jsonStart.Match(head) || (saidToBe || textBody.Match(head)) && !dumpLine.Match(head)
}

// The first bytes of the binary encodings.
const (
	erlangTermVersion = 131
	berSequence       = 0x30
	perAuthenticated  = 0x80 // the bit that says that an authentication header is present
)

// detect returns an encoding that can read b, judging by its first bytes, or nil.
func detect(b []byte) *Encoding {
	switch {
	case len(b) == 0:
	case b[0] == erlangTermVersion:
		return ErlDist
	case b[0] == berSequence:
		return BER
	case b[0] == perAuthenticated, b[0] <= 1: // without authentication, the high bits of the version come first
		return PER
	case jsonStart.Match(b):
		return JSON
	case !textHeader.Match(b) && !utf8.Valid(b):
		return nil
	}
	return Compact
}

// Read decodes the messages in r. Errors refer to it by name.
func (s *Source) Read(r io.Reader, name string) {
	options := input.Options{
		// A text may hold many messages, and each meets its own limit later.
		MaxSize:    max(input.DefaultMaxSize, s.Option.Limits.MaxSize),
		RaiseLimit: "--max-size",
		IsMessage:  s.isMessage,
		Format:     s.Format,
		Select:     s.selects,
		Warn:       func(err *input.Error) { s.Warn(err) },
	}
	empty := true
	for in, err := range input.Messages(r, name, options) {
		empty = false
		switch e := cmp.Or(s.From, detect(in.Bytes)); {
		case err != nil:
			s.OnError(err)
		case e == nil:
			s.OnError(fmt.Errorf("%s: no encoding of H.248 begins with the bytes % x", in.Place, in.Bytes[:min(4, len(in.Bytes))]))
		case e == JSON:
			s.readJSON(in)
		case e.IsText && in.Place == input.Place{Name: name}:
			s.readTexts(in)
		default:
			s.decode(e, in, 0)
		}
	}
	if empty {
		s.OnError(fmt.Errorf("%s: it holds no H.248 message; "+
			"if it is a capture, name any port other than 2944 and 2945 with --port", name))
	}
}

// selects reports whether a captured packet is to be read as H.248.
func (s *Source) selects(p *input.Packet) bool {
	return p.Protocol != nil && p.Protocol.Name == "h248" ||
		slices.Contains(s.Ports, uint(p.Src.Port())) || slices.Contains(s.Ports, uint(p.Dst.Port()))
}

// readTexts reads a file of one message, or of several that each begin a line.
//
// Unlike other text files, this one keeps its line ends as they were saved. A quoted
// string or a digit map may span lines, and its bytes are then part of the message.
func (s *Source) readTexts(file input.Message) {
	all := bytes.TrimSuffix(file.Bytes, []byte(charset.EndMark))
	if m := new(megaco.Message); text.Unmarshal(all, m, s.Option.Limits) == nil {
		s.Found(m, file)
		return
	}
	starts := []int{0}
	for _, header := range textHeader.FindAllIndex(all, -1) {
		if all[header[0]] == '\r' { // it ends the line before
			header[0]++
		}
		starts = append(starts, header[0])
	}
	line := 1
	for i, start := range starts {
		part := all[start:]
		if i+1 < len(starts) {
			part = all[start:starts[i+1]]
		}
		in := input.Message{Bytes: part, Place: input.Place{Name: file.Place.Name, Line: line, Column: 1}}
		switch {
		case i > 0, len(starts) == 1, textBody.Match(part):
			s.decode(Compact, in, line)
		case !onlyNotes.Match(part):
			s.Warn(fmt.Errorf("%s: warning: passed over what comes before the first message", in.Place))
		}
		line += bytes.Count(part, []byte("\n")) + bytes.Count(part, []byte("\r")) - bytes.Count(part, []byte("\r\n"))
	}
}

// readJSON reads a file of JSON values, each of which is a message.
func (s *Source) readJSON(file input.Message) {
	file.Bytes = charset.Decode(file.Bytes)
	values := json.NewDecoder(bytes.NewReader(file.Bytes))
	place := input.Place{Name: file.Place.Name, Line: 1, Column: 1}
	counted := 0 // the offset up to which place counts the lines
	for {
		start := len(file.Bytes) - len(bytes.TrimLeft(file.Bytes[values.InputOffset():], " \t\n"))
		if start == len(file.Bytes) && counted < int(values.InputOffset()) {
			return
		}
		place.Line += bytes.Count(file.Bytes[counted:start], []byte("\n"))
		counted = start
		var value json.RawMessage
		if err := values.Decode(&value); err != nil {
			s.OnError(fmt.Errorf("%s: the JSON that begins here is broken: %w", place, err))
			return
		}
		s.decode(JSON, input.Message{Bytes: value, Place: place}, 0)
	}
}

// decode decodes one message, and reports it or its error. For a text that lies directly in a file, line is where
// it begins, so that a syntax error can name its place in the file. Otherwise line is 0.
func (s *Source) decode(e *Encoding, in input.Message, line int) {
	m := new(megaco.Message)
	err := e.Unmarshal(in.Bytes, m, s.Option)
	if errors.Is(err, binary.ErrNotWrapped) && s.EitherDialect {
		asOTP := s.Option
		asOTP.Dialect = binary.OTP
		err = e.Unmarshal(in.Bytes, m, asOTP)
		if err == nil && !s.warnedOfDialect {
			s.warnedOfDialect = true
			s.Warn(fmt.Errorf("%s: warning: its values are not double-wrapped, so it was read as with --dialect otp", in.Place))
		}
	}

	var syntax *text.SyntaxError
	switch {
	case err == nil:
		s.Found(m, in)
	case errors.As(err, &syntax) && line > 0:
		s.OnError(fmt.Errorf("%s:%d:%d: %s", in.Place.Name, line+syntax.Line-1, syntax.Column, syntax.Problem))
	case syntax != nil:
		s.OnError(fmt.Errorf("%s: at line %d, column %d of the message: %s", in.Place, syntax.Line, syntax.Column, syntax.Problem))
	case errors.Is(err, megaco.ErrLimit):
		s.OnError(fmt.Errorf("%s: %w", in.Place, err))
	case in.Hint != "":
		s.OnError(fmt.Errorf("%s: as %s: %w; %s", in.Place, e.Name, err, in.Hint))
	default:
		s.OnError(fmt.Errorf("%s: as %s: %w", in.Place, e.Name, err))
	}
}
