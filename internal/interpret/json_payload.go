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

// Closing is what it takes to close the payloads in a JSON text again.
type Closing struct {
	Rule     asn1.Rule                               // of the message
	Lookup   func(name string) (*schema.Type, error) // finds the type that a payload names
	Payloads Payloads                                // or nil; gives the type of a payload that names none
}

// ParseJSON is the function [ParseJSON] for a text that may have opened payloads.
// The value has each as the plain string that it was.
func (c Closing) ParseJSON(t *schema.Type, source []byte, options ...asn1.Option) (*schema.Value, error) {
	if !bytes.Contains(source, []byte(`"`+ContainingMember+`"`)) {
		return ParseJSON(t, source, nil, options...) // which keeps no trail, and so is faster
	}
	const usualDepth = 24
	d := jsonDecoder{closer: &closer{Closing: c, trail: make(Trail, 0, usualDepth)}}
	v, err := d.parse(t, source, options)
	// The closer's error goes first: a payload without a type is left unread, which causes the other.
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

// A closer gathers the payloads of a text. They are encoded once all of it is known to be sound.
type closer struct {
	Closing // whose Rule is that of the value at hand
	trail   Trail
	opened  []openedPayload // each after those within it
	err     error           // about the first that has no type or no rule
}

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
		opened.header = text(header.Octets())
	}
	if trailer := j.Get(trailerMember); trailer != nil {
		opened.trailer = text(trailer.Octets())
	}
	const entrySize = 256 // with the room that the list of them grows by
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

// close gives the string its octets.
func (p *openedPayload) close(isLenient bool) error {
	how := encoding{p.Rule, isLenient}
	ours, err := how.append(p.Type, nil, p.contained)
	if err != nil {
		return err
	}
	encoded, unusedBits := text(ours), int64(0)
	p.Header, p.Trailer = len(p.header), len(p.trailer)
	if sent := p.holder.Data(); len(sent) > p.Header+p.Trailer {
		// The sender's own octets serve for as long as they still say the same.
		if _, theirs, _ := p.split(sent); how.encodesAs(p.Type, octets(theirs), ours) {
			encoded, unusedBits = theirs, -p.holder.N()&7
		}
	}
	*p.holder = schema.DataValue(p.holder.Type, p.header+encoded+p.trailer, 0)
	if p.holder.Type.Kind == schema.BitString {
		p.holder.SetN(8*int64(len(p.holder.Data())) - unusedBits)
	}
	return nil
}
