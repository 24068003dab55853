package interpret

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// Closing holds what is needed to encode the opened payloads in a JSON text again.
type Closing struct {
	Rule     asn1.Rule                               // of the message
	Lookup   func(name string) (*schema.Type, error) // finds the type that a payload names
	Payloads Payloads                                // or nil; gives the type of a payload that names none
}

// ParseJSON is like the function [ParseJSON], but the text may have opened payloads.
// In the value that it returns, each of them is a plain string again.
func (c Closing) ParseJSON(t *schema.Type, source []byte, options ...asn1.Option) (*schema.Value, error) {
	if !bytes.Contains(source, []byte(`"`+ContainingMember+`"`)) {
		return ParseJSON(t, source, nil, options...) // which keeps no trail, and so is faster
	}
	const usualDepth = 24
	d := jsonDecoder{closer: &closer{Closing: c, trail: make(Trail, 0, usualDepth)}}
	v, err := d.parse(t, source, options)
	// Prefer the closer's error. A payload without a type is left unread, and that causes the parser's error.
	err = cmp.Or(d.closer.err, err)
	if err != nil {
		return nil, err
	}
	for _, p := range d.closer.opened {
		if err := p.close(d.isLenient); err != nil {
			return nil, fmt.Errorf("%s: %w", p.path, err)
		}
	}
	return v, nil
}

// A closer collects the opened payloads while a text is parsed. They are encoded
// afterwards, when the whole text is known to be valid.
type closer struct {
	Closing                 // its Rule changes to that of the current value
	trail   Trail           // leads to the current value
	opened  []openedPayload // inner payloads come before outer ones
	err     error           // about the first payload whose type or rule is not known
}

// An openedPayload is a payload that has been parsed and is still to be encoded.
type openedPayload struct {
	Payload
	path            string
	holder          *schema.Value // the string, with the sender's octets if the text has them
	contained       *schema.Value
	header, trailer string
}

// payload reads a string that has been opened.
func (d *jsonDecoder) payload(j *wire.JSON, t *schema.Type, v *schema.Value) {
	c := d.closer
	*v = schema.Value{Type: t}
	p, err := c.payloadOf(j)
	switch {
	case err != nil:
		if c.err == nil {
			c.err = fmt.Errorf("%v: %w", c.trail, err)
		}
		return
	case p.Name == "":
		d.containing(j, t, v)
		return
	}
	items := d.items(1)
	if len(items) == 0 {
		return
	}

	outerRule := c.Rule
	c.Rule = p.Rule
	if j.Enter() {
		d.withTrailing(j.Get(ContainingMember), p.Type, &items[0])
	}
	j.Leave()
	c.Rule = outerRule

	opened := openedPayload{Payload: p, path: c.trail.String(), holder: v, contained: &items[0]}
	if sent := j.Get(sentMember); sent != nil {
		d.primitive(sent, t, v)
	}
	if header := j.Get(headerMember); header != nil {
		opened.header = asString(header.Octets())
	}
	if trailer := j.Get(trailerMember); trailer != nil {
		opened.trailer = asString(trailer.Octets())
	}
	const entrySize = 256 // of an openedPayload, including the spare capacity of c.opened
	d.memory.Charge(uintptr(entrySize + len(opened.path) + len(opened.header) + len(opened.trailer)))
	c.opened = append(c.opened, opened)
}

// payloadOf returns the type and the rule of the opened string j, which is at the end of the trail.
func (c *closer) payloadOf(j *wire.JSON) (p Payload, err error) {
	if name := j.Get(typeMember); name != nil {
		p.Name = name.Text()
		p.Type, err = c.Lookup(p.Name)
		p.Rule = c.Rule
	} else {
		settings := Settings{Nested: true, Payloads: c.Payloads}
		p, _ = settings.payloadAt(c.trail, c.Rule) // its warnings are about decoding
	}
	switch {
	case err != nil:
		return p, err
	case p.Type == nil:
		return p, errors.New(`the payload's type is not known: name it in "` + typeMember + `", or with --open`)
	case p.Header+p.Trailer > 0 && (j.Get(headerMember) == nil || j.Get(trailerMember) == nil):
		return p, fmt.Errorf("the payload needs a %q of %d octets and a %q of %d", headerMember, p.Header, trailerMember, p.Trailer)
	}
	if rule := j.Get(ruleMember); rule != nil && p.Name != "" {
		p.Rule, err = asn1.ParseRule(rule.Text())
	}
	return p, err
}

// close encodes the payload, and stores the octets in its string.
func (p *openedPayload) close(isLenient bool) error {
	how := encoding{p.Rule, isLenient}
	ours, err := how.append(p.Type, nil, p.contained)
	if err != nil {
		return err
	}

	encoded := asString(ours)
	var unusedBits int64 // in the last octet of a BIT STRING
	p.Header, p.Trailer = len(p.header), len(p.trailer)
	if sent := p.holder.Data(); len(sent) > p.Header+p.Trailer {
		_, theirs, _ := p.split(sent)
		if how.encodesAs(p.Type, asBytes(theirs), ours) {
			// The value has not been edited, so keep the sender's octets.
			encoded = theirs
			unusedBits = -p.holder.N() & 7
		}
	}

	*p.holder = schema.DataValue(p.holder.Type, p.header+encoded+p.trailer, 0)
	if p.holder.Type.Kind == schema.BitString {
		p.holder.SetN(8*int64(len(p.holder.Data())) - unusedBits)
	}
	return nil
}
