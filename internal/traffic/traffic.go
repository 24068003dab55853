// Package traffic gives each message of an input its ASN.1 type and encoding rule.
//
// Package input says what a capture states or suggests about a message. This
// package weighs that against the specifications at hand and what the user asked
// for, in this order: what the capture states, the user's type, a guess from the
// port, and last whichever specification decodes the message.
//
// Each choice depends on its message alone, never on those before it.
package traffic

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
)

// A Reader reads messages for a set of specifications. Set its fields before the
// first use. It reads one input at a time, though what it yields may be decoded
// on other goroutines once it is copied.
type Reader struct {
	Specs  *schema.Schema
	Type   *schema.Type // that the user asked for, or nil
	Rule   asn1.Rule    // that the user asked for, or 0
	Limits asn1.Option  // of a message, and of decoding one to see whether it fits a type

	Format input.Format
	Warn   func(error) // hears of what was passed over, in order with the messages

	plans  map[class]*plan
	packet input.Packet // of the last message
	arena  asn1.Arena
}

// A Message is a message with the way to decode it. Its Bytes and Packet are
// valid until the next is read. Packet.Protocol is the protocol that was chosen.
type Message struct {
	input.Message
	Type *schema.Type // nil if neither the user nor the input says
	Rule asn1.Rule    // 0 if neither the user nor the input says
}

// Messages yields the messages of r, which errors call name. An error does not
// end the sequence. A capture ends with a warning that counts what was passed
// over, or with an error if it gave no message.
func (r *Reader) Messages(from io.Reader, name string) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		skipped := &input.Skipped{Remedy: r.remedy}
		options := input.Options{
			Format:     r.Format,
			Records:    r.Rule == asn1.BER || r.Rule == asn1.DER,
			MaxSize:    r.Limits.MaxSize,
			RaiseLimit: "--max-size",
			Select:     func(p *input.Packet) bool { return r.planFor(p).mayTake() },
			Skipped:    skipped,
			Warn:       func(err *input.Error) { r.warn(err) },
		}
		found := false
		for in, err := range input.Messages(from, name, options) {
			m, taken := Message{Message: in}, true
			if err == nil {
				m, taken = r.choose(in)
			}
			if !taken {
				skipped.Add(in.Packet)
				continue
			}
			found = found || err == nil
			if !yield(m, err) {
				return
			}
		}

		place := input.Place{Name: name}
		switch {
		case skipped.IsCapture && !found:
			yield(Message{}, &input.Error{Place: place, Err: r.noMessages(skipped)})
		case !skipped.IsRoutine():
			r.warn(&input.Error{Place: place, Err: errors.New(skipped.String())})
		}
	}
}

// Types returns those that a message may get.
func (r *Reader) Types() []*schema.Type {
	if r.Type != nil {
		return []*schema.Type{r.Type}
	}
	var types []*schema.Type
	for _, protocol := range input.Protocols() {
		for _, c := range r.candidatesOf(protocol) {
			types = append(types, c.typ)
		}
	}
	for _, t := range r.Specs.Types {
		isChannel := input.IsRRCModule(t.Module) && strings.HasSuffix(t.Name, "-Message") // GSMTAP has more than the protocols
		if isChannel && !slices.Contains(types, t) {
			types = append(types, t)
		}
	}
	return types
}

func (r *Reader) warn(err error) {
	if r.Warn != nil {
		r.Warn(err)
	}
}

// choose returns in with its type and rule, or false to pass it over.
func (r *Reader) choose(in input.Message) (Message, bool) {
	if in.Packet == nil {
		return r.outsideCapture(in), true
	}
	c := r.pick(r.planFor(in.Packet), in.Bytes)
	if !c.isTaken() {
		return Message{}, false
	}
	r.packet = *in.Packet
	r.packet.Protocol = c.protocol
	in.Packet = &r.packet
	return Message{in, c.typ, c.rule}, true
}

func (r *Reader) outsideCapture(in input.Message) Message {
	if r.Rule == 0 {
		return Message{in, r.Type, in.Rule}
	}
	isBER := in.Rule == asn1.BER && r.Rule == asn1.DER
	if in.Rule != 0 && in.Rule != r.Rule && !isBER {
		in.Hint = "its header says that it is in " + in.Rule.String()
	}
	return Message{in, r.Type, r.Rule}
}

func (r *Reader) noMessages(skipped *input.Skipped) error {
	var undefined []string
	for _, protocol := range skipped.Protocols() {
		if len(r.candidatesOf(protocol)) == 0 {
			undefined = append(undefined, protocol.Name)
		}
	}
	text := "no messages found"
	if len(undefined) > 0 {
		text += fmt.Sprintf(": the capture has %s, which the specification does not define", strings.Join(undefined, " and "))
	}
	if summary := skipped.String(); summary != "" {
		text += "; " + summary
	}
	return errors.New(text)
}

// remedy says how to have messages like p decoded.
func (r *Reader) remedy(p *input.Packet) string {
	switch {
	case p.Protocol != nil && len(r.candidatesOf(p.Protocol)) > 0:
		return "leave out --type to decode them"
	case p.Protocol != nil && p.IsGuess && r.Type == nil:
		return "give their specification with --spec, or name their type with --type"
	case p.Protocol != nil && p.Protocol.Alternatives != nil:
		return "give with --spec a module that binds TCMessage to their operations"
	case p.Protocol != nil && r.Type != nil:
		return "give their specification with --spec, and leave out --type"
	case p.Protocol != nil:
		return "give their specification with --spec"
	case p.Label == "" && (p.Transport == input.UDP || p.Transport == input.TCP):
		return fmt.Sprintf("if they are in ASN.1, pipe them in as hex: tshark -T fields -e %s.payload", p.Transport)
	case isDiameter(p):
		return "Diameter is not in ASN.1"
	case r.Type != nil:
		return "they do not decode as " + r.Type.Name
	}
	return "if they are in ASN.1, give their --spec, --type and --rule"
}
