// Package traffic gives each message of an input its ASN.1 type and encoding rule.
//
// Package input reports what a capture states or suggests about a message. A [Reader]
// combines that with the loaded specifications and the user's flags. The first of these decides:
//
//  1. What the capture states, such as SCTP's payload protocol.
//  2. The type that the user gave.
//  3. A guess from the port.
//  4. Whichever specification decodes the message best.
//
// Packets about which the capture says the same form a class. For each class the Reader
// makes a plan once (plan.go). The plan lists the candidate types, and the Reader decodes
// each message with those to find the best fit (fit.go). Most plans have a single
// certain type, and need no trial decoding.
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

// A Reader reads messages for a set of specifications. Set its fields before the first use.
// It reads one input at a time. A message may be decoded on another goroutine once it is copied.
type Reader struct {
	Specs  *schema.Schema
	Type   *schema.Type // the type that the user asked for, or nil
	Rule   asn1.Rule    // the rule that the user asked for, or 0
	Limits asn1.Option  // on the size of a message, and on trial decodings

	Format input.Format
	Warn   func(error) // is told what was skipped, in order with the messages; may be nil

	plans  map[class]*plan
	packet input.Packet // the last message's packet, with the chosen protocol
	arena  asn1.Arena   // for trial decodings
}

// A Message is a message with the way to decode it. Its Bytes and Packet are
// valid until the next is read. Packet.Protocol is the protocol that was chosen.
type Message struct {
	input.Message
	Type *schema.Type // nil if neither the user nor the input says
	Rule asn1.Rule    // 0 if neither the user nor the input says
}

// Messages yields the messages in an input. Errors refer to the input by name, and do
// not end the sequence. A capture ends with a warning that counts what was skipped,
// or with an error if it had no message.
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

// Types returns every type that a message may get.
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
		// GSMTAP can name RRC channels that are not in input.Protocols.
		isChannel := input.IsRRCModule(t.Module) && strings.HasSuffix(t.Name, "-Message")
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

// choose returns the message in with its type and rule. It reports false if the message is to be skipped.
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

// outsideCapture is choose for a message that is not from a capture. The user's rule
// overrides the one in a record's header. If they differ, an error will mention that.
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

// noMessages returns the error for a capture in which every packet was skipped.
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

// remedy tells the user how to get messages like p decoded.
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
