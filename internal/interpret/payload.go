package interpret

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// Payloads knows what some strings hold, although the specification gives them as plain octets.
// Package payload implements it.
type Payloads interface {
	// Payload says what the string at the end of a trail holds. With the zero Payload the
	// string stays closed. It does so with an error too, which becomes a warning.
	Payload(Trail) (Payload, error)

	// MayHold reports whether a value of t may have a payload or a CONTAINING string in it.
	// Most messages have neither, and are then not searched.
	MayHold(t *schema.Type) bool
}

// A Payload is how to open a string.
type Payload struct {
	Type *schema.Type
	Name string    // the name of Type, for JSON's "_type"; empty for a CONTAINING string
	Rule asn1.Rule // 0 means the rule of the value around the string

	// Header and Trailer count the octets before and after the encoding.
	Header, Trailer int

	// IsPlausible is set if the octets might not be an encoding, for example because they
	// might be ciphered. The string is then opened only if it decodes without a problem
	// and IsPlausible accepts the value. If not, it stays closed with the warning Otherwise.
	IsPlausible func(*schema.Value) bool
	Otherwise   Notice
}

// A Notice is a warning that is worth giving only once, however many messages cause it.
type Notice string

func (n Notice) Error() string { return string(n) }

// A Trail lists the values from a message down to one value in it. It includes both ends.
type Trail []Position

// A Position is a value, and its place in the one that holds it.
type Position struct {
	Value *schema.Value
	Index int // among the fields or the elements; otherwise 0
}

// Last returns the value that the trail leads to.
func (t Trail) Last() *schema.Value {
	return t[len(t)-1].Value
}

// String returns the trail as a path, from the name of the message's type on.
func (t Trail) String() string {
	var path strings.Builder
	path.WriteString(nameOf(t[0].Value.Type))
	for i, position := range t[1:] {
		switch holder := t[i].Value.Type; {
		case holder.Kind.IsList():
			path.WriteString("[" + strconv.Itoa(position.Index) + "]")
		case holder.Fields != nil:
			path.WriteString("." + holder.Fields[position.Index].Name)
		case !holder.IsSelected():
			path.WriteString("." + ContainingMember)
		}
	}
	return path.String()
}

// CanOpen reports whether the values of t are octets that may be an encoding.
func CanOpen(t *schema.Type) bool {
	return t.Kind == schema.OctetString || t.Kind == schema.BitString || t.Kind == schema.Open && !t.IsSelected()
}

// Contained returns the value in a string that has been opened, or nil.
func Contained(v *schema.Value) *schema.Value {
	if !v.Present() || !CanOpen(v.Type) || v.Items() == nil {
		return nil
	}
	return &v.Items()[0]
}

// These are the indexes of the items of an opened payload. Only the first has a Type, so
// code that walks a message treats the others as absent. The string also keeps its Data.
const (
	containedItem = iota // the decoded value
	nameItem             // Data is the name of the type, and N is the rule
	headerItem           // Data is the octets before the encoding
	trailerItem          // Data is the octets after it
	sentItem             // N is 1 if encoding the value again gives different octets
	payloadItems         // how many items there are
)

func isOpenedPayload(v *schema.Value) bool {
	return len(v.Items()) == payloadItems
}

// split returns the parts of a string, which must be long enough.
func (p *Payload) split(data string) (header, encoded, trailer string) {
	end := len(data) - p.Trailer
	return data[:p.Header], data[p.Header:end], data[end:]
}

// payloadAt returns how to open the string at the end of a trail. The rule is that of the
// value around the string. A payload takes precedence over CONTAINING.
func (s *Settings) payloadAt(trail Trail, rule asn1.Rule) (p Payload, err error) {
	if s.Payloads != nil {
		p, err = s.Payloads.Payload(trail)
	}
	if p.Type == nil && s.Nested {
		p.Type = trail.Last().Type.Contains
	}
	p.Rule = cmp.Or(p.Rule, rule)
	return p, err
}
