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

// Some strings hold another encoding. Either the specification says so with
// CONTAINING, or a [Payloads] knows it, and the string is then called a payload.
// To "open" such a string is to decode it in place. To "close" it is to encode it again.
//
// An opened CONTAINING string has the decoded value as its only item. It also keeps
// its Data if encoding that value again would give different octets, as happens when
// the sender is on another release. An opened payload has more items: see payload.go.

// maxContainers limits how deep strings may be nested in strings. Each level copies the octets.
const maxContainers = 16

// An opener walks a message and opens its strings. A string that cannot be decoded
// stays closed, with a warning. The only error is running out of memory.
type opener struct {
	*budget
	warn   func(error)
	stream *stream // nil unless the message is streamed
	trail  Trail   // leads to the current value
	octets int     // the total size of the outermost strings seen so far
}

// trails lets openers reuse the memory of a trail from one message to the next.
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

// maxWarnings limits the warnings about the strings of one message.
const maxWarnings = 32

// report gives a warning, unless there have been too many.
func (o *opener) report(err error) {
	o.warnings++
	switch {
	case o.warnings <= maxWarnings:
		o.warn(err)
	case o.warnings == maxWarnings+1:
		o.warn(errors.New("more is amiss in CONTAINING strings and payloads, and is not listed"))
	}
}

// openAll opens every string within the value at a position. That value was encoded
// in the given rule, and lies inside depth strings.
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
		// The rest of this list is opened later, and will need the trail.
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

// canSkip reports whether v is known to have nothing to open. It checks only the values
// in open types, such as messages and IEs. Checking every value would cost more than it saves.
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
		o.report(closedWarning(&p, o.trail, err))
	}
	return p.Rule, nil
}

// closedWarning returns the warning about the string at the end of a trail.
func closedWarning(p *Payload, trail Trail, cause error) error {
	if _, isNotice := errors.AsType[Notice](cause); isNotice {
		return cause
	}
	if p.Type != nil && p.Name == "" {
		return fmt.Errorf("a CONTAINING string stays closed: %w", cause)
	}
	return fmt.Errorf("the payload in %v stays closed: %w", trail, cause)
}

// openAs decodes the string v as p says, and stores the result in v.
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

	// JSON needs the sender's octets too, unless encoding the value gives exactly those.
	header, encoded, trailer := p.split(v.Data())
	roundTrips := false
	if !o.NoJSON {
		again, err := Append(p.Type, p.Rule, nil, inner)
		isWholeOctets := v.Type.Kind != schema.BitString || v.N()%8 == 0
		roundTrips = err == nil && asString(again) == encoded && isWholeOctets
	}

	switch {
	case p.Name != "":
		o.remaining -= int(schema.BoxSize + payloadItems*valueSize)
		v.SetItems([]schema.Value{
			containedItem: *inner,
			nameItem:      schema.DataValue(nil, p.Name, int64(p.Rule)),
			headerItem:    schema.DataValue(nil, header, 0),
			trailerItem:   schema.DataValue(nil, trailer, 0),
			sentItem:      schema.NumberValue(nil, int64(wire.Bit(!roundTrips && !o.NoJSON))),
		})
	case roundTrips:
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
	v, problems, err := b.decodeIn(p.Rule, p.Type, asBytes(encoded), Extra{})
	if p.IsPlausible == nil || isOutOfMemory(err) {
		return v, problems, err
	}
	if err != nil || len(problems) > 0 || !p.IsPlausible(v) {
		return nil, nil, p.Otherwise
	}
	return v, nil, nil
}

// encodable checks that v can be encoded as a value of t. It returns v, or a closed copy
// if v is an opened CONTAINING string. If the check fails, it returns nil and the two texts of the error.
func (how encoding) encodable(t *schema.Type, v *schema.Value) (_ *schema.Value, expected, found string) {
	switch {
	case !v.Present():
		return nil, "a value", "none"
	case v.Type != t && !sameType(t, v):
		return nil, "a value of this " + t.Kind.String(), foundAnotherType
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

// closeNested returns the opened CONTAINING string v as a plain string. If its value
// cannot be encoded, it returns nil and the "found" text of the error.
func (how encoding) closeNested(t *schema.Type, v *schema.Value) (_ *schema.Value, found string) {
	data, err := how.append(t.Contains, nil, &v.Items()[0])
	if err != nil {
		return nil, "this fault: " + err.Error()
	}
	if v.Data() != "" && how.encodesAs(t.Contains, asBytes(v.Data()), data) {
		// The value has not been edited, so keep the sender's octets.
		return new(schema.DataValue(t, v.Data(), v.N())), ""
	}
	closed := new(schema.DataValue(t, asString(data), 0))
	if t.Kind == schema.BitString {
		closed.SetN(8 * int64(len(data)))
	}
	return closed, ""
}

// encodesAs reports whether decoding sent as a value of t, and encoding it again, gives ours.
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
