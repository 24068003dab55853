package text

import (
	"fmt"
	"math"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A Style says how [Append] lays out a message. It is Pretty or Compact, and may be combined with OTP,
// as in Compact|OTP.
type Style uint8

// The styles.
const (
	Pretty  Style = 0 // long keywords, indented
	Compact Style = 1 // short keywords, with no optional white space

	// OTP writes what Erlang/OTP writes and reads, even where the grammar forbids
	// it. Identifiers and values are then in lower case, except in SDP, digit maps and quoted strings.
	OTP Style = 2
)

// Unmarshal parses one message into m, which it zeroes first. The result does not refer to b.
//
// After a [SyntaxError], m holds what came before the error, such as the ID of the transaction to refuse.
func Unmarshal(b []byte, m *megaco.Message, limits ...megaco.Limits) (err error) {
	*m = megaco.Message{}
	l := kit.Limits(limits...)
	if len(b) > l.MaxSize {
		return kit.TooLarge(l.MaxSize)
	}

	defer kit.Catch(&err)
	p := parser{maxDepth: l.MaxDepth}
	p.memory.SetLimit(l.MaxMemory, len(b))
	p.memory.Charge(len(b)) // for the copy on the next line
	p.src = string(b)
	p.message(m)
	return nil
}

// Append appends the text of m to b. On an error it returns b unchanged.
func Append(b []byte, m *megaco.Message, style Style) (out []byte, err error) {
	out = b // the result after an abort
	defer kit.Catch(&err)
	w := writer{b: b, pretty: style&Compact == 0, otp: style&OTP != 0, version: m.Version}
	w.message(m)
	return w.b, nil
}

// ParseSDP returns the Local or Remote descriptor that holds the session descriptions in s. It skips
// indentation and blank lines, and does not check the SDP.
func ParseSDP(s string) *megaco.SDP {
	var p parser
	p.memory.SetLimit(math.MaxInt, len(s))
	return p.sessions(p.splitLines(s))
}

// A SyntaxError says where and how a text breaks the grammar.
type SyntaxError struct {
	Line, Column int    // from 1; a column counts characters
	Problem      string // such as `expected "," or "}", found "]"`
}

// Error returns the error as "line:column: problem".
func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Problem)
}
