package interpret

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A CONTAINING string that has been opened has the value as its one item. It
// keeps its own Data too where encoding that value afresh would give other
// octets, as it does for a sender on another release. An opened payload has more
// items, which payload.go lists.

// maxContainers bounds strings within strings, each of which is a copy.
const maxContainers = 16

// An opener decodes strings in place. It calls warn for each that cannot be
// decoded, which stays as it is. It fails only for want of memory.
type opener struct {
	*budget
	warn   func(error)
	stream *stream // nil unless the message has lists with tails
	trail  Trail
	octets int // of the strings that it has met, apart from those within others
}

// trails keeps the memory of openers' trails from one message to the next.
var trails = sync.Pool{New: func() any { return new(Trail) }}

// open opens the strings within the message v.
func (b *budget) open(v *schema.Value, s *stream, warn func(error)) error {
	trail := trails.Get().(*Trail)
	o := opener{budget: b, warn: warn, stream: s, trail: *trail}
	err := o.openAll(Position{Value: v}, b.rule, 0)
	*trail = o.trail
	clear(o.trail[:cap(o.trail)]) // or the pool would keep the message alive
	trails.Put(trail)
	return err
}

// maxWarnings bounds what is said about the strings of one message.
const maxWarnings = 32

func (o *opener) report(err error) {
	o.warnings++
	switch {
	case o.warnings <= maxWarnings:
		o.warn(err)
	case o.warnings == maxWarnings+1:
		o.warn(errors.New("more is amiss in CONTAINING strings and payloads, and is not listed"))
	}
}

// openAll opens all within a value that is in the rule, and lies within depth strings.
func (o *opener) openAll(at Position, rule asn1.Rule, depth int) (err error) {
	v := at.Value
	if o.canSkip(v) {
		return nil
	}
	o.trail = append(o.trail, at)
	if CanOpen(v.Type) && v.Items() == nil {
		if depth == 0 {
			o.octets += len(v.Data())
		}
		depth++
		rule, err = o.openString(v, rule, depth)
	}
	if o.stream != nil && v.Type.Kind.IsList() && v.N() > 0 {
		o.stream.tails[v.N()-1].trail = slices.Clone(o.trail)
	}
	items := v.Items()
	for i := 0; i < len(items) && err == nil; i++ {
		item := Position{&items[i], i}
		if v.Type.Kind == schema.Choice {
			item.Index = int(v.N())
		}
		if t := item.Value.Type; t != nil && (t.Kind >= schema.Sequence || CanOpen(t)) {
			err = o.openAll(item, rule, depth)
		}
	}
	o.trail = o.trail[:len(o.trail)-1]
	return err
}

// canSkip reports whether v is known to have nothing to open. It asks only about what open
// types hold, such as messages and IEs: asking about every value would cost more than it saves.
func (o *opener) canSkip(v *schema.Value) bool {
	isHeld := v.Type.IsSelected() && v.Items() != nil && v.Items()[0].Present()
	return isHeld && o.Payloads != nil && !o.Payloads.MayHold(v.Items()[0].Type)
}

// openString opens v if the settings ask for that, and returns the rule of what it holds.
func (o *opener) openString(v *schema.Value, rule asn1.Rule, depth int) (asn1.Rule, error) {
	p, err := o.payloadAt(o.trail, rule)
	if err == nil && p.Type != nil {
		err = o.openAs(&p, v, depth)
	}
	if isOutOfMemory(err) {
		return 0, err
	}
	if err != nil {
		o.report(staysClosed(&p, o.trail, err))
	}
	return p.Rule, nil
}

// staysClosed returns the warning about the string at the end of a trail.
func staysClosed(p *Payload, trail Trail, cause error) error {
	if _, isNotice := errors.AsType[Notice](cause); isNotice {
		return cause
	}
	if p.Type != nil && p.Name == "" {
		return fmt.Errorf("a CONTAINING string stays closed: %w", cause)
	}
	return fmt.Errorf("the payload in %v stays closed: %w", trail, cause)
}

func (o *opener) openAs(p *Payload, v *schema.Value, depth int) error {
	if depth > maxContainers {
		return fmt.Errorf("%s is left as it is: it lies within more than %d others", nameOf(p.Type), maxContainers)
	}
	inner, problems, err := o.decodePayload(p, v.Data())
	if err != nil {
		return err
	}
	for _, problem := range problems {
		if p.Name == "" {
			o.report(fmt.Errorf("within a CONTAINING string: %w", problem))
		} else {
			o.report(fmt.Errorf("within the payload in %v: %w", o.trail, problem))
		}
	}

	header, encoded, trailer := p.split(v.Data())
	isAsOurs := false
	if !o.NoJSON {
		again, err := Append(p.Type, p.Rule, nil, inner)
		isWholeOctets := v.Type.Kind != schema.BitString || v.N()%8 == 0
		isAsOurs = err == nil && text(again) == encoded && isWholeOctets
	}
	switch {
	case p.Name != "":
		o.remaining -= int(schema.BoxSize + payloadItems*valueSize)
		v.SetItems([]schema.Value{
			containedItem: *inner,
			nameItem:      schema.DataValue(nil, p.Name, int64(p.Rule)),
			headerItem:    schema.DataValue(nil, header, 0),
			trailerItem:   schema.DataValue(nil, trailer, 0),
			sentItem:      schema.NumberValue(nil, int64(wire.Bit(!isAsOurs && !o.NoJSON))),
		})
	case isAsOurs:
		*v = schema.ItemsValue(v.Type, []schema.Value{*inner}, 0)
	default:
		o.remaining -= int(schema.BoxSize)
		v.SetItems([]schema.Value{*inner})
	}
	return nil
}

// decodePayload decodes the octets of a string as p says.
func (b *budget) decodePayload(p *Payload, data string) (_ *schema.Value, problems []error, err error) {
	if framing := p.Header + p.Trailer; len(data) < framing {
		return nil, nil, fmt.Errorf("it has %d octets, and its header and trailer alone take %d", len(data), framing)
	}
	_, encoded, _ := p.split(data)
	v, problems, err := b.decodeIn(p.Rule, p.Type, octets(encoded), Extra{})
	if p.IsPlausible == nil || isOutOfMemory(err) {
		return v, problems, err
	}
	if err != nil || len(problems) > 0 || !p.IsPlausible(v) {
		return nil, nil, p.Otherwise
	}
	return v, nil, nil
}

// encodable returns v as an encoder needs it, with a CONTAINING string closed
// again. If it cannot be encoded as t, it returns nil and why.
func (how encoding) encodable(t *schema.Type, v *schema.Value) (_ *schema.Value, expected, found string) {
	switch {
	case !v.Present():
		return nil, "a value", "none"
	case v.Type != t && !sameType(t, v):
		return nil, "a value of this " + t.Kind.String(), anotherType
	case t.Contains != nil && v.Items() != nil:
		v, found = how.closeNested(t, v)
		if v == nil {
			return nil, "a value that the string can contain", found
		}
	}
	if !how.isLenient {
		for constraint := range violations(t, v) {
			return nil, "a value within " + constraint, "one outside it"
		}
	}
	return v, "", ""
}

func (how encoding) closeNested(t *schema.Type, v *schema.Value) (_ *schema.Value, fault string) {
	data, err := how.append(t.Contains, nil, &v.Items()[0])
	if err != nil {
		return nil, "this fault: " + err.Error()
	}
	if v.Data() != "" && how.encodesAs(t.Contains, octets(v.Data()), data) {
		// The sender's own octets serve for as long as they still say the same.
		return new(schema.DataValue(t, v.Data(), v.N())), ""
	}
	closed := new(schema.DataValue(t, text(data), 0))
	if t.Kind == schema.BitString {
		closed.SetN(8 * int64(len(data)))
	}
	return closed, ""
}

// encodesAs reports whether sent is a value of t that we would encode as ours.
func (how encoding) encodesAs(t *schema.Type, sent, ours []byte) bool {
	var option asn1.Option
	if how.isLenient {
		option = asn1.Lenient(nil)
	}
	v, err := Decode(t, how.rule, sent, nil, option)
	if err != nil {
		return false
	}
	again, err := how.append(t, nil, v)
	return err == nil && bytes.Equal(again, ours)
}
